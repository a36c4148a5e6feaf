import type { Config, ProviderConfig } from "@opencode-ai/sdk/v2"
import { pick } from "es-toolkit/object"
import { toModelConfig, toProviderConfig } from "../../../convert/model-config.ts"
import { defaultModel } from "../../../facades/plugin2/lib/defaults.ts"
import { toNpmName } from "../../../opencode2/aisdk.ts"
import { changes, type Fields, pruned, records } from "../../../util/plain.ts"
import { editIntegrations } from "../auth/integration-editor.ts"
import type { AdapterContext } from "../context.ts"
import { underlay } from "./overlay.ts"
import { type Draft, editProviders } from "./provider-editors.ts"

export function applyProviders(adapter: AdapterContext, config: Config): void {
  const { providers, removed, model, missesCatalog } = editProviders(adapter, config)
  if (missesCatalog)
    adapter.report.problem("catalog-absent", "it walks the model catalog, which the host has not downloaded yet")
  const integrations = editIntegrations(adapter)
  const disabled = new Set(removed)
  for (const [id, draft] of providers) {
    const packages = [draft.provider, ...draft.models.values()].map((each) => each.package)
    const foreign = packages.find((name) => name && !isLoadable(name))
    if (foreign) {
      adapter.report.problem(
        `provider-package:${id}`,
        `its ${id} provider is off: ${foreign} runs only on OpenCode 2.x`,
      )
      continue
    }
    const methods = integrations.get(draft.provider.integrationID ?? id)?.methods ?? []
    const env = methods.flatMap(({ method }) => (method.type === "env" ? method.names : []))
    const entry: Fields = pruned({
      ...toProvider(draft, config.provider?.[id]),
      env: env.length ? [...new Set([...env, ...(adapter.catalog.entries.get(id)?.env ?? [])])] : undefined,
    })
    // A model with no changed field is an empty entry, which still has to be listed.
    for (const modelID of draft.defined) if (draft.models.has(modelID)) underlay(entry, { models: { [modelID]: {} } })
    // The host takes a limit or a price only whole, and otherwise cannot show its config.
    for (const [modelID, edits] of records(entry.models)) {
      const model = draft.original.models.has(modelID) && draft.models.get(modelID)
      const parts = (["limit", "cost", "modalities"] as const).filter((key) => edits[key])
      if (model) Object.assign(edits, pruned(pick(toModelConfig(model), parts)))
    }
    // The defaults of a model that this plugin defines must not replace what an earlier plugin chose for it.
    const chosen = pruned(toProvider({ ...draft, defined: new Set() }, config.provider?.[id]))
    if (Object.keys(entry).length) underlay(config, { provider: { [id]: entry } }, { replacesPlugins: false })
    if (Object.keys(chosen).length) underlay(config, { provider: { [id]: chosen } })
    if (draft.provider.activation === "disabled") disabled.add(id)
  }
  const off = [...disabled].filter(
    (id) => !config.enabled_providers?.includes(id) && !(removed.has(id) && config.provider?.[id]),
  )
  if (off.length) config.disabled_providers = [...(config.disabled_providers ?? []), ...off]
  underlay(config, { model: model && `${model.providerID}/${model.modelID}` })
}

function toProvider(
  { provider, models, original, defined, removedModels, isWholeList }: Draft,
  configured?: ProviderConfig,
): Fields {
  const entries = [...models].map(([id, model]) => {
    const fields = toModelConfig({ ...model, body: { ...provider.body, ...model.body } })
    const before = original.models.get(id) ?? defaultModel(provider.id, id)
    return [id, defined.has(id) ? fields : changes(toModelConfig(before), fields)]
  })
  const hidden = [...removedModels, ...[...models].flatMap(([id, model]) => (model.enabled ? [] : id))]
  const shown = new Set([...models.keys(), ...Object.keys(configured?.models ?? {})])
  return {
    ...changes(toProviderConfig(original.provider), toProviderConfig(provider)),
    models: Object.fromEntries(entries),
    blacklist: hidden.length ? hidden : undefined,
    whitelist: isWholeList && shown.size ? [...shown] : undefined,
  }
}

/** A package of any other kind is written for the clients of 2.x, and not for the AI SDK. */
function isLoadable(client: string): boolean {
  return toNpmName(client) !== client
}

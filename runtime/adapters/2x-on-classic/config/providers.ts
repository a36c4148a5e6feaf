import type { Config, ProviderConfig } from "@opencode-ai/sdk/v2"
import { defaultModel, emptyProvider } from "../../../facades/plugin2/lib/defaults.ts"
import { toNpmName } from "../../../opencode2/aisdk.ts"
import type { ModelInfo, ProviderInfo } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"
import { editIntegrations } from "../auth/integration-editor.ts"
import type { AdapterContext } from "../context.ts"
import { changes, underlay } from "./overlay.ts"
import { type Draft, editProviders } from "./provider-editors.ts"

export function applyProviders(adapter: AdapterContext, config: Config): void {
  const { providers, removed, model } = editProviders(adapter, config)
  const integrations = editIntegrations(adapter.registry)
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
    const entry = changes({}, { ...toProvider(draft, config.provider?.[id]), env: env.length ? env : undefined })
    // A model with no changed field is an empty entry, which still has to be listed.
    for (const modelID of draft.defined) if (draft.models.has(modelID)) underlay(entry, { models: { [modelID]: {} } })
    // The defaults of a model that this plugin defines must not replace what an earlier plugin chose for it.
    const chosen = changes({}, toProvider({ ...draft, defined: new Set() }, config.provider?.[id]))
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
  { provider, models, defined, removedModels, isWholeList }: Draft,
  configured?: ProviderConfig,
): Fields {
  const entries = [...models].map(([id, model]) => {
    const fields = modelFields({ ...model, body: { ...provider.body, ...model.body } })
    return [id, defined.has(id) ? fields : changes(modelFields(defaultModel(provider.id, id)), fields)]
  })
  const hidden = [...removedModels, ...[...models].flatMap(([id, model]) => (model.enabled ? [] : id))]
  const shown = new Set([...models.keys(), ...Object.keys(configured?.models ?? {})])
  return {
    ...changes(providerFields(emptyProvider(provider.id)), providerFields(provider)),
    models: Object.fromEntries(entries),
    blacklist: hidden.length ? hidden : undefined,
    whitelist: isWholeList && shown.size ? [...shown] : undefined,
  }
}

function providerFields({ name, package: client, settings, headers }: ProviderInfo): Fields {
  return { name, npm: client && toNpmName(client), options: { ...settings, headers } }
}

function modelFields(model: ModelInfo): Fields {
  const { modelID: id, name, family, limit, headers, capabilities, status, time } = model
  const { baseURL: api, ...settings } = model.settings ?? {}
  const cost = model.cost.find((each) => !each.tier)
  return {
    ...{ id, name, family, limit, headers },
    provider: { npm: model.package ? toNpmName(model.package) : undefined, api },
    options: { ...settings, ...model.body },
    tool_call: capabilities.tools,
    temperature: capabilities.temperature ?? true,
    attachment: capabilities.input.some((kind) => kind !== "text"),
    modalities: { input: capabilities.input, output: capabilities.output },
    cost: cost && {
      input: cost.input,
      output: cost.output,
      cache_read: cost.cache.read,
      cache_write: cost.cache.write,
    },
    variants: Object.fromEntries(
      model.variants.map((variant) => [variant.id, { ...variant.settings, ...variant.body }]),
    ),
    status: status === "active" ? undefined : status,
    release_date: time.released ? new Date(time.released).toISOString().slice(0, 10) : undefined,
  }
}

/** A package of any other kind is written for the clients of 2.x, and not for the AI SDK. */
function isLoadable(client: string): boolean {
  return toNpmName(client) !== client
}

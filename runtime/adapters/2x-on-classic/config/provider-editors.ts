import type { Config } from "@opencode-ai/sdk/v2"
import { parseModel } from "../../../convert/models.ts"
import { defaultModel, emptyProvider } from "../../../facades/plugin2/lib/defaults.ts"
import type { Editor, ModelInfo, ProviderInfo } from "../../../opencode2/context.ts"
import { getEntry } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export interface Draft {
  provider: ProviderInfo
  models: Map<string, ModelInfo>
  /** The models that the plugin defined whole. Of any other, only the changes count. */
  defined: Set<string>
  removedModels: Set<string>
  /** The plugin's list stands in place of the catalog's. */
  isWholeList?: boolean
}

export interface Drafts {
  providers: Map<string, Draft>
  removed: Set<string>
  model?: { providerID: string; modelID: string }
}

/** Replays the provider transforms and then the model transforms. The host's catalog is not loaded yet, and is absent. */
export function editProviders({ registry, report }: AdapterContext, config: Config): Drafts {
  const drafts: Drafts = { providers: new Map(), removed: new Set() }
  const { providers, removed } = drafts
  const getDraft = (id: string): Draft => {
    removed.delete(id)
    return getEntry(providers, id, () => ({
      provider: emptyProvider(id),
      models: new Map(),
      defined: new Set(),
      removedModels: new Set(),
    }))
  }
  const withoutCatalog = (): void =>
    report.problem("catalog-absent", "it walks the model catalog, and sees here only what it and the config define")

  function setModels(providerID: string, models: ModelInfo[]): void {
    const entries = models.map(
      (model) => [model.id, { ...defaultModel(providerID, model.id), ...structuredClone(model) }] as const,
    )
    Object.assign(getDraft(providerID), {
      models: new Map(entries),
      defined: new Set(models.map(({ id }) => id)),
      isWholeList: true,
    })
  }

  const models: Pick<Editor<"model">, "update" | "remove"> = {
    update(providerID, id, edit) {
      const draft = getDraft(providerID)
      draft.removedModels.delete(id)
      if (!draft.models.has(id) && draft.provider.package) draft.defined.add(id)
      edit(getEntry(draft.models, id, () => defaultModel(providerID, id)))
    },
    remove(providerID, id) {
      getDraft(providerID).models.delete(id)
      getDraft(providerID).removedModels.add(id)
    },
  }
  const reading: Pick<Editor<"provider">, "list" | "get"> = {
    list() {
      withoutCatalog()
      return [...providers.values()]
    },
    get: (id) => providers.get(id),
  }
  registry.replay("provider", {
    ...reading,
    add({ info, models }) {
      getDraft(info.id).provider = structuredClone(info)
      setModels(info.id, models)
    },
    update: (id, edit) => edit(getDraft(id).provider),
    remove(id) {
      providers.delete(id)
      removed.add(id)
    },
    models: { ...models, set: setModels },
  })

  for (const [providerID, provider] of Object.entries(config.provider ?? {})) {
    if (removed.has(providerID)) continue
    const { models } = getDraft(providerID)
    for (const id of Object.keys(provider.models ?? {})) getEntry(models, id, () => defaultModel(providerID, id))
  }
  const getModels = (providerID: string): Map<string, ModelInfo> | undefined => {
    if (!providers.has(providerID)) withoutCatalog()
    return providers.get(providerID)?.models
  }
  const configured = parseModel(config.model)
  registry.replay("model", {
    ...models,
    list: (id) =>
      id ? [...(getModels(id)?.values() ?? [])] : reading.list().flatMap((each) => [...each.models.values()]),
    get: (providerID, id) => getModels(providerID)?.get(id),
    default: {
      get: () => drafts.model ?? (configured && { providerID: configured.providerID, modelID: configured.id }),
      set(providerID, modelID) {
        drafts.model = { providerID, modelID }
      },
    },
    provider: reading,
  })
  return drafts
}

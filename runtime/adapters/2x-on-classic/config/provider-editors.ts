import { isDeepStrictEqual } from "node:util"
import type { Config } from "@opencode-ai/sdk/v2"
import { readLogins } from "../../../config/auth-file.ts"
import { applyModel } from "../../../convert/model-config.ts"
import { parseModel } from "../../../convert/models.ts"
import { defaultModel, emptyProvider } from "../../../facades/plugin2/lib/defaults.ts"
import { toNpmName } from "../../../opencode2/aisdk.ts"
import type { Editor, ModelInfo, ProviderInfo, ProviderRecord } from "../../../opencode2/context.ts"
import { getEntry } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export interface Draft {
  provider: ProviderInfo
  models: Map<string, ModelInfo>
  /** What the catalog and the config had before the plugin's edits. */
  original: { provider: ProviderInfo; models: Map<string, ModelInfo> }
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
  /** A transform has looked for what only the catalog has, and there is none. */
  missesCatalog?: boolean
}

/** Replays the provider transforms and then the model transforms. A provider of the catalog gets a draft once it may be edited. */
export function editProviders({ registry, catalog, plugin }: AdapterContext, config: Config): Drafts {
  const drafts: Drafts = { providers: new Map(), removed: new Set() }
  const { providers, removed } = drafts
  const getDraft = (id: string): Draft => {
    removed.delete(id)
    return getEntry(providers, id, () => {
      const { provider = emptyProvider(id), models = [] } = catalog.find(id) ?? {}
      const original = { provider, models: new Map(models) }
      return { ...structuredClone(original), original, defined: new Set(), removedModels: new Set() }
    })
  }
  const findRecord = (id: string): ProviderRecord | undefined =>
    removed.has(id) ? undefined : (providers.get(id) ?? catalog.find(id))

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
      drafts.missesCatalog = !catalog.entries.size
      return [...new Set([...catalog.entries.keys(), ...providers.keys()])].flatMap((id) => findRecord(id) ?? [])
    },
    get: findRecord,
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
    const draft = getDraft(providerID)
    for (const [id, settings] of Object.entries(provider.models ?? {})) {
      const [current, original] = [draft.models.get(id), draft.original.models.get(id)]
      if (current && !isDeepStrictEqual(current, original)) continue
      const model = current ?? defaultModel(providerID, id)
      applyModel(model, settings, provider.npm ?? toNpmName(draft.provider.package))
      draft.models.set(id, model)
      draft.original.models.set(id, structuredClone(model))
    }
  }
  const logins = registry.has("model") ? readLogins(plugin.host) : {}
  /** As on 2.x, the model editor holds the models of the providers that can be used. */
  function getModels(id: string): Map<string, ModelInfo> | undefined {
    drafts.missesCatalog ||= !catalog.entries.size && !providers.has(id)
    const { env = [] } = catalog.entries.get(id) ?? {}
    const isOff = removed.has(id) || config.disabled_providers?.includes(id)
    const isConnected = id in logins || config.provider?.[id] || env.some((name) => process.env[name])
    const isOwn =
      providers.has(id) && (!catalog.entries.has(id) || providers.get(id)?.provider.activation === "enabled")
    return !isOff && (isOwn || isConnected) ? getDraft(id).models : undefined
  }
  const listModels = (id: string): ModelInfo[] => [...(getModels(id)?.values() ?? [])]
  const configured = parseModel(config.model)
  registry.replay("model", {
    ...models,
    list: (id) => (id ? listModels(id) : reading.list().flatMap(({ provider }) => listModels(provider.id))),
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

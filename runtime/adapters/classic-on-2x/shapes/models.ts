import { toNpmName } from "../../../opencode2/aisdk.ts"
import type { ModelInfo, ModelRef, ProviderInfo } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export interface Provider extends Fields {
  id: string
  options: Fields
  models: Record<string, Fields>
}

export const MODALITIES = ["text", "audio", "image", "video", "pdf"]

/** The providers that can be used now, in classic shape. */
export async function classicProviders({ context }: AdapterContext, only?: string): Promise<Provider[]> {
  const [providers, models] = await Promise.all([context.provider.list(), context.model.list()])
  return providers.data
    .filter(({ id }) => only === undefined || id === only)
    .map((provider) => classicProvider(provider, models.data))
}

export function classicProvider(provider: Partial<ProviderInfo> & { id: string }, models: ModelInfo[]): Provider {
  const own = models.filter(({ providerID }) => providerID === provider.id)
  return {
    id: provider.id,
    name: provider.name ?? provider.id,
    source: provider.activation === "enabled" ? "config" : "api",
    env: [],
    options: { ...provider.settings },
    models: Object.fromEntries(own.map((model) => [model.id, classicModel(model, provider)])),
  }
}

function classicModel(model: ModelInfo, provider: Partial<ProviderInfo>): Fields {
  const { id, providerID, name, family, status, limit, capabilities } = model
  const has = (list: string[]): Fields => Object.fromEntries(MODALITIES.map((kind) => [kind, list.includes(kind)]))
  const { input = 0, output = 0, cache = { read: 0, write: 0 } } = model.cost.find(({ tier }) => !tier) ?? {}
  const { apiKey: _key, baseURL, ...options } = model.settings ?? {}
  return {
    id,
    providerID,
    name,
    family,
    status,
    api: {
      id: model.modelID,
      url: baseURL ?? provider.settings?.baseURL ?? "",
      npm: toNpmName(model.package ?? provider.package),
    },
    capabilities: {
      temperature: capabilities.temperature ?? true,
      reasoning: model.variants.length > 0,
      attachment: capabilities.input.some((kind) => kind !== "text"),
      toolcall: capabilities.tools,
      input: has(capabilities.input),
      output: has(capabilities.output),
      interleaved: false,
    },
    cost: { input, output, cache: { ...cache } },
    limit: { ...limit },
    options,
    headers: { ...model.headers },
    release_date: new Date(model.time.released).toISOString().slice(0, 10),
    variants: Object.fromEntries(model.variants.map(({ id, settings, body }) => [id, { ...settings, ...body }])),
  }
}

export type FindModel = (model: ModelRef) => Promise<{ provider: Provider; model: Fields }>

/** For `bridge.once`. The host replays a transform whenever its catalog changes, which is when to look again. */
export function modelFinder(adapter: AdapterContext): FindModel {
  const known = new Map<string, Promise<Provider[]>>()
  const watching = adapter.transform("model lookup", adapter.context.model, () => known.clear())
  return async ({ providerID, id }) => {
    await watching
    const listed = known.get(providerID) ?? classicProviders(adapter, providerID)
    const [provider = classicProvider({ id: providerID }, [])] = await listed
    known.set(providerID, listed)
    const unlisted = { id, providerID, name: id, api: { id }, capabilities: {}, limit: { context: 0, output: 0 } }
    return { provider, model: provider.models[id] ?? unlisted }
  }
}

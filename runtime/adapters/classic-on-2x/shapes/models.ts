import type { Model, Provider } from "@opencode-ai/sdk/v2"
import { toClassicProvider } from "../../../convert/models.ts"
import type { ModelRef } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

/** The providers that can be used now, in classic shape. */
export async function listProviders(adapter: AdapterContext, only?: string): Promise<Provider[]> {
  const { context } = adapter
  const [providers, models] = await Promise.all([context.provider.list(), context.model.list()])
  const { describeProvider, readProviderConfigs } = await import("./providers.ts")
  const configs = readProviderConfigs(adapter)
  const wanted = providers.data.filter(({ id }) => only === undefined || id === only)
  return Promise.all(wanted.map((provider) => describeProvider(adapter, provider, models.data, configs[provider.id])))
}

export type FindModel = (model: ModelRef) => Promise<{ provider: Provider; model: Model }>

/** For `adapter.once`. The host replays a transform whenever its catalog changes, which is when to look again. */
export function createModelFinder(adapter: AdapterContext): FindModel {
  const known = new Map<string, Promise<Provider[]>>()
  const watching = adapter.transform("model lookup", adapter.context.model, () => known.clear())
  return async ({ providerID, id }) => {
    await watching
    const listed = known.get(providerID) ?? listProviders(adapter, providerID)
    const [provider = toClassicProvider({ id: providerID }, [])] = await listed
    known.set(providerID, listed)
    const unlisted = { id, providerID, name: id, api: { id }, capabilities: {}, limit: { context: 0, output: 0 } }
    return { provider, model: provider.models[id] ?? (unlisted as Model) }
  }
}

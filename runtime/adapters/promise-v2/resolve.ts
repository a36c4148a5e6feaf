import type { Fields } from "../../util/plain.ts"
import type { Emitter } from "./time-limit.ts"
import type { Events, ModelInfo, ProviderRequest, ResolvedProvider } from "./types.ts"

/** `ownSdk` loads the provider's package. It is called only where no hook has supplied a provider. */
export async function resolveWith(
  hosts: Emitter[],
  request: ProviderRequest,
  ownSdk?: (options: Fields) => unknown,
): Promise<ResolvedProvider> {
  const model = toModel(request)
  const options = toOptions(request)
  const forSdk: Events["sdk"] = { model, package: request.package, options, sdk: request.sdk }
  for (const host of hosts) await host.emit("sdk", forSdk)
  const sdk = forSdk.sdk ?? (await ownSdk?.(options))
  const forLanguage: Events["language"] = { model, sdk, options }
  for (const host of hosts) await host.emit("language", forLanguage)
  return { sdk, language: forLanguage.language ?? sdk?.languageModel?.(model.api.id) }
}

export function toModel({ providerID, modelID: id, package: name, model }: ProviderRequest): ModelInfo {
  return {
    name: id,
    api: { id, type: "aisdk", package: name },
    capabilities: { tools: true, input: ["text"], output: ["text"] },
    request: { headers: {}, body: {} },
    variants: [],
    time: { released: 0 },
    cost: [],
    status: "active",
    enabled: true,
    limit: { context: 0, output: 0 },
    ...model,
    id,
    providerID,
  }
}

export function toOptions({ providerID, options }: ProviderRequest): Fields {
  return { name: providerID, ...options }
}

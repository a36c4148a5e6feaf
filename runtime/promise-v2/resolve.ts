import { isDeepStrictEqual } from "node:util"
import { merged } from "../plain.ts"
import type { Events, ModelInfo, Options, PromiseV2Host, ProviderRequest, ResolvedProvider } from "./types.ts"

/** A hook that passes a model by returns at once, so one that is still busy after this long is at work on it. */
const PATIENCE_MS = 1000

/** The ways in which AI SDK providers give a language model, besides being called. */
const MODEL_METHODS = ["languageModel", "chat", "chatModel", "responses", "messages", "completion"]

type Emitter = Pick<PromiseV2Host, "emit">

/** What a plugin does about a model: nothing, supply it, or build on the provider that the host would have used. */
export type Interest = "none" | "supplies" | "extends"

/** `ownSdk` loads the provider's package. It is called only where no hook has supplied a provider. */
export async function resolveWith(
  hosts: Emitter[],
  request: ProviderRequest,
  ownSdk?: (options: Options) => unknown,
): Promise<ResolvedProvider> {
  const model = modelOf(request)
  const options = optionsOf(request)
  const forSdk: Events["sdk"] = { model, package: request.package, options, sdk: request.sdk }
  for (const host of hosts) await host.emit("sdk", forSdk)
  const sdk = forSdk.sdk ?? (await ownSdk?.(options))
  const forLanguage: Events["language"] = { model, sdk, options }
  for (const host of hosts) await host.emit("language", forLanguage)
  const provider = sdk as { languageModel?(id: string): ResolvedProvider["language"] } | undefined
  return { sdk, language: forLanguage.language ?? provider?.languageModel?.(model.api.id) }
}

/**
 * Finds out by a trial run of the hooks, which is the only way: a plugin does not declare its models. A hook that
 * throws has taken an interest too, and may well succeed later, when the host adds the stored credentials.
 */
export async function interestOf(host: Emitter, request: ProviderRequest): Promise<Interest> {
  const model = modelOf(request)
  const options = merged(optionsOf(request))
  let used = false
  const use = (): never => {
    used = true
    throw new Error("The provider is not loaded during a trial run.")
  }
  const sdk = Object.assign(use, Object.fromEntries(MODEL_METHODS.map((name) => [name, use])))

  async function trial(): Promise<Interest> {
    const forSdk: Events["sdk"] = { model, package: request.package, options }
    await host.emit("sdk", forSdk)
    if (forSdk.sdk) return "supplies"
    const forLanguage: Events["language"] = { model, sdk, options }
    await host.emit("language", forLanguage)
    if (forLanguage.language) return "supplies"
    return isDeepStrictEqual(options, merged(optionsOf(request))) ? "none" : "extends"
  }

  let timer: NodeJS.Timeout | undefined
  const late = new Promise<Interest>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, "supplies")
  })
  const interest = await Promise.race([trial().catch((): Interest => "supplies"), late])
  clearTimeout(timer)
  return used ? "extends" : interest
}

export function modelOf({ providerID, modelID: id, package: name, model }: ProviderRequest): ModelInfo {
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

function optionsOf({ providerID, options }: ProviderRequest): Options {
  return { name: providerID, ...options }
}

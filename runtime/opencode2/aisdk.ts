import type { AisdkHooks, Context, ModelInfo } from "./context.ts"

const AISDK = "aisdk:"
const OWN_CLIENTS = "@opencode/ai/providers/"
/** The release line of `@ai-sdk/*` that the host installs. With it the name is no longer one that the host swaps. */
const TAG = "@ai-v6"

/** The host's own clients that stand in for the AI SDK package of the same name. The rest speak OpenAI's chat protocol. */
const NAMESAKES =
  /^(alibaba|amazon-bedrock|anthropic|azure|cerebras|cohere|deepinfra|google|google-vertex|groq|mistral|openai|togetherai|xai)$/

/** The `package` setting for a classic provider's `npm`: a package name or a file URL, which the host then loads. */
export function toPackageSetting(npm: string): string {
  return npm.startsWith(OWN_CLIENTS) ? npm : AISDK + npm
}

/** The reverse: the AI SDK package that a classic host would use. */
export function toNpmName(setting = ""): string {
  if (setting.startsWith(AISDK)) return setting.slice(AISDK.length, setting.endsWith(TAG) ? -TAG.length : undefined)
  if (setting && !setting.startsWith(OWN_CLIENTS)) return setting
  const [client = "", protocol] = setting.slice(OWN_CLIENTS.length).split("/")
  if (client === "openrouter") return "@openrouter/ai-sdk-provider"
  if (NAMESAKES.test(client)) return `@ai-sdk/${client}`
  return `@ai-sdk/${protocol === "messages" ? "anthropic" : protocol === "responses" ? "openai" : "openai-compatible"}`
}

export interface AisdkRoute {
  /** Whether to take a model off the host's own client, for which the `aisdk` hooks never fire. */
  claims?(model: ModelInfo, npm: string): boolean
  /** May edit `options` or set `sdk`. Left without one, the host installs `npm` and calls its factory. */
  sdk?(event: AisdkHooks["sdk"], npm: string): unknown
  language?(event: AisdkHooks["language"]): unknown
}

/** Puts a plugin between the host and the AI SDK. The hooks fire for every model on that path, claimed or not. */
export async function routeThroughAisdk(context: Context, { claims, sdk, language }: AisdkRoute): Promise<void> {
  if (sdk) await context.aisdk.hook("sdk", (event) => sdk(event, toNpmName(AISDK + event.package)))
  if (language) await context.aisdk.hook("language", language)
  if (!claims) return
  await context.model.transform((models) => {
    for (const model of models.list()) {
      const setting = model.package ?? models.provider.get(model.providerID)?.provider.package
      const npm = toNpmName(setting)
      if ((setting && !setting.startsWith(OWN_CLIENTS)) || !claims(model, npm)) continue
      models.update(model.providerID, model.id, (claimed) => {
        claimed.package = toPackageSetting(npm + (npm.startsWith("@ai-sdk/") ? TAG : "@latest"))
      })
    }
  })
}

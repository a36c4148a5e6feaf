// biome-ignore lint/suspicious/noTsIgnore: the comment is for the emitted declarations
/** @ts-ignore: a user of the library who lacks this package gets `any` for its types. */
import type { AISDKHooks, PluginContext, Registration } from "@opencode-ai/plugin/v2/promise"
import type { Fields } from "../../util/plain.ts"

export type { PluginContext as PromiseV2Context, Registration }

/** Unlike the published `Plugin`, its `setup` may return a function that cleans up. */
export interface PromiseV2Plugin {
  readonly id: string
  readonly setup: (context: PluginContext) => unknown
}

export const HOST_DOMAINS = ["agent", "catalog", "command", "integration", "reference", "skill"] as const

export type HostDomains = Pick<PluginContext, (typeof HOST_DOMAINS)[number]>

/** Unlike `Parameters`, it keeps `any`. */
type Argument<Callable> = Callable extends (given: infer Given) => unknown ? Given : Callable

export type Events = { [Name in "sdk" | "language"]: Argument<Argument<AISDKHooks[Name]>> }

/** A model that is on a package of the AI SDK. `api.id` is the id that is sent to the provider. */
export type ModelInfo = Events["sdk"]["model"] & { api: { type: "aisdk" } }

export interface ProviderRequest {
  providerID: string
  modelID: string
  /** The provider's npm package, which is how most hooks recognise their models. */
  package: string
  /** The provider's settings, such as `apiKey` and `baseURL`. */
  options?: Fields
  /** What is known of the model beyond its ids. */
  model?: Partial<ModelInfo>
  /** The provider to use where no `sdk` hook supplies one. */
  sdk?: unknown
}

/** Both are undefined where no plugin serves the model. */
export interface ResolvedProvider {
  sdk: unknown
  language: Events["language"]["language"]
}

export interface PromiseV2Host {
  /** Runs a plugin's `setup`, in place of any plugin with the same id. If it throws, none of its hooks stay. */
  register(plugin: PromiseV2Plugin, options?: Fields): Promise<Registration>
  /** Runs the `sdk` hooks and then the `language` hooks, each in the order in which they were added. */
  resolveProvider(request: ProviderRequest): Promise<ResolvedProvider>
  /** Runs the hooks of one kind on an event, for a caller that has a provider pipeline of its own. */
  emit<Name extends keyof Events>(name: Name, event: Events[Name]): Promise<void>
  /** Whether any `aisdk` hook is registered. */
  hasHooks(): boolean
  /** Removes every plugin. */
  dispose(): Promise<void>
}

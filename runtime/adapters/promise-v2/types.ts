/** The AI SDK's model, as far as OCP looks at it. It is spelled out so that using these types needs no other package. */
export interface LanguageModelV3 {
  readonly specificationVersion: string
  readonly provider: string
  readonly modelId: string
  readonly supportedUrls: PromiseLike<Record<string, RegExp[]>> | Record<string, RegExp[]>
  doGenerate(options: object): PromiseLike<object>
  doStream(options: object): PromiseLike<{ stream: ReadableStream<unknown> }>
}

export type Options = Record<string, unknown>

export interface PromiseV2Plugin {
  readonly id: string
  readonly setup: (context: PromiseV2Context) => unknown
}

export interface PromiseV2Context extends Record<UnservedDomain, Record<string, (...args: never[]) => never>> {
  readonly options: Options
  readonly aisdk: { readonly [Name in keyof Events]: (hook: Hook<Name>) => Promise<Registration> }
  readonly plugin: { add(plugin: PromiseV2Plugin): Promise<void>; remove(id: string): Promise<void> }
}

export const UNSERVED_DOMAINS = ["agent", "catalog", "command", "integration", "reference", "skill"] as const

export type UnservedDomain = (typeof UNSERVED_DOMAINS)[number]

export interface Events {
  sdk: { readonly model: ModelInfo; readonly package: string; readonly options: Options; sdk?: unknown }
  language: { readonly model: ModelInfo; readonly sdk: unknown; readonly options: Options; language?: LanguageModelV3 }
}

export type Hook<Name extends keyof Events> = (event: Events[Name]) => unknown

export interface Registration {
  dispose(): Promise<void>
}

/** A model as Promise v2 describes it. `api.id` is the id that is sent to the provider. */
export interface ModelInfo {
  id: string
  providerID: string
  name: string
  api: { id: string; type: "aisdk"; package: string; url?: string; settings?: Options }
  capabilities: { tools: boolean; input: string[]; output: string[] }
  request: { headers: Record<string, string>; body: Options }
  variants: unknown[]
  time: { released: number }
  cost: unknown[]
  status: string
  enabled: boolean
  limit: { context: number; input?: number; output: number }
}

export interface ProviderRequest {
  providerID: string
  modelID: string
  /** The provider's npm package, which is how most hooks recognise their models. */
  package: string
  /** The provider's settings, such as `apiKey` and `baseURL`. */
  options?: Options
  /** What is known of the model beyond its ids. */
  model?: Partial<ModelInfo>
  /** The provider to use where no `sdk` hook supplies one. */
  sdk?: unknown
}

/** Both are undefined where no plugin serves the model. */
export interface ResolvedProvider {
  sdk: unknown
  language: LanguageModelV3 | undefined
}

export interface PromiseV2Host {
  /** Runs a plugin's `setup`, in place of any plugin with the same id. If it throws, none of its hooks stay. */
  register(plugin: PromiseV2Plugin, options?: Options): Promise<Registration>
  /** Runs the `sdk` hooks and then the `language` hooks, each in the order in which they were added. */
  resolveProvider(request: ProviderRequest): Promise<ResolvedProvider>
  /** Runs the hooks of one kind on an event, for a caller that has a provider pipeline of its own. */
  emit<Name extends keyof Events>(name: Name, event: Events[Name]): Promise<void>
  /** Whether any `aisdk` hook is registered. */
  hasHooks(): boolean
  /** Removes every plugin. */
  dispose(): Promise<void>
}

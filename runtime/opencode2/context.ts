import type { Fields } from "../util/plain.ts"
import type {
  AgentEditor,
  CommandEditor,
  IntegrationEditor,
  McpEditor,
  ModelEditor,
  ProviderEditor,
  SkillEditor,
  Tool,
  ToolEditor,
} from "./editors.ts"
import type { AisdkHooks, Delivery, PermissionHooks, SessionHooks, ShellHooks, ToolHooks } from "./hooks.ts"
import type {
  AgentInfo,
  Connection,
  Credential,
  HostEvent,
  ModelInfo,
  ModelRef,
  PermissionRequest,
  Prompt,
  ProviderInfo,
  Rule,
  SessionInfo,
  SkillInfo,
  StoredMessage,
} from "./records.ts"

export type { Fields } from "../util/plain.ts"
export type * from "./editors.ts"
export type * from "./hooks.ts"
export type * from "./records.ts"

/** What OpenCode 2.x gives a plugin's `setup`, once for each project, as far as OCP uses or serves it. */
export interface Context {
  app: { name: string; version: string; channel: string }
  options: Fields
  location: Location
  agent: Catalog<AgentInfo, AgentEditor> & { get(input: { agentID: string }): Promise<Located<AgentInfo>> }
  aisdk: { hook: Hook<AisdkHooks> }
  command: Catalog<{ name: string; description?: string }, CommandEditor>
  event: { subscribe(options?: { types?: string[]; signal?: AbortSignal }): AsyncIterable<HostEvent> }
  integration: IntegrationDomain & { oauth: LoginAttempts }
  mcp: Catalog<{ name: string; status: { status: string; error?: string } }, McpEditor>
  model: Catalog<ModelInfo, ModelEditor> & { default(): Promise<Located<ModelInfo | null | undefined>> }
  permission: PermissionDomain
  provider: Catalog<ProviderInfo, ProviderEditor> & {
    get(input: { providerID: string }): Promise<Located<ProviderInfo>>
  }
  rpc: { register(definition: RpcDefinition, handlers: Fields): Promise<RpcRegistration> }
  session: SessionDomain
  shell: { hook: Hook<ShellHooks> }
  skill: Catalog<SkillInfo, SkillEditor>
  storage: StorageDomain
  tool: Editable<ToolEditor> & { list(): Promise<(Tool & { id: string })[]>; hook: Hook<ToolHooks> }
}

export interface Location {
  directory: string
  workspaceID?: string
  project: { id: string; directory: string; canonical: string }
}

export interface Registration {
  dispose(): Promise<void>
}

/** A name that the host does not know is accepted and never fires. */
export type Hook<Events> = <Name extends keyof Events>(
  name: Name,
  callback: (event: Events[Name]) => unknown,
  options?: { providerID?: string },
) => Promise<Registration>

export interface Located<Data> {
  location: { directory: string }
  data: Data
}

export interface Editable<Editor> {
  transform(callback: (editor: Editor) => void): Promise<Registration>
  reload(): Promise<void>
}

export interface Catalog<Item, Editor> extends Editable<Editor> {
  list(): Promise<Located<Item[]>>
}

export interface InSession {
  sessionID: string
}

export interface Admission extends InSession {
  id?: string
  metadata?: Fields
  delivery?: Delivery
  /** False leaves the text queued without starting a turn. */
  resume?: boolean
}

export interface SessionDomain {
  hook: Hook<SessionHooks>
  list(query?: {
    directory?: string
    project?: string
    parentID?: string | null
    search?: string
    limit?: number
    order?: "asc" | "desc"
    cursor?: string
  }): Promise<{ data: SessionInfo[]; cursor: { previous?: string | null; next?: string | null } }>
  create(input?: Partial<Omit<SessionInfo, "projectID" | "cost" | "tokens" | "outcome" | "time">>): Promise<SessionInfo>
  get(input: InSession): Promise<SessionInfo>
  update(input: InSession & { title?: string; metadata?: Fields; permissions?: Rule[] }): Promise<unknown>
  remove(input: InSession): Promise<void>
  switchAgent(input: InSession & { agent: string }): Promise<void>
  switchModel(input: InSession & { model: ModelRef }): Promise<void>
  /** Resolves once the prompt is queued. Awaited inside `setup`, it hangs. */
  prompt(input: Admission & Prompt): Promise<{ id: string }>
  synthetic(input: Admission & { text: string; description?: string }): Promise<{ id: string }>
  command(input: InSession & Prompt & { name: string; delivery?: Delivery }): Promise<unknown>
  compact(input: InSession): Promise<unknown>
  interrupt(input: InSession): Promise<unknown>
  wait(input: InSession): Promise<void>
  /** The messages since the last compaction. */
  context(input: InSession): Promise<StoredMessage[]>
}

export interface IntegrationDomain extends Catalog<{ id: string; name: string }, IntegrationEditor> {
  connect: { key(input: { integrationID: string; key: string; answer?: Fields }): Promise<unknown> }
  connection: {
    active(integrationID: string): Promise<Connection | undefined>
    /** Refreshes an OAuth credential that is about to expire. */
    resolve(connection: Connection): Promise<Credential | undefined>
  }
}

export interface LoginAttempts {
  connect(input: { integrationID: string; methodID: string }): Promise<Located<{ attemptID: string }>>
  status(input: { integrationID: string; attemptID: string }): Promise<Located<{ status: string; message?: string }>>
}

export interface PermissionDomain {
  hook: Hook<PermissionHooks>
  list(input: InSession): Promise<PermissionRequest[]>
  reply(input: InSession & { requestID: string; decision: "once" | "always" | "reject" }): Promise<void>
  /** Asks the user where the rules say so, and rejects on a refusal. */
  assert(input: Omit<PermissionRequest, "id"> & { agent?: string }): Promise<void>
}

/** JSON values, kept for each plugin id. */
export interface StorageDomain {
  get(key: string): Promise<unknown>
  set(key: string, value: unknown): Promise<void>
  remove(key: string): Promise<void>
  scan(query: {
    prefix: string
    after?: string
    limit?: number
  }): Promise<{ entries: { key: string; value: unknown }[]; next?: string }>
}

export interface RpcDefinition {
  id: string
  methods: Record<string, { input: unknown; output: unknown }>
  events: Record<string, { schema: unknown }>
}

export interface RpcRegistration extends Registration {
  events: { emit(name: string, data: Fields): Promise<void> }
}

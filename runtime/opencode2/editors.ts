// What the `transform` callbacks of OpenCode 2.x are given. A callback is synchronous and is replayed on each rebuild;
// if it throws, the host disables the whole plugin.

import type { Fields } from "../util/plain.ts"
import type { Delivery, ToolCall, ToolResult } from "./hooks.ts"
import type {
  AgentInfo,
  FormField,
  McpConfig,
  ModelInfo,
  OAuthCredential,
  Prompt,
  ProviderInfo,
  SkillInfo,
} from "./records.ts"

export interface ToolContext extends ToolCall {
  readonly signal: AbortSignal
  progress(metadata: Fields): Promise<void>
}

export interface Tool {
  name: string
  description: string
  /** JSON Schema, a Standard Schema such as zod's, or an Effect schema. */
  input: unknown
  /** Without `codemode: false` the model reaches the tool only through `execute`. */
  options?: { codemode?: boolean; namespace?: string; permission?: string }
  execute(input: Fields, context: ToolContext): Promise<ToolResult>
}

export interface Editor<Item> {
  list(): Item[]
  get(id: string): Item | undefined
  update(id: string, edit: (item: Item) => void): void
  remove(id: string): void
}

export interface ToolEditor extends Editor<Tool & { id: string }> {
  add(tool: Tool): void
  namespace(namespace: { name: string; description: string }): void
}

/** `update` creates an agent that does not exist. */
export interface AgentEditor extends Editor<AgentInfo> {
  default(id: string | undefined): void
}

export interface Command {
  name: string
  description?: string
  execute(call: { sessionID: string; prompt: Prompt; delivery: Delivery }): Promise<void>
}

export interface CommandEditor {
  add(command: Command): void
}

export interface ProviderRecord {
  readonly provider: ProviderInfo
  readonly models: ReadonlyMap<string, ModelInfo>
}

/** A provider that only the user's config defines is not visible here; its models are, to the `ModelEditor`. */
export interface ProviderEditor {
  list(): ProviderRecord[]
  get(providerID: string): ProviderRecord | undefined
  add(input: { info: ProviderInfo; models: ModelInfo[] }): void
  update(providerID: string, edit: (provider: ProviderInfo) => void): void
  remove(providerID: string): void
  models: Pick<ModelEditor, "update" | "remove"> & { set(providerID: string, models: ModelInfo[]): void }
}

export interface ModelEditor {
  list(providerID?: string): ModelInfo[]
  get(providerID: string, modelID: string): ModelInfo | undefined
  update(providerID: string, modelID: string, edit: (model: ModelInfo) => void): void
  remove(providerID: string, modelID: string): void
  default: {
    get(): { providerID: string; modelID: string } | undefined
    set(providerID: string, modelID: string): void
  }
  provider: Pick<ProviderEditor, "list" | "get">
}

export type LoginMethod =
  | { type: "oauth"; id: string; label: string; form?: FormField[] }
  | { type: "key"; label?: string; form?: FormField[] }
  | { type: "env"; names: string[] }
  | { type: "command" | "external"; id: string; label: string }

export type Authorization = { url: string; instructions: string } & (
  | { mode: "auto"; callback: Promise<OAuthCredential> }
  | { mode: "code"; callback(code: string): Promise<OAuthCredential> }
)

export interface MethodRegistration {
  integrationID: string
  method: LoginMethod
  authorize?(answer: Fields): Promise<Authorization>
  refresh?(credential: OAuthCredential): Promise<OAuthCredential>
}

export interface IntegrationEditor extends Editor<{ id: string; name: string }> {
  method: {
    list(integrationID: string): LoginMethod[]
    update(registration: MethodRegistration): void
    remove(integrationID: string, method: LoginMethod): void
  }
}

export interface McpEditor extends Omit<Editor<McpConfig>, "list"> {
  list(): [string, McpConfig][]
  set(name: string, config: McpConfig): void
}

export interface SkillEditor extends Editor<SkillInfo> {
  add(skill: SkillInfo): void
}

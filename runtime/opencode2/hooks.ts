// The events that the hooks of OpenCode 2.x are given. A hook edits the fields that are not `readonly`, in place.

import type { Fields } from "../util/plain.ts"
import type { Content, Effect, ModelInfo, ModelRef, PermissionRequest, Prompt, RequestMessage } from "./records.ts"

export interface ToolResult {
  content?: string | Content[]
  metadata?: Fields
  output?: unknown
}

export interface ToolCall {
  readonly sessionID: string
  readonly agent: string
  readonly messageID: string
  readonly id: string
}

export interface ToolHooks {
  "execute.before": ToolCall & { tool: string; input: unknown }
  "execute.after": ToolCall & { readonly tool: string; readonly input: unknown } & (
      | { readonly status: "completed"; result: ToolResult }
      | { readonly status: "error"; error: Error }
    )
}

export type Delivery = "steer" | "queue"

export interface ModelRequest {
  readonly sessionID: string
  readonly model: ModelRef
  system: { type: "text"; text: string }[]
  messages: RequestMessage[]
  /** `temperature`, `topP`, `topK`, `maxTokens` and the like; any other key is a provider option. */
  options: Fields
}

export interface AgentRequest extends ModelRequest {
  readonly agent: string
  tools: Record<string, { description: string; input: Fields }>
}

export interface ModelCall {
  readonly sessionID: string
  readonly agent: string
  readonly model: ModelRef
  readonly kind: "primary" | "compaction" | "title" | "generate"
}

export interface SessionHooks {
  prompt: {
    readonly sessionID: string
    readonly messageID: string
    prompt: Prompt
    metadata?: Fields
    delivery: Delivery
  }
  context: AgentRequest
  generate: AgentRequest
  compaction: AgentRequest & { result?: { summary: string } }
  title: ModelRequest & { result?: string }
  "model.request": ModelCall & { baseURL?: string; headers: Record<string, string> }
  "http.request": ModelCall & { request: Request }
  "http.response": ModelCall & { readonly request: Request; response: Response }
}

export interface PermissionHooks {
  evaluate: Readonly<Omit<PermissionRequest, "id" | "save">> & {
    readonly agent?: string
    effect: Effect
    message?: string
  }
}

export interface ShellHooks {
  "create.before": {
    command: string
    cwd: string
    timeout: number
    shell: string
    env: Record<string, string | undefined>
  }
}

export interface AisdkHooks {
  sdk: { readonly model: ModelInfo; readonly package: string; readonly options: Fields; sdk?: unknown }
  language: { readonly model: ModelInfo; readonly sdk: unknown; readonly options: Fields; language?: unknown }
}

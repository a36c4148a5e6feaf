// The plain records of OpenCode 2.x. Those that its HTTP client does not publish are restated, as far as OCP uses them.

import type * as Host from "@opencode/client"
import type { Fields } from "../util/plain.ts"

export type {
  AgentInfo,
  ModelInfo,
  ModelRef,
  PermissionRequest,
  ProviderInfo,
  SessionInfo,
  SkillInfo,
} from "@opencode/client"
export type Metadata = Record<string, Host.JsonValue>
export type Effect = Host.PermissionEffect
/** The last rule that matches a call decides it. */
export type Rule = Host.PermissionRule
export type Tokens = Host.TokenUsageInfo
export type Failure = Host.SessionStructuredError
export type StoredFile = Host.PromptFileAttachment

export interface RequestOverrides {
  /** JSON only: a function here fails the turn. */
  settings?: Fields
  headers?: Record<string, string>
  body?: Fields
}

export type McpConfig = (
  | { type: "local"; command: string[]; cwd?: string; environment?: Record<string, string> }
  | { type: "remote"; url: string; headers?: Record<string, string>; oauth?: Fields | false }
) & {
  disabled?: boolean
  codemode?: boolean
  timeout?: { startup?: number; catalog?: number; execution?: number }
}

export interface OAuthCredential {
  type: "oauth"
  methodID: string
  access: string
  refresh: string
  expires: number
  metadata?: Fields
}

export type Credential = OAuthCredential | { type: "key"; key: string; metadata?: Fields } | { type: "external" }

export type Connection = { type: "credential"; id: string; label: string } | { type: "env"; name: string }

export interface FormField {
  key: string
  type: string
  title?: string
  description?: string
  placeholder?: string
  required?: boolean
  options?: { value: string; label: string; description?: string }[]
  when?: { key: string; op: "eq" | "neq"; value: string | number | boolean }[]
}

export type Content = { type: "text"; text: string } | { type: "file"; uri: string; mime: string; name?: string }

export interface StoredToolCall {
  type: "tool"
  id: string
  name: string
  state:
    | { status: "streaming"; input: string }
    | { status: "running"; input: Fields; metadata: Fields }
    | { status: "completed"; input: Fields; content: Content[]; metadata?: Fields }
    | { status: "error"; input: Fields; error: Failure; metadata?: Fields }
  time: { created: number; ran?: number; completed?: number }
}

/** One item of `session.context`. */
export type StoredMessage = { id: string; metadata?: Fields; time: { created: number; completed?: number } } & (
  | { type: "user"; text: string; files?: StoredFile[]; agents?: { name: string }[] }
  | { type: "synthetic" | "system"; text: string; description?: string }
  | {
      type: "assistant"
      agent: string
      model: Host.ModelRef
      content: ({ type: "text" | "reasoning"; text: string } | StoredToolCall)[]
      finish?: string
      cost?: number
      tokens?: Tokens
      error?: Failure
    }
  | { type: "compaction"; status: "running" | "completed" | "failed"; reason: "auto" | "manual"; summary?: string }
  | { type: "idle"; outcome: "succeeded" | "failed" | "interrupted"; error?: Failure }
  | { type: "agent-switched" | "model-switched" | "location-switched" | "skill" | "shell" }
)

/** One message of a model request. A call and its result are in separate messages. */
export interface RequestMessage {
  id?: string
  role: "system" | "user" | "assistant" | "tool"
  content: RequestPart[]
  metadata?: Fields
}

export type RequestPart =
  | { type: "text" | "reasoning"; text: string }
  | MediaPart
  | { type: "tool-call"; id: string; name: string; input: unknown }
  | { type: "tool-result"; id: string; name: string; result: ToolOutcome }

export interface MediaPart {
  type: "media"
  media: { mediaType: string; source: MediaSource }
  filename?: string
}

export type MediaSource = { mediaType?: string } & (
  | { type: "bytes"; data: Uint8Array }
  | { type: "base64"; data: string }
  | { type: "url"; url: string }
  | { type: "ref"; provider: string; id: string }
)

export type ToolOutcome = { type: "text" | "json" | "error"; value: unknown } | { type: "content"; value: Content[] }

export interface Prompt {
  text: string
  files?: { uri: string; name?: string; description?: string }[]
  agents?: { name: string }[]
  skills?: { id: string }[]
}

/** A subscriber gets the events of every project, and not all of them carry a `location`. */
export interface HostEvent<Data = Fields> {
  id: string
  type: string
  created: number
  location?: { directory: string }
  data: Data
}

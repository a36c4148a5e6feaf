// The API of OpenCode 2.x, from its published types and under short names.

import type * as Ai from "@opencode/ai/effect"
import type * as Client from "@opencode/client"
import type * as Api from "@opencode/plugin"
import type { AISDKHooks } from "@opencode/plugin/promise/aisdk"
import type * as Integration from "@opencode/plugin/promise/integration"
import type * as Permission from "@opencode/plugin/promise/permission"
import type { Hooks, Registration } from "@opencode/plugin/promise/registration"
import type * as Session from "@opencode/plugin/promise/session"
import type * as Shell from "@opencode/plugin/promise/shell"
import type { ToolDomain } from "@opencode/plugin/promise/tool"
import type { Schema } from "effect"
import type { Brand } from "effect/Brand"

/**
 * A published type as OCP handles it, which is as plain data: it keeps its members, but loses its brands, `readonly`
 * and the methods of its classes, and JSON is `unknown`.
 */
type Plain<T> = [Client.JsonValue] extends [T] ? unknown : PlainMember<T>
// biome-ignore format: a table
type PlainMember<T> =
  T extends Brand<infer _Name> ? (T extends string ? string : number) :
  T extends string | Request | Response | AbortSignal | Uint8Array ? T :
  T extends Error ? Error :
  T extends Schema.Top ? unknown :
  T extends Ai.Message ? RequestMessage :
  T extends Ai.Media.Asset ? Plain<Pick<T, "mediaType" | "source">> :
  T extends Promise<infer Value> ? Promise<Plain<Value>> :
  T extends ReadonlyMap<string, infer Value> ? ReadonlyMap<string, Plain<Value>> :
  T extends (...args: infer Args) => infer Result ? (...args: { [At in keyof Args]: Plain<Args[At]> }) => Plain<Result> :
  T extends readonly [string, infer Value] ? [string, Plain<Value>] :
  T extends readonly (infer Item)[] ? Plain<Item>[] :
  T extends Client.ToolFileContent ? Omit<T, "name"> & { name?: string } :
  T extends object ? { -readonly [Key in keyof T]: Plain<T[Key]> } :
  T

/** What a plugin's `setup` is given, once for each project. */
export type Context = { [Name in keyof Api.Plugin.Context]: Domain<Name> }
type Domain<Name extends keyof Api.Plugin.Context> = Name extends keyof HooksByDomain
  ? Plain<Omit<Api.Plugin.Context[Name], "hook">> & { hook: Hook<HooksByDomain[Name]> }
  : Name extends "event" | "rpc"
    ? Api.Plugin.Context[Name]
    : Plain<Api.Plugin.Context[Name]>

export type { Registration }
export type Location = Context["location"]
export type InSession = { sessionID: string }
export type Located<Data> = { location: Client.LocationPublicRef; data: Data }

// Hooks

/** A name that the host does not know is accepted and never fires. */
export type Hook<Events> = <Name extends keyof Events>(
  name: Name,
  callback: (event: Events[Name]) => unknown,
  options?: { providerID?: string },
) => Promise<Registration>

export interface HooksByDomain {
  aisdk: { [Name in keyof AISDKHooks]: Plain<Omit<AISDKHooks[Name], "language">> & { language?: unknown } }
  permission: Plain<Permission.PermissionHooks>
  session: Plain<Session.SessionHooks>
  shell: Plain<Shell.ShellHooks>
  tool: ToolDomain["hook"] extends Hooks<infer Events> ? Plain<Events> : never
}
export type AisdkHooks = HooksByDomain["aisdk"]
export type PermissionHooks = HooksByDomain["permission"]
export type SessionHooks = HooksByDomain["session"]
export type ToolHooks = HooksByDomain["tool"]
export type ModelRequest = Plain<Session.SessionRequest>
export type AgentRequest = SessionHooks["context"]

// Editors. A `transform` callback is synchronous, and is replayed on each rebuild. If it throws, the host disables the plugin.

export interface Editable<Editor> {
  transform(callback: (editor: Editor) => void): Promise<Registration>
  reload(): Promise<void>
}
export type Editor<Name extends keyof Context> = Context[Name] extends Editable<infer Found> ? Found : never

export type Tool = Omit<ReturnType<Editor<"tool">["list"]>[number], "id">
export type ToolContext = Parameters<Tool["execute"]>[1]
export type ToolResult = Awaited<ReturnType<Tool["execute"]>>
export type Command = Parameters<Editor<"command">["add"]>[0]
export type McpConfig = Parameters<Editor<"mcp">["set"]>[1]
export type ProviderRecord = ReturnType<Editor<"provider">["list"]>[number]
export type MethodRegistration = Plain<Integration.IntegrationMethodRegistration>
export type OAuthRegistration = Plain<Integration.IntegrationOAuthMethodRegistration>
export type Authorization = Plain<Integration.IntegrationOAuthAuthorization>

// Records

export interface AgentInfo extends Plain<Api.Agent.Info> {}
export interface ModelInfo extends Plain<Api.Model.Info> {}
export type ModelRef = Client.ModelRef
export interface ProviderInfo extends Plain<Api.Provider.Info> {}
export interface SessionInfo extends Plain<Client.SessionInfo> {}
export type SkillInfo = Client.SkillInfo
export type PermissionRequest = Plain<Client.PermissionRequest>
export type Effect = Client.PermissionEffect
/** The last rule that matches a call decides it. */
export type Rule = Client.PermissionRule
export type Tokens = Client.TokenUsageInfo
export type Failure = Client.SessionStructuredError
export type Connection = Client.ConnectionInfo
export type Credential = Plain<Api.Credential.Value>
export type OAuthCredential = Plain<Api.Credential.OAuth>
export type LoginMethod = MethodRegistration["method"]
export type FormField = NonNullable<OAuthRegistration["method"]["form"]>[number]
export type Prompt = SessionHooks["prompt"]["prompt"]
export type Content = Exclude<NonNullable<ToolResult["content"]>, string>[number]

/** One item of `session.context`. */
export type StoredMessage = Plain<Client.SessionMessageInfo>
export type StoredToolCall = Plain<Client.SessionMessageAssistantTool>
export type StoredFile = Client.PromptFileAttachment

/** One message of a model request. A call and its result are in separate messages. */
export interface RequestMessage extends Plain<Omit<Session.SessionRequestMessage, "content">> {
  content: RequestPart[]
}
export type RequestPart = Plain<Ai.ContentPart>
export type MediaPart = RequestPart & { type: "media" }
export type CallPart = RequestPart & { type: "tool-call" }
export type ResultPart = RequestPart & { type: "tool-result" }
export type ToolOutcome = ResultPart["result"]

/** A subscriber gets the events of every project, and not all of them carry a `location`. */
export type HostEvent = Exclude<Client.V2Event, Client.V2EventRpc | Client.V2EventServerConnected>
export type EventData = { [Event in HostEvent as Event["type"]]: Plain<Event["data"]> }

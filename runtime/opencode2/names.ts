// What OpenCode 1.x and 2.x spell differently, beyond the tool vocabulary of the profile. Each pair is [1.x, 2.x].

import type { PermissionRule } from "@opencode-ai/sdk/v2"
import type { ModelRef, Rule } from "./records.ts"

export type Pairs = [classic: string, v2: string][]

export const PERMISSION_ACTIONS: Pairs = [
  ["bash", "shell"],
  ["task", "subagent"],
]

export const MCP_OAUTH_KEYS: Pairs = [
  ["clientId", "client_id"],
  ["clientSecret", "client_secret"],
  ["scope", "scope"],
  ["callbackPort", "callback_port"],
  ["redirectUri", "redirect_uri"],
]

/** The fields of `chat.params`, and their keys in a request's `options`. */
export const GENERATION_KEYS: Pairs = [
  ["temperature", "temperature"],
  ["topP", "topP"],
  ["topK", "topK"],
  ["maxOutputTokens", "maxTokens"],
]

export function v2Name(pairs: Pairs, name: string): string {
  return pairs.find(([classic]) => classic === name)?.[1] ?? name
}

export function classicName(pairs: Pairs, name: string): string {
  return pairs.find(([, v2]) => v2 === name)?.[0] ?? name
}

export function toRule({ permission, pattern, action }: PermissionRule): Rule {
  return { action: v2Name(PERMISSION_ACTIONS, permission), resource: pattern, effect: action }
}

export function toClassicRule({ action, resource, effect }: Rule): PermissionRule {
  return { permission: classicName(PERMISSION_ACTIONS, action), pattern: resource, action: effect }
}

/** The id under which 2.x knows a tool. */
export function toolID(name: string, namespace?: string): string {
  return (namespace ? `${namespace}_${name}` : name).replace(/[^\w-]/g, "_")
}

/** Reads `provider/model`. A model's id may hold slashes of its own. */
export function parseModel(text: unknown, variant?: string): ModelRef | undefined {
  const [, providerID, id] = /^([^/]+)\/(.+)$/.exec(typeof text === "string" ? text : "") ?? []
  return providerID && id ? { providerID, id, ...(variant && { variant }) } : undefined
}

/** Whether a rule's action or resource covers `text`. Both generations let `git *` cover a bare `git`. */
export function covers(pattern: string, text: string): boolean {
  const source = pattern
    .replaceAll("\\", "/")
    .replace(/[$()+.[\]^{|}]/g, "\\$&")
    .replace(/ \*$|\*+|\?/g, (wild) => (wild === "?" ? "." : wild === " *" ? "(?: .*)?" : ".*"))
  return new RegExp(`^${source}$`, "s").test(text.replaceAll("\\", "/"))
}

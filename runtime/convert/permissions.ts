// Permissions. 1.x has rules, and a setting in the config that stands for a list of them; 2.x has only rules.
// In all three the last match wins.

import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { covers } from "../opencode2/names.ts"
import { type Fields, fields, isRecord, text } from "../util/plain.ts"
import { classicName, type Pairs, v2Name } from "./names.ts"

const ACTIONS: Pairs = [
  ["bash", "shell"],
  ["task", "subagent"],
]

/** The tools that answer to the one permission `edit`. */
export const EDIT_TOOLS = ["edit", "write", "patch", "apply_patch", "multiedit"]

const EFFECTS: unknown[] = ["allow", "ask", "deny"]

/** Classic permissions that guard something which 2.x never asks about. */
export const UNASKED = ["doom_loop"]

/** Hears of a rule that the host cannot take as it stands. */
export type Complain = (rule: string, outcome: string) => void

export const toV2Action = (permission: string): string => v2Name(ACTIONS, permission)
export const toClassicAction = (action: string): string => classicName(ACTIONS, action)

export function toV2Rule({ permission, pattern, action }: Classic.PermissionRule): V2.Rule {
  return { action: toV2Action(permission), resource: pattern, effect: action }
}

export function toClassicRule({ action, resource, effect }: V2.Rule): Classic.PermissionRule {
  return { permission: toClassicAction(action), pattern: resource, action: effect }
}

/** The key in a classic request's `metadata` for the reason that a 2.x hook gave. */
export const PLUGIN_MESSAGE = "pluginMessage"

export function toV2PermissionRequest(request: Classic.PermissionRequest): V2.PermissionRequest {
  const { id, sessionID, permission, patterns: resources, always: save, metadata, tool } = request
  const source = tool && { type: "tool" as const, messageID: tool.messageID, id: tool.callID }
  return {
    id,
    sessionID,
    action: toV2Action(permission),
    resources,
    save,
    metadata,
    source,
    message: text(metadata?.[PLUGIN_MESSAGE]),
  }
}

export function toClassicPermissionRequest(request: V2.PermissionRequest): Classic.PermissionRequest {
  const { id, sessionID, action, resources: patterns, save: always = [], metadata = {}, source } = request
  const tool = source && { messageID: source.messageID, callID: source.id }
  return { id, sessionID, permission: toClassicAction(action), patterns, always, metadata, tool }
}

/** The rules that a classic `permission` setting stands for. Their actions are as written, and not checked. */
export function listRules(setting: unknown): Classic.PermissionRule[] {
  return Object.entries(typeof setting === "string" ? { "*": setting } : fields(setting))
    .filter(([, value]) => value !== undefined)
    .flatMap(([permission, value]) =>
      Object.entries(isRecord(value) ? value : { "*": value }).map(([pattern, action]) => ({
        permission,
        pattern,
        action: action as Classic.PermissionAction,
      })),
    )
}

/**
 * The reverse. A setting names each permission once, so it cannot interleave them as a list does. Names with a star
 * keep their order, and one that recurs gets another star. A plain name goes last, with every rule that applies to it.
 */
export function toSetting(rules: Classic.PermissionRule[]): Classic.PermissionConfig {
  const isWide = ({ permission }: Classic.PermissionRule): boolean => permission.includes("*")
  const groups = new Map<string, Classic.PermissionRule[]>()
  let run: Classic.PermissionRule[] = []
  for (const rule of rules.filter(isWide)) {
    if (run[0]?.permission !== rule.permission) {
      let name = rule.permission
      while (groups.has(name)) name = name.replace("*", "**")
      run = []
      groups.set(name, run)
    }
    run.push(rule)
  }
  const plain = [...new Set(rules.filter((rule) => !isWide(rule)).map((rule) => rule.permission))]
  for (const name of plain.sort((one, other) => other.split("?").length - one.split("?").length)) {
    const applying = rules.filter(({ permission }) => covers(permission, name))
    groups.set(name, applying)
  }
  return Object.fromEntries([...groups].map(([name, group]) => [name, toPatterns(group)]))
}

function toPatterns(rules: Classic.PermissionRule[]): Classic.PermissionRuleConfig {
  const patterns = new Map<string, Classic.PermissionRule["action"]>()
  for (const { pattern, action } of rules) {
    if (pattern === "*") patterns.clear()
    patterns.delete(pattern)
    patterns.set(pattern, action)
  }
  return (patterns.size === 1 && patterns.get("*")) || Object.fromEntries(patterns)
}

/** The `tools` and `permission` of a classic config or agent, as 2.x rules in the same order. */
export function toV2Rules({ tools, permission: setting }: Fields, complain: Complain = () => {}): V2.Rule[] {
  const switches = Object.entries(fields(tools)).filter(([, on]) => on !== undefined)
  const fromTools = switches.flatMap(([tool, on]) =>
    translateRule(EDIT_TOOLS.includes(tool) ? "edit" : tool, "*", on ? "allow" : "deny", complain),
  )
  const { mcp, edit } = fields(setting)
  const fromSetting = listRules(setting).flatMap(({ permission, pattern, action }) => {
    // Under `mcp` the keys are servers, whose tools the host calls `<server>_<tool>`.
    if (permission === "mcp" && isRecord(mcp)) return toMcpRules(pattern, action, complain)
    if (permission !== "write") return translateRule(permission, pattern, action, complain)
    // Neither host asks for `write`. A denial can stand as one of `edit`; anything else could loosen that.
    if (action === "deny" && !edit) return translateRule("edit", pattern, action, complain)
    if (action !== "allow" && edit !== "deny") complain(permission, "has no effect; the name is edit")
    return []
  })
  return [...fromTools, ...fromSetting]
}

function toMcpRules(server: string, value: unknown, complain: Complain): V2.Rule[] {
  const prefix = server.replace(/[^\w*?-]/g, "_")
  if (server === "*") {
    complain("mcp.*", "has no effect, since the host cannot name all MCP tools at once")
    return []
  }
  const tools = Object.entries(isRecord(value) ? value : { "*": value })
  return tools.flatMap(([tool, effect]) => translateRule(`${prefix}_${tool}`, "*", effect, complain))
}

/** One classic rule as the 2.x rules that guard the same tools. It is never made looser. */
export function translateRule(key: string, resource: string, value: unknown, complain: Complain): V2.Rule[] {
  if (!EFFECTS.includes(value)) complain(key, "is neither allow, ask nor deny, and is taken as deny")
  const effect = EFFECTS.includes(value) ? (value as V2.Effect) : "deny"
  if (UNASKED.includes(key) && effect !== "allow") complain(key, "has no effect, since the host has no such check")
  const action = toV2Action(key)
  // A wildcard is written for the classic names, and may miss a 2.x name or catch one that it never meant.
  const missed = ACTIONS.filter(([classic, v2]) => covers(key, classic) && !covers(action, v2))
  const caught = ACTIONS.some(([classic, v2]) => key !== v2 && covers(key, v2) && !covers(key, classic))
  if (caught && effect !== "deny") {
    complain(key, `${effect === "ask" ? "is taken as deny" : "is left out"}, since it covers a built-in tool here`)
    return effect === "ask" ? translateRule(key, resource, "deny", complain) : []
  }
  return [action, ...missed.map(([, v2]) => v2)].map((action) => ({ action, resource, effect }))
}

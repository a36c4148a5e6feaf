import type { Effect, Rule, Tool } from "../../../opencode2/context.ts"
import { covers, PERMISSION_ACTIONS, v2Name } from "../../../opencode2/names.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Fields } from "../../../util/plain.ts"
import { fields, isRecord, list } from "../../../util/plain.ts"

/** The tools that answer to the one permission `edit`. */
export const EDIT_TOOLS = ["edit", "write", "patch", "apply_patch", "multiedit"]

const EFFECTS: unknown[] = ["allow", "ask", "deny"]
/** Classic permissions that guard something which 2.x never asks about. */
const UNASKED = ["doom_loop"]

/** Hears of a rule that the host cannot take as it stands. */
export type Complain = (rule: string, outcome: string) => void

/** The `tools` and `permission` of a classic config or agent, as 2.x rules in the same order. */
export function toRules(holder: Fields, complain: Complain = () => {}): Rule[] {
  const switches = Object.entries(fields(holder.tools)).filter(([, on]) => on !== undefined)
  const fromTools = switches.flatMap(([tool, on]) =>
    translate(EDIT_TOOLS.includes(tool) ? "edit" : tool, "*", on ? "allow" : "deny", complain),
  )
  const permission = typeof holder.permission === "string" ? { "*": holder.permission } : fields(holder.permission)
  const fromPermission = Object.entries(permission).flatMap(([key, value]) => {
    if (value === undefined) return []
    const patterns = Object.entries(isRecord(value) ? value : { "*": value })
    // Under `mcp` the keys are servers, whose tools the host calls `<server>_<tool>`.
    if (key === "mcp" && isRecord(value))
      return patterns.flatMap(([server, effect]) => mcpRules(server, effect, complain))
    if (key !== "write") return patterns.flatMap(([resource, effect]) => translate(key, resource, effect, complain))
    // Neither host asks for `write`. A denial can stand as one of `edit`; anything else could loosen that.
    const limits = patterns.filter(([, effect]) => effect !== "allow")
    const denials = permission.edit ? [] : limits.filter(([, effect]) => effect === "deny")
    if (limits.length > denials.length && permission.edit !== "deny") complain(key, "has no effect; the name is edit")
    return denials.flatMap(([resource]) => translate("edit", resource, "deny", complain))
  })
  return [...fromTools, ...fromPermission]
}

function mcpRules(server: string, value: unknown, complain: Complain): Rule[] {
  const prefix = server.replace(/[^\w*?-]/g, "_")
  if (server === "*") {
    complain("mcp.*", "has no effect, since the host cannot name all MCP tools at once")
    return []
  }
  const tools = Object.entries(isRecord(value) ? value : { "*": value })
  return tools.flatMap(([tool, effect]) => translate(`${prefix}_${tool}`, "*", effect, complain))
}

function translate(key: string, resource: string, value: unknown, complain: Complain): Rule[] {
  if (!EFFECTS.includes(value)) complain(key, "is neither allow, ask nor deny, and is taken as deny")
  const effect = EFFECTS.includes(value) ? (value as Effect) : "deny"
  if (UNASKED.includes(key) && effect !== "allow") complain(key, "has no effect, since the host has no such check")
  const action = v2Name(PERMISSION_ACTIONS, key)
  // A wildcard is written for the classic names, and may miss a 2.x name or catch one that it never meant.
  const missed = PERMISSION_ACTIONS.filter(([classic, v2]) => covers(key, classic) && !covers(action, v2))
  const caught = PERMISSION_ACTIONS.some(([classic, v2]) => key !== v2 && covers(key, v2) && !covers(key, classic))
  if (caught && effect !== "deny") {
    complain(key, `${effect === "ask" ? "is taken as deny" : "is left out"}, since it covers a built-in tool here`)
    return effect === "ask" ? translate(key, resource, "deny", complain) : []
  }
  return [action, ...missed.map(([, v2]) => v2)].map((action) => ({ action, resource, effect }))
}

/** The rule that decides a call, if any does. */
export function decisive(rules: Rule[], action: string, resource: string): Rule | undefined {
  return rules.findLast((rule) => covers(rule.action, action) && covers(rule.resource, resource))
}

export function complainer({ report }: PluginContext): Complain {
  return (rule, outcome) => {
    // A check that the host never makes is nothing that the user could act on.
    const tell = UNASKED.includes(rule) ? report.note : report.problem
    tell(`permission-rule:${rule}`, `its permission rule for ${rule} ${outcome}`)
  }
}

/** A classic session's list of `{ permission, pattern, action }`. */
export function sessionRules(plugin: PluginContext, rules: unknown): Rule[] | undefined {
  if (!Array.isArray(rules)) return undefined
  return list(rules).flatMap(({ permission, pattern = "*", action }) =>
    translate(String(permission), String(pattern), action, complainer(plugin)),
  )
}

/** The tools that a prompt switches off. Switching one on grants nothing, since a session's rules outrank the user's. */
export function withheldTools(plugin: PluginContext, tools: Fields, known: (Tool & { id: string })[]): Rule[] {
  const rules = toRules({ tools }, complainer(plugin))
  const allowed = rules.filter(({ effect }) => effect === "allow").map(({ action }) => action)
  const actions = [...new Set(known.map(({ id, options }) => options?.permission ?? id))]
  return rules
    .flatMap(({ action }) =>
      allowed.some((kept) => covers(action, kept)) ? actions.filter((each) => covers(action, each)) : action,
    )
    .filter((action) => decisive(rules, action, "*")?.effect === "deny")
    .map((action) => ({ action, resource: "*", effect: "deny" }))
}

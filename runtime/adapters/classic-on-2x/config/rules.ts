import { type Complain, toV2Rules, translateRule, UNASKED } from "../../../convert/permissions.ts"
import type { Rule, Tool } from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import { type Fields, list } from "../../../util/plain.ts"

/** The rule that decides a call, if any does. */
export function findDecidingRule(rules: Rule[], action: string, resource: string): Rule | undefined {
  return rules.findLast((rule) => covers(rule.action, action) && covers(rule.resource, resource))
}

export function createComplain({ report }: PluginContext): Complain {
  return (rule, outcome) => {
    // A check that the host never makes is nothing that the user could act on.
    const tell = UNASKED.includes(rule) ? report.note : report.problem
    tell(`permission-rule:${rule}`, `its permission rule for ${rule} ${outcome}`)
  }
}

/** A classic session's list of `{ permission, pattern, action }`. */
export function toSessionRules(plugin: PluginContext, rules: unknown): Rule[] | undefined {
  if (!Array.isArray(rules)) return undefined
  return list(rules).flatMap(({ permission, pattern = "*", action }) =>
    translateRule(String(permission), String(pattern), action, createComplain(plugin)),
  )
}

/** The tools that a prompt switches off. Switching one on grants nothing, since a session's rules outrank the user's. */
export function toWithholdingRules(plugin: PluginContext, tools: Fields, known: (Tool & { id: string })[]): Rule[] {
  const rules = toV2Rules({ tools }, createComplain(plugin))
  const allowed = rules.filter(({ effect }) => effect === "allow").map(({ action }) => action)
  const actions = [...new Set(known.map(({ id, options }) => options?.permission ?? id))]
  return rules
    .flatMap(({ action }) =>
      allowed.some((kept) => covers(action, kept)) ? actions.filter((each) => covers(action, each)) : action,
    )
    .filter((action) => findDecidingRule(rules, action, "*")?.effect === "deny")
    .map((action) => ({ action, resource: "*", effect: "deny" }))
}

import { homedir } from "node:os"
import type { Guest } from "../../guest.ts"
import type { AgentEditor, Effect, Fields, Rule } from "../../v2/context.ts"
import { covers } from "../../v2/names.ts"
import type { Bridge } from "../bridge.ts"
import { agentsOf } from "./agents.ts"
import type { Edit } from "./index.ts"
import { complainer, decisive, rulesOf } from "./rules.ts"

interface Scoped {
  global: Rule[]
  byAgent: Map<string, Rule[]>
}

export interface Permissions {
  plugin: Scoped
  user: Scoped
  /** The agents that have been given the plugin's rules. The host makes the user's own agents later. */
  reached: Set<string>
  /** How many rules the host gives a new agent. */
  defaults: number
}

const PATH_ACTIONS = ["read", "edit", "external_directory"]
const STRICTNESS: Record<Effect, number> = { allow: 0, ask: 1, deny: 2 }

export function permissionsOf(guest: Guest, { user, before, after, changed }: Edit): Permissions {
  const [old, edits] = [new Map(agentsOf(before)), new Map(agentsOf(changed))]
  function added(was: Fields, now: Fields, edit: Fields, overruling: Rule[]): Rule[] {
    rulesOf(edit, complainer(guest))
    const known = new Set(rulesOf(was).map((rule) => JSON.stringify(rule)))
    const all = rulesOf(now)
    // An old rule that follows a new one still outranks it, so it comes along.
    const first = all.findIndex((rule) => !known.has(JSON.stringify(rule)))
    const rules = first < 0 ? [] : all.slice(first)
    for (const rule of rules.filter((rule) => rule.effect === "deny" && !known.has(JSON.stringify(rule)))) {
      if (decisive(overruling, rule.action, rule.resource)?.effect !== "allow") continue
      guest.report.problem("permission-overruled", `it denies ${rule.action}, but your own config allows that and wins`)
    }
    return rules.map(inHome)
  }

  const own = { global: rulesOf(user), byAgent: new Map(agentsOf(user).map(([id, agent]) => [id, rulesOf(agent)])) }
  const byAgent = agentsOf(after).map(
    ([id, agent]) => [id, added(old.get(id) ?? {}, agent, edits.get(id) ?? {}, own.byAgent.get(id) ?? [])] as const,
  )
  const plugin = { global: added(before, after, changed, own.global), byAgent: new Map(byAgent) }
  return { plugin, user: own, reached: new Set(), defaults: 0 }
}

function inHome(rule: Rule): Rule {
  if (!PATH_ACTIONS.includes(rule.action)) return rule
  return { ...rule, resource: rule.resource.replace(/^(?:~|\$HOME)(?=\/|$)/, homedir) }
}

export function addRules(editor: AgentEditor, permissions: Permissions): void {
  const { plugin, reached } = permissions
  reached.clear()
  for (const { id } of editor.list()) {
    reached.add(id)
    const rules = [...plugin.global, ...(plugin.byAgent.get(id) ?? [])]
    if (rules.length) editor.update(id, (agent) => agent.permissions.push(...rules.map((rule) => ({ ...rule }))))
  }
  const probe = "ocp-probe"
  editor.update(probe, (fresh) => Object.assign(permissions, { defaults: fresh.permissions.length }))
  editor.remove(probe)
}

/**
 * Two kinds of restriction cannot be put in the host's rule lists: one on a single agent, which the user's general
 * rules would follow and so undo, and a general one, for agents that are made after this plugin has run. They are
 * upheld as each call is checked. This only ever tightens, and yields to what the user says of that very agent.
 */
export async function upholdRules({ context }: Bridge, permissions: Permissions): Promise<void> {
  const { plugin, user, reached } = permissions
  const restricts = (rules: Rule[]): boolean => rules.some(({ effect }) => effect !== "allow")
  if (!restricts(plugin.global) && ![...plugin.byAgent.values()].some(restricts)) return

  /** The plugin's rules that the agent's own list may fail to uphold, and the user's that outrank them. */
  async function standing(agent: string): Promise<[Rule[], Rule[]]> {
    if (reached.has(agent)) return [plugin.byAgent.get(agent) ?? [], user.byAgent.get(agent) ?? []]
    if (!restricts(plugin.global)) return [[], []]
    const { data } = await context.agent.get({ agentID: agent })
    return [plugin.global, data.permissions.slice(permissions.defaults)]
  }

  await context.permission.hook("evaluate", async (request) => {
    const { sessionID, action, resources } = request
    if (action.startsWith("ocp.")) return
    const agent = request.agent ?? (await context.session.get({ sessionID })).agent
    const [ours, theirs] = agent ? await standing(agent) : [[], []]
    for (const resource of resources) {
      const { effect = "allow" } = decisive(ours, action, resource) ?? {}
      if (STRICTNESS[effect] <= STRICTNESS[request.effect] || decisive(theirs, action, resource)) continue
      // An `ask` that the host has in force already was lifted by the user's "always".
      if (effect === "ask" && agent && reached.has(agent) && !decisive(user.global, action, resource)) continue
      request.effect = effect
    }
  })

  // Not every tool asks for permission: a denied one has to leave the request, as the host would have it.
  await context.session.hook("context", async (request) => {
    const [ours, theirs] = await standing(request.agent)
    if (!restricts(ours)) return
    for (const { id, options } of await context.tool.list()) {
      const action = options?.permission ?? id
      const about = (rule: Rule): boolean => covers(rule.action, action)
      const last = ours.findLast(about)
      if (last?.effect === "deny" && last.resource === "*" && !theirs.some(about)) delete request.tools[id]
    }
  })
}

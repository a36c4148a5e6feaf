import { homedir } from "node:os"
import { isDeepStrictEqual } from "node:util"
import { toV2Rules } from "../../../convert/permissions.ts"
import type { Editor, Effect, Rule } from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { readSelection } from "../shapes/sessions.ts"
import type { Edit } from "./read.ts"
import { complainer, decisive } from "./rules.ts"
import { listAgents } from "./user-config.ts"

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

export function collectPermissions(pluginContext: PluginContext, { user, before, after, changed }: Edit): Permissions {
  const [old, edits] = [new Map(listAgents(before)), new Map(listAgents(changed))]
  function added(was: Fields, now: Fields, edit: Fields): Rule[] {
    toV2Rules(edit, complainer(pluginContext))
    const known = new Set(toV2Rules(was).map((rule) => JSON.stringify(rule)))
    const all = toV2Rules(now)
    // An old rule that follows a new one still outranks it, so it comes along.
    const first = all.findIndex((rule) => !known.has(JSON.stringify(rule)))
    return first < 0 ? [] : all.slice(first).map(inHome)
  }

  const own = {
    global: toV2Rules(user),
    byAgent: new Map(listAgents(user).map(([id, agent]) => [id, toV2Rules(agent)])),
  }
  const byAgent = listAgents(after).map(
    ([id, agent]) => [id, added(old.get(id) ?? {}, agent, edits.get(id) ?? {})] as const,
  )
  const plugin = { global: added(before, after, changed), byAgent: new Map(byAgent) }
  return { plugin, user: own, reached: new Set(), defaults: 0 }
}

function inHome(rule: Rule): Rule {
  if (!PATH_ACTIONS.includes(rule.action)) return rule
  return { ...rule, resource: rule.resource.replace(/^(?:~|\$HOME)(?=\/|$)/, homedir) }
}

export function addRules(editor: Editor<"agent">, permissions: Permissions): void {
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
 * The host applies the user's config after all plugins, so an `allow` there would undo a restriction that holds on
 * OpenCode 1.x, and agents that are made after this plugin has run would lack its general rules. Its restrictions are
 * therefore upheld as each call is checked, in 1.x's order. This only ever tightens.
 */
export async function upholdRules(adapter: AdapterContext, permissions: Permissions): Promise<void> {
  const { context } = adapter
  const { plugin, user, reached } = permissions
  const restricts = (rules: Rule[]): boolean => rules.some(({ effect }) => effect !== "allow")
  if (!restricts(plugin.global) && ![...plugin.byAgent.values()].some(restricts)) return

  /** The rules that others have given this very agent. They outrank the plugin's general ones. */
  async function rulesOfAgent(agent: string): Promise<Rule[]> {
    if (reached.has(agent) || !restricts(plugin.global)) return user.byAgent.get(agent) ?? []
    const { data } = await context.agent.get({ agentID: agent })
    const isGeneral = (rule: Rule): boolean => user.global.some((each) => isDeepStrictEqual(inHome(each), { ...rule }))
    const added = data.permissions.slice(permissions.defaults).filter((rule) => !isGeneral(rule))
    return [...added, ...(user.byAgent.get(agent) ?? [])]
  }

  /** Gives the plugin's rule that decides what `applies` picks, unless the host's own list has it right. */
  async function createDecider(agent: string): Promise<(applies: (rule: Rule) => boolean) => Rule | undefined> {
    const others = await rulesOfAgent(agent)
    return (applies) => {
      const isContested = !reached.has(agent) || user.global.some(applies) || others.some(applies)
      const own = plugin.byAgent.get(agent)?.findLast(applies)
      // An `ask` that the host has in force was lifted by the user's "always".
      if (own) return isContested || own.effect === "deny" ? own : undefined
      return isContested && !others.some(applies) ? plugin.global.findLast(applies) : undefined
    }
  }

  await context.permission.hook("evaluate", async (request) => {
    const { sessionID, action, resources } = request
    if (action.startsWith("ocp.")) return
    const decide = await createDecider(request.agent ?? (await readSelection(adapter, sessionID)).agent)
    for (const resource of resources) {
      const { effect = "allow" } = decide((rule) => decisive([rule], action, resource) === rule) ?? {}
      if (STRICTNESS[effect] > STRICTNESS[request.effect]) request.effect = effect
    }
  })

  // Not every tool asks for permission: a denied one has to leave the request, as the host would have it.
  await context.session.hook("context", async (request) => {
    const decide = await createDecider(request.agent)
    for (const { id, options } of await context.tool.list()) {
      const last = decide((rule) => covers(rule.action, options?.permission ?? id))
      if (last?.effect === "deny" && last.resource === "*") delete request.tools[id]
    }
  })
}

// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The host applies the user's config after all plugins. An `allow` there undoes a plugin's restriction, which
// holds on 1.x, and the agents that the user defines lack the plugin's general rules.
// To see it without OCP: deny `shell` in `agent.transform`, and allow it in the config. The command runs.

import { isDeepStrictEqual } from "node:util"
import type { Effect, Rule } from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import { inHome, type Permissions } from "../config/permissions.ts"
import { findDecidingRule } from "../config/rules.ts"
import type { AdapterContext } from "../context.ts"
import { readSelection } from "../shapes/sessions.ts"

const STRICTNESS: Record<Effect, number> = { allow: 0, ask: 1, deny: 2 }

/** Upholds the plugin's restrictions as each call is checked, in 1.x's order. This only ever tightens. */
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
      const { effect = "allow" } = decide((rule) => findDecidingRule([rule], action, resource) === rule) ?? {}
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

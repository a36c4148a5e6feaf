import { homedir } from "node:os"
import { listAgents } from "../../../convert/config.ts"
import { toV2Rules } from "../../../convert/permissions.ts"
import type { Editor, Rule } from "../../../opencode2/context.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Fields } from "../../../util/plain.ts"
import type { Edit } from "./read.ts"
import { createComplain } from "./rules.ts"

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

export function collectPermissions(pluginContext: PluginContext, { user, before, after, changed }: Edit): Permissions {
  const [old, edits] = [new Map(listAgents(before)), new Map(listAgents(changed))]
  function added(was: Fields, now: Fields, edit: Fields): Rule[] {
    toV2Rules(edit, createComplain(pluginContext))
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

export function inHome(rule: Rule): Rule {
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

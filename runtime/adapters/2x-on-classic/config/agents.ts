import { isDeepStrictEqual } from "node:util"
import type { AgentConfig, Config, PermissionRule } from "@opencode-ai/sdk/v2"
import { opencode } from "../../../../profiles/opencode.ts"
import { toAgentConfig } from "../../../convert/agents.ts"
import { listRules, toClassicRule, toSetting } from "../../../convert/permissions.ts"
import { defaultAgent } from "../../../facades/plugin2/lib/defaults.ts"
import type { AgentInfo, Rule } from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import { changes, getEntry, pruned } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { underlay } from "./overlay.ts"

/** How the built-in agents differ from a new one. */
const BUILT_IN: Record<string, Partial<AgentInfo>> = {
  explore: { mode: "subagent" },
  general: { mode: "subagent" },
  compaction: { hidden: true },
  summary: { hidden: true },
  title: { hidden: true },
}

export function applyAgents({ registry, report }: AdapterContext, config: Config): void {
  const existing = new Map(
    [...(opencode.agents?.builtins ?? []), ...Object.keys(config.agent ?? {})].map((id) => [id, toAgent(id, config)]),
  )
  const agents = structuredClone(existing)
  let chosen: string | undefined
  registry.replay("agent", {
    list: () => [...agents.values()],
    get: (id) => agents.get(id),
    update: (id, edit) => edit(getEntry(agents, id, () => defaultAgent(id))),
    remove: (id) => void agents.delete(id),
    default(id) {
      chosen = id
    },
  })

  underlay(config, { default_agent: chosen })
  for (const id of existing.keys()) if (!agents.has(id)) underlay(config, { agent: { [id]: { disable: true } } })
  for (const [id, agent] of agents) {
    const before = existing.get(id)
    const fields = pruned(changes(before ? toAgentConfig(before) : {}, toAgentConfig(agent)))
    const rules = listAddedRules(agent.permissions).map(toClassicRule)
    if (Object.keys(agent.request.headers).length) {
      report.problem("agent-headers", `the request headers of its ${id} agent are not sent by this host`)
    }
    if (!rules.length && !Object.keys(fields).length) continue
    underlay(config, { agent: { [id]: fields } })
    const entry = config.agent?.[id] as AgentConfig
    if (rules.length)
      entry.permission = toSetting([...rules, ...listUsersRules(config), ...listRules(entry.permission)])
  }
}

/**
 * A classic host puts an agent's rules after the global ones, so these are repeated to stay in charge. A blanket
 * "allow" is not, unless it lifts an earlier rule: a host may have written it, and it must not undo a plugin's "deny".
 */
function listUsersRules(config: Config): PermissionRule[] {
  const rules = listRules(config.permission)
  const overlap = (one: string, other: string): boolean => covers(one, other) || covers(other, one)
  return rules.filter(
    ({ permission, pattern, action }, index) =>
      action !== "allow" ||
      pattern !== "*" ||
      rules.slice(0, index).some((earlier) => earlier.action !== "allow" && overlap(earlier.permission, permission)),
  )
}

function toAgent(id: string, config: Config): AgentInfo {
  const { prompt: system, description, mode, hidden } = config.agent?.[id] ?? {}
  const base = Object.hasOwn(BUILT_IN, id) ? BUILT_IN[id] : {}
  return { ...defaultAgent(id), ...base, ...pruned<Partial<AgentInfo>>({ system, description, mode, hidden }) }
}

/** The rules past those that every agent starts with. Where the plugin dropped these, 2.x asks about the rest. */
function listAddedRules(rules: Rule[]): Rule[] {
  const initial = defaultAgent("").permissions
  if (isDeepStrictEqual(rules.slice(0, initial.length), initial)) return rules.slice(initial.length)
  // Allowing everything again would undo the limits of a built-in agent such as `plan`.
  const isInitial = (rule: Rule): boolean => initial.some((other) => isDeepStrictEqual(rule, other))
  const from = rules.findIndex((rule) => isDeepStrictEqual(rule, initial[0]))
  if (from >= 0) return rules.slice(from).filter((rule) => !isInitial(rule))
  return [{ action: "*", resource: "*", effect: "ask" }, ...rules]
}

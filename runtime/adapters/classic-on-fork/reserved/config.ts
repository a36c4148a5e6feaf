import type { Hooks } from "@opencode-ai/plugin"
import { isReserved, toCarriedName } from "../../../plugin/reserved-names.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { type Fields, fields, isRecord, records } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { carry } from "./names.ts"

/** What makes an entry a plugin's own agent or command, and not a setting for the host's. */
const DEFINING = { agents: ["prompt", "description", "mode"], commands: ["template"] }
const SECTIONS = { agents: "agent", commands: "command" } as const
const KINDS = ["agents", "commands"] as const

/** The hooks to run before and after a plugin's `config` hook. Both see the host's names. */
export function reservedConfigHooks(adapter: AdapterContext): [Hooks, Hooks] {
  const { carried, plugin } = adapter
  const readDefinitions = (config: Fields): Map<string, string> =>
    new Map(
      KINDS.flatMap((kind) =>
        records(config[SECTIONS[kind]])
          .filter(([name, entry]) => isReserved(plugin.host, kind, name) && DEFINING[kind].some((key) => entry[key]))
          .map(([name, entry]) => [`${kind} ${name}`, JSON.stringify(DEFINING[kind].map((key) => entry[key]))]),
      ),
    )
  let earlier = new Map<string, string>()

  function before(config: Fields): void {
    // The copies under the reserved names are made anew afterwards.
    for (const kind of KINDS.filter((each) => carried[each].size)) {
      const section = SECTIONS[kind]
      config[section] = replaceEntries(config[section], (name, entry) =>
        carried[kind].has(name) ? [] : [[name, entry]],
      )
    }
    earlier = readDefinitions(config)
  }

  function after(config: Fields): void {
    const now = readDefinitions(config)
    for (const kind of KINDS) {
      for (const [name] of records(config[SECTIONS[kind]])) {
        const definition = now.get(`${kind} ${name}`)
        if (definition && definition !== earlier.get(`${kind} ${name}`)) carry(carried, plugin, kind, name)
      }
    }
    if (carried.commands.size) moveCommands(config, adapter)
    if (carried.agents.size) moveAgents(config, adapter)
    if (carried.agents.size || carried.tools.size) {
      extendRules(config, adapter)
      for (const [, agent] of records(config.agent)) extendRules(agent, adapter)
    }
  }

  return [{ config: async (config) => before(config as Fields) }, { config: async (config) => after(config as Fields) }]
}

/** A name that only the TUI takes for its own stays too, because it works everywhere else. */
function moveCommands(config: Fields, { carried, names, plugin }: AdapterContext): void {
  config.command = replaceEntries(config.command, (key, entry) => {
    const name = names.commands.show(key)
    if (!carried.commands.has(name)) return [[key, entry]]
    const kept = plugin.host.reserved?.tuiCommands?.includes(name) ? [name] : []
    return [toCarriedName("commands", name), ...kept].map((each) => [each, entry])
  })
}

/** A hidden copy keeps the reserved name, so that `--agent`, a stored session and a model can go on using it. */
function moveAgents(config: Fields, { carried }: AdapterContext): void {
  config.agent = replaceEntries(config.agent, (key, entry) => {
    const name = [...carried.agents].find((each) => key === each || key === toCarriedName("agents", each))
    if (!name) return [[key, entry]]
    // A host names an agent by this member, where it is set.
    const { name: _name, ...agent } = fields(entry)
    return [
      [toCarriedName("agents", name), agent],
      [name, { ...agent, hidden: true }],
    ]
  })
  const move = (name: unknown): unknown =>
    carried.agents.has(name as string) ? toCarriedName("agents", name as string) : name
  if (config.default_agent) config.default_agent = move(config.default_agent)
  for (const [, command] of records(config.command)) if (command.agent) command.agent = move(command.agent)
}

/** A rule that names a tool or a subagent holds under its other name too, at the same place in the order. */
function extendRules(holder: Fields, { carried, names, plugin }: AdapterContext): void {
  const rules = holder.permission
  if (!isRecord(rules)) return
  const subagentTools = [CLASSIC_TOOLS.subagent, plugin.host.tools?.subagent]
  const extendPatterns = (patterns: Fields): Fields =>
    replaceEntries(patterns, (name, action) => {
      if (carried.agents.has(name)) return [name, toCarriedName("agents", name)].map((each) => [each, action])
      return [...carried.agents].some((each) => name === toCarriedName("agents", each) && each in patterns)
        ? []
        : [[name, action]]
    })
  holder.permission = replaceEntries(rules, (tool, rule) => {
    if (subagentTools.includes(tool)) return [[tool, isRecord(rule) ? extendPatterns(rule) : rule]]
    const [other = tool] = carried.tools.has(tool) ? names.tools.store(tool) : []
    return (other in rules ? [tool] : [tool, other]).map((each) => [each, rule])
  })
}

/** A copy of a record, with any number of entries in the place of each. */
function replaceEntries(record: unknown, replace: (key: string, value: unknown) => [string, unknown][]): Fields {
  return Object.fromEntries(Object.entries(fields(record)).flatMap(([key, value]) => replace(key, value)))
}

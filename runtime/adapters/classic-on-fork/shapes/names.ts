import type { HostProfile } from "../../../../profiles/types.ts"
import { CLASSIC_TOOLS, createToolNames, createVocabulary, readOperation } from "../../../tools/names.ts"
import { overwrite, sameMembers } from "../../../util/in-place.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import type { Naming, View } from "./lens.ts"
import type { Todo } from "./todos.ts"

/** One tool call as OpenCode would have made it. */
export interface Call extends View<Fields> {
  name: string
}

/** The to-do list once an operation of the tracker is done. It is worked out only if a plugin reads it. */
export type TodoSource = (operation: Fields) => () => Todo[]

/** The vocabulary, less the names that plugins have taken for tools of their own. */
export interface Names {
  /** Whether any tool is named or called differently here. */
  translatesTools: boolean
  translatesAgents: boolean
  /** The tools of the project's adapted plugins. */
  pluginTools: Set<string>
  /** False for a name that one of them has given to a tool of its own. */
  isBuiltin(name: string): boolean
  /** Tool names where no call is at hand: in permissions, catalogs and `tools` switches. */
  tools: Naming
  agents: Naming
  /** Undefined where the call needs no translation. */
  call(hostName: string, args: unknown, todos: TodoSource): Call | undefined
  /** The host's form of a call that a plugin made up. */
  hostCall(name: string, args: Fields): { name: string; args: Fields }
}

/** OpenCode ignores other keys in a subagent call, where a host with operations refuses the call. */
const SUBAGENT_KEYS = ["description", "prompt", "subagent_type", "command"]

export function createNames(host: HostProfile, pluginTools: Set<string>): Names {
  const vocabulary = createVocabulary(host)
  const table = createToolNames(host, (name) => pluginTools.has(name))
  const envelope = host.operations?.envelope
  const aliases = new Map(Object.entries(host.agents?.aliases ?? {}))
  const classicAgents = new Map([...aliases].map(([upstream, own]) => [own, upstream]))

  const tools: Naming = {
    show: (hostName) => table.classicName(hostName),
    store(name) {
      const hostName = vocabulary?.hostName(name) ?? name
      // A rule for `todoread` must not switch off the whole tracker, nor one for `todowrite` a plugin's `task`.
      if (hostName === name || tools.show(hostName) !== name) return [name]
      return pluginTools.has(name) ? [hostName, name] : [hostName]
    },
  }

  function call(hostName: string, args: unknown, todos: TodoSource): Call | undefined {
    if (!vocabulary || !isRecord(args)) return undefined
    const operation = readOperation(host, args)
    // An operation marks a call to the built-in, such as one from before a plugin took its name.
    if (pluginTools.has(hostName) && !operation) return undefined
    const name = vocabulary.classicName(hostName, args)
    if (envelope && name !== hostName && name === CLASSIC_TOOLS.todoWrite) return tracked(args, todos(operation ?? {}))
    const upstream = vocabulary.classicArgs(hostName, args)
    if (upstream === args && name === hostName) return undefined

    const shown = { ...upstream }
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited)) return edited
      if (sameMembers(edited, upstream)) return args
      const stored =
        envelope && operation && upstream !== args
          ? { ...args, [envelope]: respawned(operation, upstream, edited) }
          : upstream === args
            ? edited
            : vocabulary.hostArgs(name, edited)
      return edited === shown ? overwrite(args, stored) : stored
    }
    return { name, shown, back }
  }

  /** A tracker call keeps its operation and gains the list that it leads to. */
  function tracked(args: Fields, compute: () => Todo[]): Call {
    let todos: unknown
    const shown = {
      get todos() {
        todos ??= compute()
        return todos
      },
      set todos(value) {
        todos = value
      },
      ...args,
    }
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited) || !readOperation(host, edited)) return args
      return edited === shown ? overwrite(args, withoutTodos(edited)) : withoutTodos(edited)
    }
    return { name: CLASSIC_TOOLS.todoWrite, shown, back }
  }

  function hostCall(name: string, args: Fields): { name: string; args: Fields } {
    const hostName = table.hostName(name)
    const isTracker = envelope && (name === CLASSIC_TOOLS.todoWrite || name === CLASSIC_TOOLS.todoRead)
    if (!isTracker || !table.isBuiltin(name)) return { name: hostName, args: table.hostArgs(name, args) }
    return readOperation(host, args) ? { name: hostName, args: withoutTodos(args) } : { name, args }
  }

  return {
    translatesTools: vocabulary !== undefined,
    translatesAgents: aliases.size > 0,
    pluginTools,
    isBuiltin: table.isBuiltin,
    tools,
    agents: { show: (agent) => classicAgents.get(agent) ?? agent, store: (agent) => [aliases.get(agent) ?? agent] },
    call,
    hostCall,
  }
}

/** An edited subagent call, with the members of its operation that the plugin was never shown. */
function respawned(operation: Fields, shown: Fields, edited: Fields): Fields {
  return Object.fromEntries([
    ...Object.entries(operation).filter(([key]) => !(key in shown)),
    ...Object.entries(edited).filter(([key]) => key in shown || SUBAGENT_KEYS.includes(key)),
  ])
}

function withoutTodos(args: Fields): Fields {
  // By keys, because reading `todos` would work the list out.
  const rest: Fields = {}
  for (const key of Object.keys(args)) if (key !== "todos") rest[key] = args[key]
  return rest
}

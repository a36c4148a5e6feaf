import type { HostProfile } from "../../../../profiles/types.ts"
import { CLASSIC_TOOLS, createToolNames, readOperation, renamesTools, wrapOperation } from "../../../tools/names.ts"
import { overwrite, sameMembers } from "../../../util/in-place.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import { type Carried, createNaming } from "../reserved/names.ts"
import { both, fields, type Naming, name as named, plain, type View } from "./lens.ts"
import type { Todo } from "./todos.ts"

/** One tool call as OpenCode would have made it. */
export interface Call extends View<Fields> {
  name: string
}

/** The to-do list once an operation of the tracker is done. It is worked out only if a plugin reads it. */
export type TodoSource = (operation: Fields) => () => Todo[]

/** A fork's tool and agent names, less those that plugins have taken for tools of their own. */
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
  commands: Naming
  /** Undefined where the call needs no translation. */
  call(hostName: string, args: unknown, todos?: TodoSource): Call | undefined
  /** The host's form of a call that a plugin made up. */
  hostCall(name: string, args: Fields): { name: string; args: Fields }
}

/** OpenCode ignores other keys in a subagent call, where a host with operations refuses the call. */
const SUBAGENT_KEYS = ["description", "prompt", "subagent_type", "command"]

const [FOREGROUND_ACTION, BACKGROUND_ACTION] = ["run", "spawn"]

export function createNames(host: HostProfile, pluginTools: Set<string>, carried: Carried): Names {
  const renamesBuiltins = renamesTools(host)
  const carriedTools = createNaming(carried, "tools")
  const carriedAgents = createNaming(carried, "agents")
  const builtins = createToolNames(host)
  const table = createToolNames(host, (name) => pluginTools.has(name))
  const aliases = new Map(Object.entries(host.agents?.aliases ?? {}))
  const classicAgents = new Map([...aliases].map(([classic, own]) => [own, classic]))

  const tools: Naming = {
    show: (hostName) => carriedTools.show(table.classicName(hostName)),
    store(name) {
      if (carried.tools.has(name)) return carriedTools.store(name)
      const hostName = builtins.hostName(name)
      // A rule for `todoread` must not switch off the whole tracker, nor one for `todowrite` a plugin's `task`.
      if (hostName === name || tools.show(hostName) !== name) return [name]
      return pluginTools.has(name) ? [hostName, name] : [hostName]
    },
  }

  function call(hostName: string, args: unknown, todos: TodoSource = () => () => []): Call | undefined {
    if (!isRecord(args)) return undefined
    const name = carriedTools.show(hostName)
    if (name !== hostName) return { name, shown: args, back: (edited) => edited }
    const own = renamesBuiltins ? showBuiltinCall(hostName, args, todos) : undefined
    if (!carried.agents.size || (own?.name ?? hostName) !== CLASSIC_TOOLS.subagent) return own
    const view = both(() => own ?? plain(args), fields({ subagent_type: named(carriedAgents) }))(args)
    return { name: CLASSIC_TOOLS.subagent, shown: view.shown as Fields, back: view.back }
  }

  function showBuiltinCall(hostName: string, args: Fields, todos: TodoSource): Call | undefined {
    const operation = readOperation(host, args)
    // An operation marks a call to the built-in, such as one from before a plugin took its name.
    if (pluginTools.has(hostName) && !operation) return undefined
    const name = builtins.classicName(hostName, args)
    const isTracked = host.operations && name !== hostName && name === CLASSIC_TOOLS.todoWrite
    if (isTracked) return showTrackerCall(args, todos(operation ?? {}))
    const own = builtins.classicArgs(hostName, args)
    const isBackground = name === CLASSIC_TOOLS.subagent && operation?.action === BACKGROUND_ACTION
    const classic = isBackground ? { ...own, background: true } : own
    if (classic === args && name === hostName) return undefined

    const shown = { ...classic }
    const store = (edited: Fields): Fields => {
      if (classic === args) return edited
      if (!operation) return builtins.hostArgs(name, edited)
      return { ...args, ...wrapOperation(host, editSpawn(operation, classic, edited)) }
    }
    const back = (edited: unknown): unknown => {
      if (!isRecord(edited)) return edited
      if (sameMembers(edited, classic)) return args
      return edited === shown ? overwrite(args, store(edited)) : store(edited)
    }
    return { name, shown, back }
  }

  /** A tracker call keeps its operation and gains the list that it leads to. */
  function showTrackerCall(args: Fields, compute: () => Todo[]): Call {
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
    if (carried.tools.has(name)) return { name: carriedTools.store(name)[0] ?? name, args }
    const hostName = table.hostName(name)
    const isTracker = host.operations && (name === CLASSIC_TOOLS.todoWrite || name === CLASSIC_TOOLS.todoRead)
    if (!isTracker || !table.isBuiltin(name)) return { name: hostName, args: table.hostArgs(name, args) }
    return readOperation(host, args) ? { name: hostName, args: withoutTodos(args) } : { name, args }
  }

  return {
    translatesTools: renamesBuiltins || !!host.reserved?.tools,
    translatesAgents: aliases.size > 0 || !!host.reserved?.agents,
    pluginTools,
    isBuiltin: table.isBuiltin,
    tools,
    agents: {
      show: (agent) => classicAgents.get(agent) ?? carriedAgents.show(agent),
      store: (agent) => carriedAgents.store(aliases.get(agent) ?? agent),
    },
    commands: createNaming(carried, "commands"),
    call,
    hostCall,
  }
}

/** An edited subagent call, with the members of its operation that the plugin was never shown. */
function editSpawn(operation: Fields, shown: Fields, edited: Fields): Fields {
  const { background, ...kept } = edited
  return Object.fromEntries([
    ...Object.entries(operation).filter(([key]) => !(key in shown)),
    ...Object.entries(kept).filter(([key]) => key in shown || SUBAGENT_KEYS.includes(key)),
    // A plugin that rebuilds the arguments without knowing of `background` does not mean to change it.
    ...(background === false ? [["action", FOREGROUND_ACTION]] : []),
  ])
}

function withoutTodos(args: Fields): Fields {
  // By keys, because reading `todos` would work the list out.
  const rest: Fields = {}
  for (const key of Object.keys(args)) if (key !== "todos") rest[key] = args[key]
  return rest
}

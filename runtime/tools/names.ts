import type { HostProfile, ToolRole } from "../../profiles/types.ts"
import { type Fields, isRecord } from "../util/plain.ts"

/** OpenCode 1.x's name for each role. */
export const CLASSIC_TOOLS: Record<ToolRole, string> = {
  subagent: "task",
  todoWrite: "todowrite",
  todoRead: "todoread",
  shell: "bash",
  patch: "apply_patch",
}

/** Translates tool calls between OpenCode 1.x and one host. A name that a plugin has taken passes unchanged. */
export interface ToolNames {
  isBuiltin(name: string): boolean
  /** Where one host tool plays several roles, the call's arguments tell which; without them it is the first. */
  classicName(hostName: string, args?: unknown): string
  hostName(classicName: string): string
  /** The arguments of a host call under OpenCode's keys: a copy, or the same object where the two agree. */
  classicArgs(hostName: string, args: Fields): Fields
  /** The reverse. The to-do tools have no one-to-one form, so their arguments pass unchanged both ways. */
  hostArgs(classicName: string, args: Fields): Fields
  /** The same by the host's name, for when a plugin may have taken OpenCode's. */
  restoreArgs(hostName: string, args: Fields): Fields
}

/** False for a host that has OpenCode's tool names and argument keys, so that callers install no wrapper. */
export function renamesTools({ tools, toolArguments }: HostProfile): boolean {
  return Object.keys({ ...tools, ...toolArguments }).length > 0
}

/** Each tool that the host has renamed: OpenCode's name, then the host's. */
export function listRenamedTools({ tools = {} }: HostProfile): Pair[] {
  return Object.entries(tools).map(([key, name]) => [CLASSIC_TOOLS[key as ToolRole] ?? key, name])
}

export function createToolNames(host: HostProfile, isPluginTool = (_name: string) => false): ToolNames {
  const { toolArguments = {}, operations } = host
  const names = listRenamedTools(host)
  const keys = Object.entries(toolArguments).map(([tool, keys]) => [tool, Object.entries(keys)] as const)
  const hostNames = new Map(names)
  const classicNames = invert(names)
  const hostKeys = new Map(keys.map(([tool, pairs]) => [tool, new Map(pairs)]))
  const classicKeys = new Map(keys.map(([tool, pairs]) => [tool, invert(pairs)]))

  function classicName(hostName: string, args?: unknown): string {
    if (isPluginTool(hostName)) return hostName
    const name = classicNames.get(hostName) ?? hostName
    const action = readOperation(host, args)?.action
    if (!operations || typeof action !== "string") return name
    if (name === CLASSIC_TOOLS.subagent) return operations.spawn.includes(action) ? name : hostName
    return name === CLASSIC_TOOLS.todoWrite && operations.read.includes(action) ? CLASSIC_TOOLS.todoRead : name
  }

  function toHostArgs(name: string, args: Fields): Fields {
    if (!operations || name !== CLASSIC_TOOLS.subagent) return renameKeys(args, hostKeys.get(name))
    const { task_id: _resume, ...flat } = args
    return wrapOperation(host, { action: operations.spawn[0], ...flat })
  }

  return {
    isBuiltin: (name) => !isPluginTool(name),
    classicName,
    hostName: (name) => (isPluginTool(name) ? name : (hostNames.get(name) ?? name)),
    classicArgs(hostName, args) {
      if (isPluginTool(hostName)) return args
      const name = classicName(hostName, args)
      const operation = name === CLASSIC_TOOLS.subagent && readOperation(host, args)
      if (!operation) return renameKeys(args, classicKeys.get(name))
      // The operation's `task_id` names a tracker item, where OpenCode's resumes a subagent.
      const { action: _action, task_id: _item, ...flat } = operation
      return flat
    },
    hostArgs: (name, args) => (isPluginTool(name) ? args : toHostArgs(name, args)),
    restoreArgs: (hostName, args) => (isPluginTool(hostName) ? args : toHostArgs(classicName(hostName), args)),
  }
}

/** Whether the host's form of this OpenCode tool takes an operation, as MiMo's `actor` and `task` do. */
export function takesOperations({ operations }: HostProfile, classicName: string): boolean {
  const { subagent, todoWrite, todoRead } = CLASSIC_TOOLS
  return operations !== undefined && [subagent, todoWrite, todoRead].includes(classicName)
}

/** The operation in a call to a tool that takes one. */
export function readOperation({ operations }: HostProfile, args: unknown): Fields | undefined {
  const operation = operations && isRecord(args) ? args[operations.envelope] : undefined
  return isRecord(operation) ? operation : undefined
}

/** The arguments of a call that holds this operation. */
export function wrapOperation({ operations }: HostProfile, operation: Fields): Fields {
  return operations ? { [operations.envelope]: operation } : operation
}

type Pair = [string, string]

/** Where two keys share a value, the first wins. */
function invert(pairs: Pair[]): Map<string, string> {
  return new Map(pairs.map(([key, value]): Pair => [value, key]).reverse())
}

/** A renamed key beats one that already had the new name, so a guard reads the value that the tool will use. */
export function renameKeys(args: Fields, names: Map<string, string> | undefined): Fields {
  if (!names) return args
  const taken = new Set(Object.keys(args).map((key) => names.get(key)))
  const kept = Object.entries(args).filter(([key]) => !taken.has(key))
  return Object.fromEntries(kept.map(([key, value]) => [names.get(key) ?? key, value]))
}

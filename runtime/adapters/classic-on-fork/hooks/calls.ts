import { type CallHook, type CallHooks, type CallInput, EQUIVALENT } from "../../../guards/call-hooks.ts"
import { withEquivalents } from "../../../guards/extra-tools.ts"
import { withRealPaths } from "../../../guards/real-paths.ts"
import { CLASSIC_TOOLS, takesOperations } from "../../../tools/names.ts"
import { overwrite } from "../../../util/in-place.ts"
import { type Fields, fields, isRecord, isZod } from "../../../util/plain.ts"
import { type AdapterContext, AFTER, BEFORE, type Hook, type HookTable } from "../context.ts"
import type { Call, TodoSource } from "../shapes/names.ts"
import { todosAfter } from "../shapes/todos.ts"
import { withHostKeys } from "./host-keys.ts"
import { withScriptCalls } from "./scripts/index.ts"
import { withShellStyle } from "./scripts/shell-style.ts"

const DEFINITION = "tool.definition"

/** Shows the tool hooks OpenCode's tool names and argument keys. Between hooks, everything is in the host's form. */
export function toolHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const { plugin, names } = adapter
  const own = withOpenCodeArguments({ before: hooks[BEFORE], after: hooks[AFTER] }, adapter)
  const { before, after } = withEquivalents(own, plugin, names.isBuiltin)
  const translated = { before: before && beforeHook(before, adapter), after: after && afterHook(after, adapter) }
  const definition = names.translatesTools && hooks[DEFINITION]
  return {
    ...toTable(withScriptCalls(plugin.host.operations ? withShellStyle(translated, adapter) : translated, adapter)),
    ...(definition && { [DEFINITION]: definitionHook(definition, adapter) }),
  }
}

/** For a plugin that was written for this host: the host's names stay, and its other tools are shown as `bash` and the like. */
export function nativeToolHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const { plugin, names } = adapter
  const own = { before: hooks[BEFORE], after: hooks[AFTER] }
  const underHostName = (hook: CallHook | undefined): CallHook | undefined =>
    hook && ((input, output) => hook({ ...input, tool: names.hostCall(input.tool, {}).name }, output))
  const keyed = withOpenCodeArguments({ before: underHostName(own.before), after: underHostName(own.after) }, adapter)
  const pickHook = (phase: keyof CallHooks): CallHook | undefined =>
    own[phase] &&
    (async (input, output) => {
      if (!(EQUIVALENT in input)) return own[phase]?.(input, output)
      // On MiMo, `task` would mean the tracker.
      return names.tools.show(input.tool) === input.tool ? keyed[phase]?.(input, output) : undefined
    })
  const shown = { before: pickHook("before"), after: pickHook("after") }
  return toTable(withScriptCalls(withEquivalents(shown, plugin, names.isBuiltin), adapter))
}

function withOpenCodeArguments(hooks: CallHooks, adapter: AdapterContext): CallHooks {
  const { directory, worktree } = adapter.input
  const place = { directory, worktree, quirks: adapter.plugin.host.quirks, isBuiltin: adapter.names.isBuiltin }
  return withHostKeys(withRealPaths(hooks, place), adapter)
}

function toTable({ before, after }: CallHooks): HookTable {
  return { ...(before && { [BEFORE]: before }), ...(after && { [AFTER]: after }) } as HookTable
}

function beforeHook(hook: CallHook, adapter: AdapterContext): CallHook {
  const { host, report } = adapter.plugin
  return async (input, output) => {
    const args = output.args as Fields
    const call = toCall(adapter, input, args)
    const isShell = (call?.name ?? input.tool) === CLASSIC_TOOLS.shell
    const description = isShell && host.capabilities.bashDescriptionRequired && args?.description
    // OpenCode's shell tool has no description, so a plugin that rebuilds the arguments leaves out the one MiMo requires.
    const keepDescription = (edited: Fields): void => {
      if (description) edited.description ??= description
    }
    if (!call) {
      await hook(input, output)
      if (!isRecord(args) || !isRecord(output.args)) return
      keepDescription(output.args)
      if (!host.quirks.takesAssignedArguments) output.args = overwrite(args, output.args)
      return
    }

    const tracked = call.name === CLASSIC_TOOLS.todoWrite
    if (tracked) await settleTodos(call, input, adapter)
    const todos = tracked && JSON.stringify(call.shown.todos)
    const shown = { ...output, args: call.shown }
    try {
      await hook({ ...input, tool: call.name }, shown)
    } finally {
      if (tracked && JSON.stringify(shown.args?.todos) !== todos) {
        report.problem("todos-not-editable", "its change to a to-do list was dropped: the tracker takes single steps")
      }
      // In place, because the host ignores an assignment when it runs a subagent for a command.
      const stored = call.back(shown.args)
      if (isRecord(stored)) keepDescription(stored)
      overwrite(output, { ...shown, args: isRecord(stored) ? overwrite(args, stored) : args })
    }
  }
}

function afterHook(hook: CallHook, adapter: AdapterContext): CallHook {
  return async (input, output) => {
    // On OpenCode a dismissed question fails, and so reaches no hook. Kilo makes a result of it.
    if (input.tool === "question" && fields(output?.metadata).dismissed === true) return undefined
    const call = toCall(adapter, input, input.args, output?.output)
    if (!call && !adapter.shapes.showsResult(input.tool)) return hook(input, output)
    if (!call) {
      const { shown, back } = adapter.shapes.result(input.tool, fields(input.args))(output)
      try {
        return await hook(input, shown as Fields)
      } finally {
        back(shown)
      }
    }
    if (call.name === CLASSIC_TOOLS.todoWrite) await settleTodos(call, input, adapter)
    const result = adapter.shapes.result(call.name, call.shown)(output)
    try {
      return await hook({ ...input, tool: call.name, args: call.shown }, result.shown as Fields)
    } finally {
      result.back(result.shown)
      call.back(call.shown)
    }
  }
}

/** Works the list out now and makes it a plain value, because some guards refuse a call with a getter. */
async function settleTodos({ shown }: Call, { sessionID }: CallInput, { todoLists }: AdapterContext): Promise<void> {
  await todoLists.read(sessionID)
  Object.defineProperty(shown, "todos", { value: shown.todos, writable: true })
}

function toCall(
  { names, todoLists }: AdapterContext,
  input: CallInput,
  args: unknown,
  result?: unknown,
): Call | undefined {
  const todos: TodoSource = (operation) => () => todosAfter(todoLists.known(input.sessionID), [{ operation, result }])
  return names.call(input.tool, args, todos)
}

function definitionHook(hook: Hook, adapter: AdapterContext): Hook {
  const { host, report } = adapter.plugin
  return async (input, output) => {
    const hostName = String(input.toolID)
    const toolID = adapter.names.tools.show(hostName)
    const { description, parameters, jsonSchema } = output
    await hook(toolID === hostName ? input : { ...input, toolID }, output)

    const isOperation = toolID !== hostName && takesOperations(host, toolID)
    if (isOperation && toolID === CLASSIC_TOOLS.todoWrite) {
      // Text written for OpenCode's list cannot take the place of the text that explains the tracker's actions.
      const [own, given] = [String(description), String(output.description)]
      if (!given.includes(own)) output.description = `${given}\n\n${own}`
    }
    if (!isZod(parameters) || (output.parameters === parameters && output.jsonSchema === jsonSchema)) return

    const wanted = output.jsonSchema === jsonSchema ? output.parameters : output.jsonSchema
    const { toPortableSchema } = await import("../workarounds/tool-schema.ts")
    const keys = adapter.names.pluginTools.has(hostName) ? undefined : host.toolArguments?.[toolID]
    const schema = isOperation ? undefined : toPortableSchema(wanted, keys)
    output.parameters = schema ?? parameters
    if (!schema) report.problem(`parameters-kept:${toolID}`, `its change to the parameters of ${toolID} was dropped`)
  }
}

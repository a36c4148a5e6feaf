// Host: MiMo Code 0.1.15 (`tools.todoWrite` is `task`)
// Behaviour: A plugin's tool named `task` replaces the to-do tracker, which has that name here, so the model can keep no
// list. On OpenCode it replaces the subagent tool, and `todowrite` stays.
// To see it without OCP: give a plugin a tool named `task`. The request to the model has no tool for to-dos.

import type { ToolDefinition } from "@opencode-ai/plugin"
import type { Todo } from "@opencode-ai/sdk/v2"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { PRIORITY } from "../../../tools/todo-statuses.ts"
import { formatTodos, TODO_DESCRIPTION, TODO_LIST } from "../../../tools/todo-tool.ts"
import { type Fields, list } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { parseChildID } from "../subagents/ids.ts"

type Tools = Record<string, ToolDefinition>

const NAME = CLASSIC_TOOLS.todoWrite

interface Lists {
  /** The plugin among whose tools `todowrite` is. */
  servedBy?: AdapterContext
  /** By session. The host's own copy has no priorities. */
  written: Map<string, Todo[]>
}

function getLists({ common }: AdapterContext): Lists {
  return common("classic.todos.1", (): Lists => ({ written: new Recent(512) }))
}

/** A plugin's tools, with OpenCode's `todowrite` if they displace the tracker and no plugin has brought its own. */
export function withTodoTool(tools: Tools, adapter: AdapterContext): Tools {
  const tracker = adapter.plugin.host.tools?.todoWrite
  if (!tracker || !Object.hasOwn(tools, tracker) || Object.hasOwn(tools, NAME)) return tools
  const lists = getLists(adapter)
  if (adapter.names.pluginTools.has(NAME) && lists.servedBy !== adapter) return tools
  lists.servedBy = adapter
  return { ...tools, [NAME]: createTool(lists, adapter) }
}

/** The list that this tool last wrote in a session, in this process or an earlier one. */
export function readWrittenTodos(sessionID: string, adapter: AdapterContext): Todo[] | undefined {
  const { servedBy, written } = getLists(adapter)
  if (!servedBy) return undefined
  const stored = written.has(sessionID) ? undefined : adapter.sessions?.readLastArguments(sessionID, NAME)
  return stored ? toTodos(stored.todos) : written.get(sessionID)
}

function createTool({ written }: Lists, { services }: AdapterContext): ToolDefinition {
  return {
    description: TODO_DESCRIPTION,
    args: { todos: TODO_LIST as never },
    async execute(args, { sessionID, ask }) {
      const todos = toTodos(args.todos)
      await ask({ permission: NAME, patterns: ["*"], always: ["*"], metadata: {} })
      written.set(sessionID, todos)
      // The host still has OpenCode's store for lists, which sends `todo.updated`, but it knows no child session.
      await (parseChildID(sessionID)
        ? services.call("Bus", (bus) => bus.publish({ type: "todo.updated" }, { sessionID, todos }))
        : services.call("SessionTodo", (store) => store.update({ sessionID, todos })))
      return { ...formatTodos(todos), metadata: { todos } }
    },
  }
}

/** No host checks the arguments of a plugin's tool. */
function toTodos(given: unknown): Todo[] {
  const isTodo = ({ content, status }: Fields): boolean => typeof content === "string" && typeof status === "string"
  if (!Array.isArray(given) || !list(given).every(isTodo)) {
    throw new Error("todos must be a list of items, each with a content, a status and a priority.")
  }
  return list(given).map(({ content, status, priority = PRIORITY }) => ({ content, status, priority }) as Todo)
}

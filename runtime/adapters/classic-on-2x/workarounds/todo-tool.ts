// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The model has `todowrite` only with `experimental.todo`, and then without priorities. OpenCode 1.x always
// offers it, and plugins that keep a model working until its list is done count on that.
// To see it without OCP: start the host with no config. The request to the model has no tool for to-dos.

import { toClassicTodos } from "../../../convert/todos.ts"
import type { AgentRequest, Tool } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { formatTodos, TODO_DESCRIPTION, TODO_LIST } from "../../../tools/todo-tool.ts"
import { fields, list } from "../../../util/plain.ts"
import { readConfigFiles } from "../config/read.ts"
import type { AdapterContext } from "../context.ts"
import { withoutValidation } from "../hooks/tool-schema.ts"

const NAME = CLASSIC_TOOLS.todoWrite
/** How the host opens the prompt of a subagent that its own tool has started. */
const SUBAGENT_PROMPT = "You are a subagent spawned by another session."

/** For `adapter.once`. The TUI draws the list from the calls, and the host applies the user's rules for the tool. */
export async function offerTodoTool(adapter: AdapterContext): Promise<void> {
  const { context, plugin, directory, toolNames } = adapter
  const setting = fields(readConfigFiles(plugin.host, directory).experimental).todo
  if (setting === false) return
  const tool = createTool(adapter)
  await adapter.transform("to-do tool", context.tool, (editor) => {
    const existing = editor.get(NAME)
    if (!toolNames.isBuiltin(NAME) || (existing && setting !== true)) return
    editor.add({ ...tool, description: existing?.description ?? tool.description })
  })
  if (setting !== true) await context.session.hook("context", (request) => withholdFromSubagent(adapter, request))
}

function createTool({ context }: AdapterContext): Tool {
  return {
    name: NAME,
    description: TODO_DESCRIPTION,
    input: withoutValidation({ type: "object", properties: { todos: TODO_LIST }, required: ["todos"] }),
    options: { codemode: false },
    async execute(input, { sessionID, agent, messageID, id }) {
      const { todos: given } = fields(input)
      if (
        !Array.isArray(given) ||
        list(given).some(({ content, status }) => typeof content !== "string" || typeof status !== "string")
      ) {
        throw new Error("todos must be a list of items, each with a content, a status and a priority.")
      }
      const source = { type: "tool", messageID, id } as const
      await context.permission.assert({ sessionID, agent, action: NAME, resources: ["*"], save: ["*"], source })
      const todos = toClassicTodos({ todos: given })
      return { content: formatTodos(todos).output, metadata: { todos } }
    },
  }
}

/** On OpenCode 1.x, a subagent that `task` has started keeps no list unless its agent has a rule for the tool. */
async function withholdFromSubagent({ context, toolNames }: AdapterContext, request: AgentRequest): Promise<void> {
  if (!request.tools[NAME] || !toolNames.isBuiltin(NAME)) return
  const prompt = request.messages.find(({ role }) => role === "user")?.content ?? []
  if (!prompt.some((part) => part.type === "text" && part.text.startsWith(SUBAGENT_PROMPT))) return
  const agent = (await context.agent.list()).data.find(({ id }) => id === request.agent)
  if (!agent?.permissions.some(({ action }) => action === NAME)) delete request.tools[NAME]
}

import type { Todo } from "@opencode-ai/sdk/v2"
import { toClassicTodos } from "../../../convert/todos.ts"
import type { StoredMessage } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext, Peer } from "../context.ts"
import { findTopics, TOPICS } from "../shapes/source.ts"

/** Gives the model `todowrite` if the plugin's code, or an agent or command that it adds, counts on it. */
export async function serveTodos(adapter: AdapterContext & Peer): Promise<void> {
  const { agent, command } = adapter.configChanges ?? {}
  const prompts = [agent, command].flatMap((section) => Object.values(fields(section)).map(fields))
  const isPrompted = prompts.some(({ prompt, template }) => TOPICS.todos.test(String(prompt ?? template)))
  if (isPrompted || (await adapter.once(findTopics)).has("todos")) await offerTodos(adapter)
}

export async function offerTodos(adapter: AdapterContext): Promise<void> {
  await adapter.once((await import("../workarounds/todo-tool.ts")).offerTodoTool)
}

/** The list that was written last. The metadata has it as the hooks left it, and the arguments as the model gave it. */
export function findTodos(stored: StoredMessage[]): Todo[] {
  const states = stored
    .flatMap((item) => (item.type === "assistant" ? item.content : []))
    .flatMap((call) => (call.type === "tool" && call.name === CLASSIC_TOOLS.todoWrite ? [call.state] : []))
  const last = states.findLast((state) => state.status === "completed")
  return last ? toClassicTodos(last.metadata?.todos ? last.metadata : last.input) : []
}

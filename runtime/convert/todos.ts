import type { Todo } from "@opencode-ai/sdk/v2"
import { PRIORITY } from "../tools/todo-statuses.ts"
import { type Fields, list } from "../util/plain.ts"

/** The list that a `todowrite` call set. The host's items have no id or priority. */
export function toClassicTodos(input: Fields): Todo[] {
  return list(input.todos).map((todo, index) => ({
    id: String(index + 1),
    priority: PRIORITY,
    ...(todo as Omit<Todo, "priority">),
  }))
}

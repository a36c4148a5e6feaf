import type { Todo } from "@opencode-ai/sdk/v2"
import { PRIORITY } from "../tools/todo-statuses.ts"
import { type Fields, list } from "../util/plain.ts"

/** The list that a `todowrite` call set, from its arguments or metadata. The host's own tool drops the priorities. */
export function toClassicTodos(holder: Fields): Todo[] {
  return list(holder.todos).map(({ content, status, priority = PRIORITY }) => ({ content, status, priority }) as Todo)
}

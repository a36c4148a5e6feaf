// For MiMo: the list in a provider's `todowrite` call.

import { isRecord } from "../../../util/plain.ts"
import { align, toArgs } from "../arguments/align.ts"
import { toShape } from "../arguments/shape.ts"
import { TODO_TOOLS } from "./tools.ts"

/** An entry of OpenCode's list, which is a snapshot without ids. */
export interface Todo {
  content: string
  status?: unknown
  priority?: unknown
}

/** The snapshot in a `todowrite` call's arguments, if they hold one. */
export function readTodos(input: unknown): Todo[] | undefined {
  const todos = toArgs(align(input, toShape(TODO_TOOLS.todoWrite.inputSchema)))?.todos
  return Array.isArray(todos) && todos.every((todo) => isRecord(todo) && typeof todo.content === "string")
    ? todos
    : undefined
}

export function isFinished(status: unknown): boolean {
  return status === "completed" || status === "cancelled"
}

// OpenCode 1.x's `todowrite`, for a host that lacks it.

import type { Todo } from "@opencode-ai/sdk/v2"

export const TODO_DESCRIPTION = `Replaces this session's to-do list, which the user can see. Use it to plan work of three or \
more steps, and when the user gives you several things to do. Send the whole list each time. Keep one item in_progress, \
mark an item completed as soon as it is done, and mark one cancelled when it is no longer needed.`

export const TODO_LIST = {
  type: "array",
  description: "The whole list, in order",
  items: {
    type: "object",
    properties: {
      content: { type: "string", description: "What is to be done" },
      status: { type: "string", description: "pending, in_progress, completed or cancelled" },
      priority: { type: "string", description: "high, medium or low" },
    },
    required: ["content", "status", "priority"],
  },
}

export function formatTodos(todos: Todo[]): { title: string; output: string } {
  const open = todos.filter(({ status }) => status !== "completed")
  return { title: `${open.length} todos`, output: JSON.stringify(todos, null, 2) }
}

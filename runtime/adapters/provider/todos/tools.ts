// OpenCode's to-do tools, which a provider is shown in place of MiMo's tracker.

import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { TODO_LIST } from "../../../tools/todo-tool.ts"
import type { Tool } from "../types.ts"

const todoWrite: Tool = {
  type: "function",
  name: CLASSIC_TOOLS.todoWrite,
  description: [
    "Replaces the session's to-do list. Use it to plan work of several steps and to show progress.",
    "Send the whole list each time, and keep an item's text as it was when only its status changes.",
    "Have one item in progress at a time, and mark each completed as soon as it is.",
    "Where instructions tell you to create, start or finish tasks in a tracker, use this tool.",
  ].join("\n"),
  inputSchema: { type: "object", properties: { todos: TODO_LIST }, required: ["todos"] },
}

const todoRead: Tool = {
  type: "function",
  name: CLASSIC_TOOLS.todoRead,
  description: "Returns the session's to-do list.",
  inputSchema: { type: "object", properties: {} },
}

export const TODO_TOOLS = { todoWrite, todoRead }

// The equivalents that several hosts share. Each takes the host's keys.

import type { Equivalent } from "./types.ts"

export const reads = (filePath: string): Equivalent => ({ tool: "read", keys: { filePath } })

export const writes = (filePath: string): Equivalent => ({
  tool: "write",
  keys: { filePath },
  defaults: { content: "" },
})

export const edits = (filePath: string, newString?: string): Equivalent => ({
  tool: "edit",
  keys: { filePath, ...(newString && { newString }) },
  defaults: { oldString: "", newString: "" },
})

export const fetches = (url: string): Equivalent => ({
  tool: "webfetch",
  keys: { url },
  defaults: { format: "html" },
  form: "address",
})

/** The command that a model on OpenCode would use instead, with the value of `key` as its last word. */
export const runs = (command: string, key: string): Equivalent => ({
  tool: "bash",
  keys: { command: key },
  form: { command },
})

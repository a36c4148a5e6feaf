import type { ArgumentKind } from "./types.ts"

const TOOLS = {
  read: { filePath: "file" },
  write: { filePath: "file" },
  edit: { filePath: "file" },
  apply_patch: { patchText: "patch" },
  glob: { path: "path" },
  grep: { path: "path" },
  lsp: { filePath: "path" },
  bash: { command: "command", workdir: "path" },
  task: { command: "command" },
  webfetch: { url: "url" },
  read_mcp_resource: { uri: "url" },
  list_mcp_resources: {},
  list_mcp_resource_templates: {},
  websearch: {},
  skill: {},
  todowrite: {},
  question: {},
  plan_exit: {},
  invalid: {},
  execute: {},
} as const

export type BuiltinTool = keyof typeof TOOLS

/** OpenCode 1.x's built-in tools, each with the arguments that say what it opens or runs. */
export const OPENCODE_TOOLS: Record<string, Record<string, ArgumentKind>> = TOOLS

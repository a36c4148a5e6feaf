export type { Tool as Info, ToolContext, ToolEditor, ToolResult as Result } from "../../../opencode2/context.ts"
export { CallID } from "../lib/schemas.ts"
export { ToolError as Error } from "../lib/tool-error.ts"

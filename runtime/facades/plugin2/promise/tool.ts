export { CallID } from "../lib/schemas.ts"
export { ToolError as Error } from "../lib/tool-error.ts"

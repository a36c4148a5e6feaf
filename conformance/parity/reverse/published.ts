// The published types that the inventory is generated from.

export type { V2Event } from "@opencode/client"
export type { Context } from "@opencode/plugin/promise/plugin"
export type { ToolContext } from "@opencode/plugin/promise/tool"
export type { HooksByDomain } from "../../../runtime/opencode2/context.ts"

// The published types that the inventory is generated from.

export type { Hooks, PluginInput, ToolContext } from "@opencode-ai/plugin"
export type { Event } from "@opencode-ai/sdk"
export type { Event as EventV2 } from "@opencode-ai/sdk/v2"

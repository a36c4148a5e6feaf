import type { Rpc } from "@opencode/plugin"

/** What a classic plugin has the TUI do. `command` is the id of one of the TUI's own. */
export type TuiAction = { append: string } | { command: string } | { sessionID: string }

/** Works as the channel for notices does, except that only one TUI gets an action, and only while it is fresh. */
export const ACTIONS = {
  id: "ocp-actions-1",
  methods: { take: { input: { type: "object" }, output: { type: "array" } } },
  events: { waiting: { schema: { type: "object" } } },
} as const satisfies Rpc.PortableDefinition

export interface ActionRequest {
  /** Names one running TUI. */
  reader: string
  /** When it started, or the user last pressed a key in it. */
  usedAt: number
}

import type { Rpc } from "@opencode/plugin"

/** The title of OCP's own warnings. */
export const OWN_TITLE = "OCP"

export interface Toast {
  title?: string
  message: string
  variant?: "info" | "success" | "warning" | "error"
  duration?: number
}

/**
 * The TUI of OpenCode 2.x is another process. A plugin's side announces `waiting`, and the TUI's side calls `take` for
 * the toasts that it has not seen, as it also does when it starts.
 */
export const NOTICES = {
  id: "ocp-notices-1",
  methods: { take: { input: { type: "object" }, output: { type: "array" } } },
  events: { waiting: { schema: { type: "object" } } },
} as const satisfies Rpc.PortableDefinition

export interface TakeRequest {
  /** Names one running TUI. */
  reader: string
  /** Takes nothing, and only shows that the TUI is there. */
  none?: boolean
}

// Host: MiMo Code 0.1.15 (quirk `endsTerminalsTwice`)
// Behaviour: Every terminal ends with both `pty.exited` and `pty.deleted`. OpenCode sends the one that says how it ended.
// To see it without OCP: log events, and remove a terminal that runs `cat`. `pty.exited` follows, with the status 0.

import type { Event } from "@opencode-ai/sdk/v2"

/** A filter for one listener's events. */
export function createTerminalFilter(): (event: Event) => boolean {
  const ended = new Set<string>()
  return ({ type, properties }) => {
    if (type !== "pty.exited" && type !== "pty.deleted") return true
    return !ended.delete(properties.id) && Boolean(ended.add(properties.id))
  }
}

// Host: MiMo Code 0.1.15 (quirk `announcesCompactionEarly`)
// Behaviour: `session.compacted` is sent before a compaction as well as after it, and not at all when a full context is
// rebuilt from a checkpoint instead.
// To see it without OCP: count that event in the `event` hook, and call `client.session.summarize`. It comes twice.

import type { Event } from "@opencode-ai/sdk/v2"
import { fields } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import { createEvent } from "../../context.ts"

/** A filter for one listener's events. It passes one `session.compacted` for each summary that has been written. */
export function createCompactionFilter(): (event: Event) => boolean {
  /** The newest summary message of each session. */
  const summaries = new Recent<string, { id: string; isAnnounced: boolean }>(10_000)
  return ({ type, properties }) => {
    if (type === "session.deleted") summaries.delete(properties.info.id)
    if (type === "message.updated" && properties.info.summary === true) {
      const { sessionID, id } = properties.info
      if (summaries.get(sessionID)?.id !== id) summaries.set(sessionID, { id, isAnnounced: false })
    }
    if (type !== "session.compacted") return true
    const summary = summaries.get(properties.sessionID)
    if (!summary || summary.isAnnounced) return false
    summary.isAnnounced = true
    return true
  }
}

/** For one listener: gives the event, and after the mark of a new checkpoint the `session.compacted` that it amounts to. */
export function createRebuildAnnouncer(): (event: Event) => Event[] {
  /** By session. The copies that a fork makes come while it is idle. */
  const busy = new Recent<string, true>(1024)
  return (event) => {
    const { sessionID, status, part } = fields(event.properties)
    if (event.type === "session.status" && fields(status).type === "idle") busy.delete(String(sessionID))
    else if (event.type === "session.status") busy.set(String(sessionID), true)
    const isRebuilt = fields(part).type === "checkpoint" && busy.has(String(sessionID))
    return isRebuilt ? [event, createEvent("session.compacted", { sessionID })] : [event]
  }
}

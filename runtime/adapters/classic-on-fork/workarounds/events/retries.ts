// Host: MiMo Code 0.1.15 (quirk `hidesRetries`)
// Behaviour: While a refused request is tried again, the session's status stays `busy`. Only an event of MiMo's own tells
// of it. A last failure sets the status `notice`, which OpenCode lacks.
// To see it without OCP: have the model answer 429, and log `session.status`. None of the first is `retry`.

import type { Event } from "@opencode-ai/sdk/v2"
import { fields } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import { createEvent } from "../../context.ts"

export const RETRY_EVENT = "session.retry.attempt"

/** For one listener: gives the events to send in place of one, with a `retry` status for each attempt. */
export function createRetryTranslator(): (event: Event) => Event[] {
  /** By session. The host starts to count again whenever its outer loop takes over from the inner one. */
  const attempts = new Recent<string, number>(1024)
  return (event) => {
    const properties = fields(event.properties)
    const sessionID = String(properties.sessionID)
    const type: string = event.type
    const busy = (): Event[] =>
      attempts.has(sessionID) ? [createEvent("session.status", { sessionID, status: { type: "busy" } })] : []

    if (type === RETRY_EVENT) {
      const [before, attempt] = [busy(), (attempts.get(sessionID) ?? 0) + 1]
      attempts.set(sessionID, attempt)
      const next = Date.now() + Number(properties.nextDelayMs)
      const status = { type: "retry", attempt, message: properties.reason, next }
      return [...before, createEvent("session.status", { sessionID, status }), event]
    }
    if (type === "session.status") {
      const status = fields(properties.status)
      if (status.type === "idle") attempts.delete(sessionID)
      // The outer loop sets a status with the host's own count, just before the event.
      return status.type === "notice" || status.type === "retry" ? [] : [event]
    }
    if (fields(properties.part).type !== "step-start") return [event]
    const resumed = busy()
    attempts.delete(sessionID)
    return [...resumed, event]
  }
}

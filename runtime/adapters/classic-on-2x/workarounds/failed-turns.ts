// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: One event ends a failed turn, where a classic host sends an error and, a moment later, the idle session.
// Plugins that announce a finished turn have the habit of relying on that moment to learn that it failed.
// To see it without OCP: subscribe to events, and have the model fail. Only `session.execution.failed` ends the turn.

import { setTimeout as delay } from "node:timers/promises"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import { fields } from "../../../util/plain.ts"

/** The longest that anything waits for a handler. */
const HANDLER_TIMEOUT_MS = 2_000
/** About what a classic host takes from an error to the idle session. */
const AFTER_ERROR_MS = 250

/** From a session's error on, delivers its events one at a time. `waiting` has the last of each session. */
export function paceFailedTurns(deliverNow: (event: ClassicEvent) => Promise<unknown>) {
  const waiting = new Map<unknown, Promise<unknown>>()
  function deliver(event: ClassicEvent): void {
    const { sessionID } = fields(event.properties)
    const isError = event.type === "session.error"
    if (!isError && !waiting.has(sessionID)) return void deliverNow(event)
    const done: Promise<unknown> = Promise.resolve(waiting.get(sessionID))
      .then(() => waitBriefly(deliverNow(event)))
      .then(() => (isError ? delay(AFTER_ERROR_MS) : undefined))
      .then(() => waiting.get(sessionID) === done && waiting.delete(sessionID))
    waiting.set(sessionID, done)
  }
  return { deliver, waiting }
}

export function waitBriefly(work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, delay(HANDLER_TIMEOUT_MS, undefined, { ref: false })])
}

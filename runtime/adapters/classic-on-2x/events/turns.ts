import { type ClassicEvent, endTurn, type Handlers } from "../../../convert/events/to-classic.ts"
import type { Failure } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { getNotes } from "../shapes/notes.ts"

const ABORTED = { type: "aborted", message: "Aborted" }

/** The events that end a session's work. `sawStep` has to be told of each step that ends. */
export function createTurnHandlers(adapter: AdapterContext) {
  const since = Date.now()
  const lastSteps = new Recent<string, { id: string; hasFailed: boolean }>(1_000)
  const used = new WeakSet<object>()

  /** A note is for the first turn that ends after it was made. Other plugins have yet to read it, so it stays. */
  function take<Note extends { at: number }>(note: Note | undefined, now: number): Note | undefined {
    if (!note || note.at < since || note.at > now || used.has(note)) return undefined
    used.add(note)
    return note
  }

  function end(sessionID: string, at: number, failure?: Failure): ClassicEvent[] {
    const step = lastSteps.get(sessionID)
    lastSteps.delete(sessionID)
    const events = endTurn(sessionID, failure)
    // A classic host has the last word on a turn that failed outside a step, such as for want of its model.
    if (failure && failure !== ABORTED && !step?.hasFailed) events.push(...events.slice(0, 1))
    const command = take(getNotes(adapter, sessionID).command, at)
    if (!command || !step) return events
    const properties = { name: command.name, sessionID, arguments: command.arguments, messageID: step.id }
    return [...events, { type: "command.executed", properties }]
  }

  const handlers: Handlers = {
    "session.execution.succeeded": ({ sessionID }, at) => end(sessionID, at),
    "session.execution.failed": ({ sessionID, error }, at) => end(sessionID, at, error),
    "session.execution.interrupted": ({ sessionID }, at) =>
      end(sessionID, at, take(getNotes(adapter, sessionID).stop, at) ? undefined : ABORTED),
  }
  return {
    handlers,
    sawStep: (sessionID: string, id: string, hasFailed: boolean): void =>
      void lastSteps.set(sessionID, { id, hasFailed }),
  }
}

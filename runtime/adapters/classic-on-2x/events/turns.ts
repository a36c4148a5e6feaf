import { ABORTED } from "../../../convert/errors.ts"
import type { createMessageHandlers, TurnEnd } from "../../../convert/events/steps.ts"
import { type ClassicEvent, endTurn, type Handlers } from "../../../convert/events/to-classic.ts"
import type { Failure } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import { getNotes } from "../shapes/notes.ts"

/** The events that end a session's work. */
export function createTurnHandlers(
  adapter: AdapterContext,
  finishTurn: ReturnType<typeof createMessageHandlers>["finishTurn"],
): Handlers {
  const since = Date.now()
  const used = new WeakSet<object>()

  /** A note is for the first turn that ends after it was made. Other plugins have yet to read it, so it stays. */
  function take<Note extends { at: number }>(note: Note | undefined, now: number): Note | undefined {
    if (!note || note.at < since || note.at > now || used.has(note)) return undefined
    used.add(note)
    return note
  }

  function end(sessionID: string, at: number, { events: before, last }: TurnEnd, failure?: Failure): ClassicEvent[] {
    const events = endTurn(sessionID, failure)
    // A classic host has the last word on a turn that failed outside a step, such as for want of its model.
    if (failure && failure !== ABORTED && !last?.info.error) events.push(...events.slice(0, 1))
    const command = take(getNotes(adapter, sessionID).command, at)
    if (command && last) {
      const properties = { name: command.name, sessionID, arguments: command.arguments, messageID: last.info.id }
      events.push({ type: "command.executed", properties })
    }
    return [...before, ...events]
  }

  return {
    "session.execution.succeeded": async ({ sessionID }, at) => end(sessionID, at, await finishTurn(sessionID)),
    "session.execution.failed": async ({ sessionID, error }, at) =>
      end(sessionID, at, await finishTurn(sessionID), error),
    async "session.execution.interrupted"({ sessionID }, at, id) {
      const isStopped = take(getNotes(adapter, sessionID).stop, at)
      const turn = await finishTurn(sessionID, isStopped ? undefined : { id, at })
      return end(sessionID, at, turn, isStopped || turn.last?.isRefused ? undefined : ABORTED)
    },
  }
}

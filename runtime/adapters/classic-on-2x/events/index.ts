import { setTimeout as delay } from "node:timers/promises"
import { getMessage } from "../../../../profiles/error.ts"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { createTranslator, type Translator } from "./translator.ts"

/** The longest that anything waits for a handler. */
const PATIENCE = 2_000
/** About what a classic host takes from an error to the idle session. */
const AFTER_ERROR = 250

export async function serveEvents(adapter: AdapterContext): Promise<void> {
  const translator = createTranslator(adapter)
  const running = new Set<Promise<unknown>>()

  const failing = new Map<unknown, Promise<unknown>>()

  // As on a classic host, no handler holds up the next event, and one that throws stops nothing.
  function deliver(event: ClassicEvent): Promise<unknown> {
    const handled: Promise<unknown> = adapter
      .fire("event", { event })
      .catch((error: unknown) =>
        adapter.plugin.report.note("event-failed", `its event hook threw: ${getMessage(error)}`),
      )
      .then(() => running.delete(handled))
    running.add(handled)
    return handled
  }

  function inTurn(event: ClassicEvent): void {
    const { sessionID } = fields(event.properties)
    const done: Promise<unknown> = Promise.resolve(failing.get(sessionID))
      .then(() => briefly(deliver(event)))
      .then(() => (event.type === "session.error" ? delay(AFTER_ERROR) : undefined))
      .then(() => failing.get(sessionID) === done && failing.delete(sessionID))
    failing.set(sessionID, done)
  }

  async function listen(): Promise<void> {
    for await (const event of classicEvents(adapter, adapter.signal, translator)) {
      // The events of a failed turn come all at once, and a plugin that handles them so takes it for a finished one.
      const failed = event.type === "session.error" || failing.has(fields(event.properties).sessionID)
      if (failed) inTurn(event)
      else deliver(event)
    }
  }
  listen().catch((error: unknown) => adapter.signal.aborted || adapter.fault("event hook", error))

  // A project's first session is created before its plugins load.
  await adapter.context.session.hook("prompt", async ({ sessionID }) => {
    for (const event of await translator.introduce(sessionID)) deliver(event)
  })
  adapter.onClose(() => {
    deliver({ type: "server.instance.disposed", properties: { directory: adapter.directory } })
    return briefly(Promise.all([...running, ...failing.values()]))
  })
}

function briefly(work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, delay(PATIENCE, undefined, { ref: false })])
}

/** This project's events, in classic shape. */
export async function* classicEvents(
  adapter: AdapterContext,
  signal: AbortSignal,
  translator: Translator = createTranslator(adapter),
): AsyncGenerator<ClassicEvent> {
  for await (const event of adapter.context.event.subscribe({ types: translator.types, signal })) {
    try {
      yield* await translator.translate(event)
    } catch (error) {
      adapter.plugin.report.note("event-dropped", `a ${event.type} event could not be translated: ${getMessage(error)}`)
    }
  }
}

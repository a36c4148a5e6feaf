import { setTimeout as delay } from "node:timers/promises"
import { messageOf } from "../../../profiles/error.ts"
import type { Bridge } from "../bridge.ts"
import { type ClassicEvent, createTranslator, type Translator } from "./translator.ts"

/** The longest that anything waits for a handler. */
const PATIENCE = 2_000

export async function serveEvents(bridge: Bridge): Promise<void> {
  const translator = createTranslator(bridge)
  const running = new Set<Promise<unknown>>()

  // As on a classic host, no handler holds up the next event, and one that throws stops nothing.
  function deliver(event: ClassicEvent): Promise<unknown> {
    const handled: Promise<unknown> = bridge
      .fire("event", { event })
      .catch((error: unknown) => bridge.guest.report.note("event-failed", `its event hook threw: ${messageOf(error)}`))
      .then(() => running.delete(handled))
    running.add(handled)
    return handled
  }

  async function listen(): Promise<void> {
    for await (const event of classicEvents(bridge, bridge.signal, translator)) {
      const handled = deliver(event)
      // The `session.idle` that follows at once would have a plugin take the failed turn for a finished one.
      if (event.type === "session.error") await briefly(handled)
    }
  }
  listen().catch((error: unknown) => bridge.signal.aborted || bridge.fault("event hook", error))

  // A project's first session is created before its plugins load.
  await bridge.context.session.hook("prompt", async ({ sessionID }) => {
    for (const event of await translator.introduce(sessionID)) deliver(event)
  })
  bridge.onClose(() => {
    deliver({ type: "server.instance.disposed", properties: { directory: bridge.directory } })
    return briefly(Promise.all(running))
  })
}

function briefly(work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, delay(PATIENCE, undefined, { ref: false })])
}

/** This project's events, in classic shape. */
export async function* classicEvents(
  bridge: Bridge,
  signal: AbortSignal,
  translator: Translator = createTranslator(bridge),
): AsyncGenerator<ClassicEvent> {
  for await (const event of bridge.context.event.subscribe({ types: translator.types, signal })) {
    try {
      yield* await translator.translate(event)
    } catch (error) {
      bridge.guest.report.note("event-dropped", `a ${event.type} event could not be translated: ${messageOf(error)}`)
    }
  }
}

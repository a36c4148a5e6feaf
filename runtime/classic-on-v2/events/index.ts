import { setTimeout as delay } from "node:timers/promises"
import { messageOf } from "../../../profiles/error.ts"
import type { Bridge } from "../bridge.ts"
import { type ClassicEvent, createTranslator, type Translator } from "./translator.ts"

/** How long an unloading host waits for the handlers of a turn's last events. */
const LAST_WORD = 2_000

export async function serveEvents(bridge: Bridge): Promise<void> {
  const translator = createTranslator(bridge)
  const running = new Set<Promise<unknown>>()

  // As on a classic host, no handler holds up the next event, and one that throws stops nothing.
  function deliver(event: ClassicEvent): void {
    const handled: Promise<unknown> = bridge
      .fire("event", { event })
      .catch((error: unknown) => bridge.guest.report.note("event-failed", `its event hook threw: ${messageOf(error)}`))
      .then(() => running.delete(handled))
    running.add(handled)
  }

  async function listen(): Promise<void> {
    for await (const event of classicEvents(bridge, bridge.signal, translator)) deliver(event)
  }
  listen().catch((error: unknown) => bridge.signal.aborted || bridge.fault("event hook", error))

  // A project's first session is created before its plugins load.
  await bridge.context.session.hook("prompt", async ({ sessionID }) => {
    for (const event of await translator.introduce(sessionID)) deliver(event)
  })
  bridge.onClose(() => {
    deliver({ type: "server.instance.disposed", properties: { directory: bridge.directory } })
    return Promise.race([Promise.all(running), delay(LAST_WORD, undefined, { ref: false })])
  })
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

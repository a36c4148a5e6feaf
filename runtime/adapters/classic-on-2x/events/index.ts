import { getMessage } from "../../../../profiles/error.ts"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import type { AdapterContext } from "../context.ts"
import { paceFailedTurns, waitBriefly } from "../workarounds/failed-turns.ts"
import { createTranslator, type Translator } from "./translator.ts"

export async function serveEvents(adapter: AdapterContext): Promise<void> {
  const translator = createTranslator(adapter)
  const running = new Set<Promise<unknown>>()
  const paced = paceFailedTurns(deliver)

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

  async function listen(): Promise<void> {
    for await (const event of streamClassicEvents(adapter, adapter.signal, translator)) paced.deliver(event)
  }
  listen().catch((error: unknown) => adapter.signal.aborted || adapter.fault("event hook", error))

  // A project's first session is created before its plugins load.
  await adapter.context.session.hook("prompt", async ({ sessionID }) => {
    for (const event of await translator.introduce(sessionID)) deliver(event)
  })
  adapter.onClose(() => {
    deliver({ type: "server.instance.disposed", properties: { directory: adapter.directory } })
    return waitBriefly(Promise.all([...running, ...paced.waiting.values()]))
  })
}

/** This project's events, in classic shape. */
export async function* streamClassicEvents(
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

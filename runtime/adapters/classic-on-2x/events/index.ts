import { Readable } from "node:stream"
import pLimit from "p-limit"
import { getMessage } from "../../../../profiles/error.ts"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import type { HostEvent } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import { paceFailedTurns, waitBriefly } from "../workarounds/failed-turns.ts"
import { hearAnnouncements, withID } from "./announce.ts"
import { noteRefusals } from "./refusals.ts"
import { createTranslator, type Translator } from "./translator.ts"
import { watchUnpublished } from "./unpublished.ts"

export async function serveEvents(adapter: AdapterContext): Promise<void> {
  const translator = createTranslator(adapter)
  const running = new Set<Promise<unknown>>()
  const paced = paceFailedTurns(deliver)

  // As on a classic host, no handler holds up the next event, and one that throws stops nothing.
  function deliver(event: ClassicEvent): Promise<unknown> {
    const handled: Promise<unknown> = adapter
      .fire("event", { event: withID(event) })
      .catch((error: unknown) =>
        adapter.plugin.report.note("event-failed", `its event hook threw: ${getMessage(error)}`),
      )
      .then(() => running.delete(handled))
    running.add(handled)
    return handled
  }

  followEvents(adapter, adapter.signal, translator, paced.deliver).catch(
    (error: unknown) => adapter.signal.aborted || adapter.fault("event hook", error),
  )

  await adapter.once(watchUnpublished).ready
  await noteRefusals(adapter)

  // A project's first session is created before its plugins load.
  await adapter.context.session.hook("prompt", async ({ sessionID }) => {
    await adapter.terminals?.learn(sessionID)
    for (const event of await translator.introduce(sessionID)) deliver(event)
  })
  adapter.onClose(() => {
    deliver({ type: "server.instance.disposed", properties: { directory: adapter.directory } })
    return waitBriefly(Promise.all([...running, ...paced.waiting.values()]))
  })
}

/** This project's events in classic shape, from now until `signal` is aborted. */
export function streamClassicEvents(adapter: AdapterContext, signal: AbortSignal): AsyncGenerator<ClassicEvent> {
  const stream = new Readable({ objectMode: true, read() {} })
  const done = new AbortController()
  const end = (): unknown => stream.push(null)
  const deliver = (event: ClassicEvent): unknown => stream.push(event)
  followEvents(adapter, AbortSignal.any([signal, done.signal]), createTranslator(adapter), deliver).then(end, end)
  return (async function* () {
    try {
      yield* stream
    } finally {
      done.abort()
    }
  })()
}

/** The hook would wait for this itself, and be overtaken by the next event. */
function learnTerminal({ terminals }: AdapterContext, event: ClassicEvent): Promise<void> | undefined {
  const sessionID = terminals?.findSession([{ event }])
  return sessionID ? terminals?.learn(sessionID, true) : undefined
}

/** Delivers the host's events and the announced ones, in the order in which they came. */
async function followEvents(
  adapter: AdapterContext,
  signal: AbortSignal,
  translator: Translator,
  deliver: (event: ClassicEvent) => unknown,
): Promise<void> {
  const inTurn = pLimit(1)
  const hear = (event: ClassicEvent): void => void inTurn(() => deliver(withID(event)))
  const stopHearing = hearAnnouncements(adapter, hear)
  const { happenings } = adapter.once(watchUnpublished)
  happenings.on("event", hear).on("removing", translator.remember)
  async function translate(event: HostEvent): Promise<void> {
    try {
      for (const each of await translator.translate(event)) {
        await learnTerminal(adapter, each)
        deliver(each)
      }
    } catch (error) {
      adapter.plugin.report.note("event-dropped", `a ${event.type} event could not be translated: ${getMessage(error)}`)
    }
  }
  try {
    for await (const event of adapter.context.event.subscribe({ types: translator.types, signal })) {
      await inTurn(translate, event as HostEvent)
    }
  } finally {
    stopHearing()
    happenings.off("event", hear).off("removing", translator.remember)
  }
}

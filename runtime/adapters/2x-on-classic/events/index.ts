import { Readable } from "node:stream"
import type { Hooks } from "@opencode-ai/plugin"
import type { Event as ClassicEvent } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { createEventTranslator, SERVED_EVENTS } from "../../../convert/events/to-2x.ts"
import type { Context, EventData, InSession } from "../../../opencode2/context.ts"
import { parseStream } from "../../../util/event-stream.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

/** A subscriber that has stopped reading loses the events past this many, so that it cannot fill the memory. */
const MAX_BACKLOG = 10_000

interface Subscriber {
  types?: Set<string>
  backlog: Readable
}

/** `event.subscribe`, and the session hook `experimental.idle`, which a classic host has only as an event. */
export interface Events {
  subscribe: Context["event"]["subscribe"]
  hooks(): Hooks
  close(): void
}

export function createEvents({ registry, names, report, host, input }: AdapterContext): Events {
  const subscribers = new Set<Subscriber>()
  const location = { directory: input.directory }
  const translate = createEventTranslator(names, emit)
  let source: "undecided" | "wanted" | "none" | "hook" = "undecided"
  const closed = new AbortController()
  const working = new Recent<string, true>(512)
  let count = 0

  function emit(type: keyof EventData, data: object): void {
    let event: object | undefined
    for (const { types, backlog } of subscribers) {
      if (types && !types.has(type)) continue
      event ??= {
        id: `evt_${Date.now().toString(16)}${(count++).toString(16)}`,
        type,
        created: Date.now(),
        location,
        data,
      }
      if (backlog.readableLength < MAX_BACKLOG) backlog.push(event)
      else report.problem("events-dropped", "it has stopped reading its events, so new ones are dropped")
    }
    const { sessionID } = data as InSession
    if (type === "session.step.started") working.set(sessionID, true)
    // A run that only compacted did no model work, and 2.x does not call the hook after one.
    else if (type.startsWith("session.execution.") && working.delete(sessionID) && type.endsWith(".succeeded")) {
      registry.run("session.experimental.idle", { sessionID, background: [] }).catch(fault)
    }
  }

  function fault(error: unknown): void {
    report.problem("events-failed", `its events are not all handled: ${getMessage(error)}`)
  }

  /** A plugin that first subscribes after `setup` has no `event` hook, so it is fed from the host's event stream. */
  async function follow(): Promise<void> {
    source = "wanted"
    const body = await host.route<ReadableStream<BufferSource>>("GET", "/event", { parseAs: "stream" })
    const write = (event: unknown): void => translate(event as ClassicEvent)
    await parseStream(body).pipeTo(new WritableStream({ write }), { signal: closed.signal })
  }

  function end(subscriber: Subscriber): void {
    if (subscribers.delete(subscriber)) subscriber.backlog.push(null)
  }

  const subscribe: Events["subscribe"] = ({ types, signal } = {}) => {
    const absent = types?.filter((type) => !SERVED_EVENTS.test(type)).join(", ")
    if (absent) report.problem(`events-unsupported:${absent}`, `it waits for ${absent}, which this host never sends`)
    if (source === "undecided") source = "wanted"
    if (source === "none") follow().catch((error) => closed.signal.aborted || fault(error))
    return {
      [Symbol.asyncIterator]() {
        const subscriber = { types: types && new Set(types), backlog: new Readable({ objectMode: true, read() {} }) }
        const events = subscriber.backlog[Symbol.asyncIterator]()
        const stop = (): void => {
          signal?.removeEventListener("abort", stop)
          end(subscriber)
        }
        subscribers.add(subscriber)
        signal?.addEventListener("abort", stop)
        if (signal?.aborted) stop()
        return {
          next: () => events.next(),
          async return() {
            stop()
            return { done: true, value: undefined }
          },
        }
      },
    }
  }

  return {
    subscribe,
    hooks() {
      source = source === "wanted" || registry.has("session.experimental.idle") ? "hook" : "none"
      return source === "hook" ? { event: async ({ event }) => translate(event as unknown as ClassicEvent) } : {}
    },
    close() {
      for (const subscriber of subscribers) end(subscriber)
      closed.abort()
    },
  }
}

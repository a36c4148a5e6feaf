// The events of the sessions that plugins drive through the routes under /api. OpenCode 1.x stores them, and 2.x keeps
// only the messages that result, so they are kept here while the host runs.

import { Readable } from "node:stream"
import type { ClassicEvent } from "../../../../convert/events/to-classic.ts"
import { createEarlyTranslator, type EarlyEvent } from "../../../../convert/second-engine/events.ts"
import type { HostEvent } from "../../../../opencode2/context.ts"
import { shared } from "../../../../process/shared-state.ts"
import { swallow } from "../../../../report/trace.ts"
import { type Fields, fields, getEntry, json } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import type { AdapterContext } from "../../context.ts"
import { announce } from "../../events/announce.ts"

interface Entry {
  id: string
  type: string
  durable: { aggregateID: string; seq: number; version: number }
  data: Fields
}

/** What all plugins know of one session. */
interface Log {
  entries: Entry[]
  readers: Set<(entry: Entry) => void>
  /** The life of the plugin that writes it. */
  keeper?: AbortSignal
}

const MOST_SESSIONS = 100
const MOST_ENTRIES = 2_000
const SECOND_VERSION = ["step.ended", "step.failed"]

/** Announces and keeps a session's events from now on, unless another plugin does. */
export function keepLog(adapter: AdapterContext, sessionID: string): void {
  const log = getLog(sessionID)
  if (!log.keeper || log.keeper.aborted) log.keeper = adapter.signal
  adapter.once(followHost)
}

/** The entries after the one with this number. */
export function readLog(sessionID: string, after = "-1"): Entry[] {
  return (
    getLogs()
      .get(sessionID)
      ?.entries.filter(({ durable }) => durable.seq > Number(after)) ?? []
  )
}

export function followLog(sessionID: string, after: string | undefined, signal: AbortSignal): AsyncIterable<Entry> {
  const stream = new Readable({ objectMode: true, read() {} })
  const send = (entry: Entry): unknown => stream.push(entry)
  for (const entry of readLog(sessionID, after)) send(entry)
  const readers = getLog(sessionID).readers.add(send)
  signal.addEventListener("abort", () => {
    readers.delete(send)
    stream.push(null)
  })
  return stream
}

/** For `adapter.once`. */
function followHost(adapter: AdapterContext): void {
  const { types, translate } = createEarlyTranslator(adapter.toolNames)
  async function follow(): Promise<void> {
    for await (const event of adapter.context.event.subscribe({ types, signal: adapter.signal })) {
      const log = getLogs().get(String(fields(event.data).sessionID))
      if (log?.keeper !== adapter.signal) continue
      for (const each of translate(event as HostEvent)) note(adapter, log, event as HostEvent, each)
    }
  }
  follow().catch(swallow("following the sessions of the second API"))
}

function note(adapter: AdapterContext, log: Log, event: HostEvent, [name, own]: EarlyEvent): void {
  const type = `session.next.${name}`
  const data = json({ timestamp: event.created, sessionID: fields(event.data).sessionID, ...own })
  // A hook of 1.x gets the time as the object that the host has made of it.
  const properties = { ...data, timestamp: { epochMilliseconds: event.created } }
  announce(adapter, { type, properties } as unknown as ClassicEvent)
  if (name.endsWith(".delta") || !("durable" in event) || !event.durable) return
  const durable = { ...event.durable, version: SECOND_VERSION.includes(name) ? 2 : 1 }
  const entry = { id: event.id, type, durable, data }
  if (log.entries.push(entry) > MOST_ENTRIES) log.entries.shift()
  for (const reader of log.readers) reader(entry)
}

function getLog(sessionID: string): Log {
  return getEntry(getLogs(), sessionID, () => ({ entries: [], readers: new Set<never>() }))
}

function getLogs(): Map<string, Log> {
  return shared("v2.session-logs.1", () => new Recent<string, Log>(MOST_SESSIONS))
}

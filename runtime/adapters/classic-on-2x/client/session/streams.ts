// The event streams of a classic server.

import { randomUUID } from "node:crypto"
import { Readable } from "node:stream"
import type { ClassicEvent } from "../../../../convert/events/to-classic.ts"
import { type Fields, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { streamClassicEvents } from "../../events/index.ts"
import { readProject } from "../../shapes/project.ts"
import type { Routes } from "../routes.ts"

type ServerEvent = { id?: string; type: string; properties: object }

const HEARTBEAT = 10_000

export const STREAMS: Routes = {
  "GET /event": (adapter, { signal }) =>
    openStream(adapter, signal, { own: (event) => event, heartbeat: true, project: (event) => event }),

  "GET /global/event": (adapter, { signal }) =>
    openStream(adapter, signal, {
      own: (payload) => ({ payload }),
      heartbeat: true,
      project: (payload) => ({ directory: adapter.directory, project: readProject(adapter).id, payload }),
    }),

  "GET /api/event": (adapter, { signal }) =>
    openStream(adapter, signal, {
      own: ({ id, type }) => ({ id, type, data: {} }),
      heartbeat: false,
      project: ({ id, type, properties }) => ({
        id,
        type,
        location: { directory: adapter.directory },
        data: withPlainTime(properties),
      }),
    }),
}

/** How one stream wraps the server's own events, and those of the project. */
interface Framing {
  own(event: ServerEvent): unknown
  heartbeat: boolean
  project(event: ClassicEvent): unknown
}

function openStream(adapter: AdapterContext, signal: AbortSignal, framing: Framing): AsyncIterable<unknown> {
  const stream = new Readable({ objectMode: true, read() {} })
  const say = (type: string): unknown =>
    stream.push(framing.own({ id: `evt_${randomUUID().replaceAll("-", "")}`, type, properties: {} }))
  const events = streamClassicEvents(adapter, signal)
  const heartbeat = framing.heartbeat ? setInterval(say, HEARTBEAT, "server.heartbeat").unref() : undefined
  say("server.connected")

  async function forward(): Promise<void> {
    for await (const event of events) stream.push(framing.project(event))
  }
  function end(): void {
    clearInterval(heartbeat)
    stream.push(null)
  }
  forward().then(end, end)
  return stream
}

function withPlainTime(properties: Fields): Fields {
  return { ...properties, timestamp: fields(properties.timestamp).epochMilliseconds }
}

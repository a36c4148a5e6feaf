// Host: Kilo 7.7.2 to 7.7.9 (quirk `hidesSecondEngine`)
// Behaviour: The events of sessions that are driven through `/api/session` do not reach the `event` hook.
// To see it without OCP: log events, and send `POST /api/session/{id}/agent`. None is `session.next.agent.switched`.

import type { Event } from "@opencode-ai/sdk/v2"
import { requestLike, type Send } from "../../../../plugin/client-transport.ts"
import { swallow } from "../../../../report/trace.ts"
import { parseStream } from "../../../../util/event-stream.ts"
import { type Fields, fields } from "../../../../util/plain.ts"
import { type AdapterContext, createEvent, type HookTable } from "../../context.ts"

type Listener = (event: Event) => Promise<unknown>

/** What the plugins of a project share. */
interface Engine {
  listeners: Set<Listener>
  closed: AbortController
  /** Settles when the stream is open. It is opened only once a plugin uses the engine. */
  following?: Promise<unknown>
}

function getEngine({ common }: AdapterContext): Engine {
  return common("classic.second-engine.1", (): Engine => ({ listeners: new Set(), closed: new AbortController() }))
}

/** Gives those events to a plugin's `event` hook until the project closes. */
export function secondEngineHooks({ event: hook }: HookTable, adapter: AdapterContext): HookTable {
  if (!hook) return {}
  const engine = getEngine(adapter)
  engine.listeners.add(async (event) => hook({ event }, {}))
  return { dispose: async () => engine.closed.abort() }
}

/** Sends a request that changes a session of that engine. */
export async function sendToSecondEngine(request: Request, send: Send, adapter: AdapterContext): Promise<Response> {
  const engine = getEngine(adapter)
  if (!engine.listeners.size) return send(request)
  const get = (route: string): Request => requestLike(request, new URL(route, request.url), "GET")
  const announce = (event: Event): void => {
    for (const listener of engine.listeners) listener(event).catch(swallow("an event hook"))
  }
  engine.following ??= follow(new Request(get("/api/event"), { signal: engine.closed.signal }), send, (data) => {
    const { directory = adapter.input.directory } = fields(data.location)
    if (directory === adapter.input.directory && String(data.type).startsWith("session.next.")) announce(toEvent(data))
  }).catch(swallow("following the second engine"))
  await engine.following

  const response = await send(request)
  if (response.ok && new URL(request.url).pathname === "/api/session") {
    const { id: sessionID } = fields(fields(await response.clone().json()).data)
    const stored = await send(get(`/session/${sessionID}`))
    if (stored.ok) announce(createEvent("session.created", { sessionID, info: await stored.json() }))
  }
  return response
}

async function follow(request: Request, send: Send, onData: (data: Fields) => void): Promise<void> {
  const { ok, body } = await send(request)
  if (!ok || !body) return
  const events = parseStream(body)
  // The first says that the host has subscribed.
  const reader = events.getReader()
  await reader.read()
  reader.releaseLock()
  events.pipeTo(new WritableStream({ write: onData }), { signal: request.signal }).catch(swallow("reading events"))
}

/** OpenCode gives a hook the time as an object, where the stream has a number. */
function toEvent({ id, type, data }: Fields): Event {
  const { timestamp: epochMilliseconds, ...rest } = fields(data)
  return { id, type, properties: { ...rest, timestamp: { epochMilliseconds } } } as unknown as Event
}

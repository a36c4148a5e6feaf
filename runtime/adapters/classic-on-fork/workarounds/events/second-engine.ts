// Host: Kilo 7.7.2 to 7.7.9 (quirk `hidesSecondEngine`)
// Behaviour: The events of a request to `/api/session` itself do not reach the `event` hook, though those of the turn do.
// To see it without OCP: log events, and send `POST /api/session/{id}/agent`. None is `session.next.agent.switched`.

import { requestLike, type Send } from "../../../../plugin/client-transport.ts"
import { swallow } from "../../../../report/trace.ts"
import { type Fields, fields, list } from "../../../../util/plain.ts"
import type { AdapterContext, Hook, HookTable } from "../../context.ts"

const ROUTE = /^\/api\/session\/([^/]+)\/(agent|model|prompt)$/
const EVENTS: Record<string, string> = {
  agent: "session.next.agent.switched",
  model: "session.next.model.switched",
  prompt: "session.next.prompt.admitted",
}

function getListeners({ common }: AdapterContext): Set<Hook> {
  return common("classic.second-engine.1", () => new Set())
}

export function listenToSecondEngine({ event: hook }: HookTable, adapter: AdapterContext): void {
  if (hook) getListeners(adapter).add(hook)
}

/** Sends a plugin's request, and gives the project's plugins the event that the host has logged for it. */
export async function sendToSecondEngine(request: Request, send: Send, adapter: AdapterContext): Promise<Response> {
  const [route, sessionID, action = ""] = ROUTE.exec(new URL(request.url).pathname) ?? []
  const response = await send(request)
  const listeners = getListeners(adapter)
  if (!route || !response.ok || !listeners.size) return response

  async function read(path: string): Promise<Fields> {
    const answer = await send(requestLike(request, new URL(path, request.url), "GET"))
    return answer.ok ? fields(await answer.json()) : {}
  }

  async function findLogged(): Promise<object | undefined> {
    let [page, found]: (Fields | undefined)[] = []
    do {
      const { seq = 0 } = fields(list(page?.data).at(-1)?.durable)
      page = await read(`/api/session/${sessionID}/history?after=${seq}`)
      found = list(page.data).findLast(({ type }) => type === EVENTS[action]) ?? found
    } while (page.hasMore)
    // OpenCode gives a hook the time as an object, where the log has a number.
    const { timestamp: epochMilliseconds, ...rest } = fields(found?.data)
    return found && { id: found.id, type: found.type, properties: { ...rest, timestamp: { epochMilliseconds } } }
  }

  const event = await findLogged().catch(swallow("reading the second engine's log"))
  for (const hook of event ? listeners : []) hook({ event }, {}).catch(swallow("an event hook"))
  return response
}

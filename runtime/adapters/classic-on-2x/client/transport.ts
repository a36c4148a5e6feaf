// A classic server as a function from request to response.

import { attempt } from "es-toolkit"
import { matchRoute } from "../../../plugin/routes/table.ts"
import { fields, isRecord, parseRecord, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { writeLog } from "./log.ts"
import { OTHER_ROUTES } from "./routes/index.ts"
import { createRefusal, type Routes } from "./routes.ts"
import { SESSION_ROUTES } from "./session/index.ts"

const ROUTES: Routes = { ...OTHER_ROUTES, ...SESSION_ROUTES }
const ERROR_NAMES: Record<number, string> = { 400: "BadRequest", 404: "NotFoundError" }

/** Like `fetch`, it rejects as soon as the caller gives up. What the call has started goes on. */
export function answer(adapter: AdapterContext, request: Request): Promise<Response> {
  const { signal } = request
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const giveUp = (): void => reject(signal.reason)
    signal.addEventListener("abort", giveUp)
    handle(adapter, request)
      .catch((error: unknown) => toFailure(adapter, error))
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", giveUp))
  })
}

async function handle(adapter: AdapterContext, request: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(request.url)
  const match = matchRoute(ROUTES, request.method, pathname)
  if (!match) throw refuseAbsent(adapter, `${request.method} ${pathname}`)

  const query = Object.fromEntries(searchParams)
  const named = decodeURIComponent(request.headers.get("x-opencode-directory") ?? "")
  const reader = new AbortController()
  const data = await match.handler(adapter, {
    id: Object.values(match.path)[0] ?? "",
    path: match.path,
    query,
    body: parseRecord(await request.text()) ?? {},
    directory: query.directory || query["location[directory]"] || named || adapter.directory,
    signal: AbortSignal.any([request.signal, adapter.signal, reader.signal]),
  })
  if (data instanceof Response) return data
  if (isRecord(data) && Symbol.asyncIterator in data) return toEventStream(data as never, reader)
  return data === undefined ? new Response(null, { status: 204 }) : toJson(data, 200)
}

/** Ids are left out of the report, so that it is made once for a route. */
function refuseAbsent({ plugin }: AdapterContext, called: string): Error {
  const route = called.replace(/\/[a-z]{3}_\w+/g, "/{id}")
  plugin.report.problem(`client-route:${route}`, `it called ${route} of the classic server, which this host lacks`)
  return createRefusal(404, `${plugin.host.name} has nothing like ${route}`)
}

function toEventStream(events: AsyncIterable<unknown>, reader: AbortController): Response {
  const iterator = events[Symbol.asyncIterator]()
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await iterator.next()
      if (reader.signal.aborted) return
      if (done) controller.close()
      else controller.enqueue(Buffer.from(`data: ${JSON.stringify(value)}\n\n`))
    },
    cancel() {
      reader.abort()
      void iterator.return?.()
    },
  })
  return new Response(stream, { headers: { "content-type": "text/event-stream", "cache-control": "no-cache" } })
}

/** Some of the host's errors have only a tag, such as `Session.NotFoundError`. */
function toFailure({ plugin }: AdapterContext, error: unknown): Response {
  const { _tag, message, status: given, answer } = fields(error)
  const tag = text(_tag) ?? ""
  const guessed = tag === "SchemaError" || error instanceof URIError ? 400 : tag.includes("NotFound") ? 404 : 500
  const status = typeof given === "number" && given >= 400 ? given : guessed
  const reason = text(message) || tag || String(error)
  if (answer || status < 500)
    return toJson(answer ?? { name: ERROR_NAMES[status] ?? "UnknownError", data: { message: reason } }, status)
  // A classic server keeps the cause of a fault for its log.
  const ref = `err_${crypto.randomUUID().slice(0, 8)}`
  attempt(() => writeLog(plugin, { service: "server", level: "error", message: reason, extra: { ref } }))
  return toJson(
    { name: "UnknownError", data: { message: "Unexpected server error. Check server logs for details.", ref } },
    500,
  )
}

function toJson(data: unknown, status: number): Response {
  return new Response(JSON.stringify(data), { status, headers: { "content-type": "application/json" } })
}

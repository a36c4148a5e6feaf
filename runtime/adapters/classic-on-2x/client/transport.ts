import { type Fields, fields, json, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { CATALOG } from "./catalog.ts"
import { PROMPTS } from "./prompts.ts"
import { type Call, createRefusal, type Input, ROUTES, type RouteName } from "./routes.ts"
import { SESSIONS } from "./sessions.ts"

type Outcome = { status: number; data?: unknown; error?: Fields }

const HANDLERS: Record<RouteName, (adapter: AdapterContext, input: Input) => unknown> = {
  ...CATALOG,
  ...SESSIONS,
  ...PROMPTS,
}
const ERROR_NAMES: Record<number, string> = { 400: "BadRequest", 404: "NotFoundError", 500: "UnknownError" }

/** One call of the client. It resolves to `{ data }` or `{ error }`, and throws only when told to. */
export async function send(adapter: AdapterContext, name: RouteName | undefined, call: Call): Promise<unknown> {
  const { status, data, error } = await handle(adapter, name, call)
  if (error && call.throwOnError) throw new Error(text(fields(error.data).message), { cause: { body: error, status } })
  if (name === "event.subscribe") return { stream: data }
  if (call.responseStyle === "data") return data
  return { ...(error ? { error } : { data }), response: new Response(null, { status }) }
}

export function sendByUrl(adapter: AdapterContext, method: string, call: Call & { url: string }): Promise<unknown> {
  const filled = call.url.replace(/\{(\w+)\}/g, (_slot, key: string) => encodeURIComponent(String(call.path?.[key])))
  const { name, path, query } = route(method, new URL(filled, "http://host"))
  return send(adapter, name, { ...call, path, query: { ...query, ...call.query } })
}

/** The same routes as a `fetch`. */
export async function answer(adapter: AdapterContext, request: Request): Promise<Response> {
  const { name, path, query } = route(request.method, new URL(request.url))
  const body: unknown = await request.json().catch(() => undefined)
  const call = { path, query, body, signal: request.signal }
  const { status, data, error } = await handle(adapter, name === "event.subscribe" ? undefined : name, call)
  return status === 204 ? new Response(null, { status }) : Response.json(error ?? data, { status })
}

function route(method: string, { pathname, searchParams }: URL): { name?: RouteName; path?: Fields; query?: Fields } {
  for (const [name, template] of Object.entries(ROUTES)) {
    const match = new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(`${method} ${pathname}`)
    if (!match) continue
    const path = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)])
    return { name: name as RouteName, path: Object.fromEntries(path), query: Object.fromEntries(searchParams) }
  }
  return {}
}

async function handle(adapter: AdapterContext, name: RouteName | undefined, call: Call): Promise<Outcome> {
  try {
    if (!name) {
      adapter.plugin.report.problem("client-route", "it called a route of the classic server that this host lacks")
      throw createRefusal(404, `${adapter.plugin.host.name} has no such route`)
    }
    const path = fields(call.path)
    const id = text(path.id ?? path.sessionID) ?? ""
    if (!id && ROUTES[name].includes("{id}")) throw createRefusal(400, `${name} needs path.id`)
    const input = { id, path, query: fields(call.query), body: fields(call.body), signal: call.signal }
    const data = await HANDLERS[name](adapter, input)
    if (data === undefined) return { status: 204, data: {} }
    // Plugins ask `"error" in info`, so an answer is what JSON would have left of it.
    return { status: 200, data: name === "event.subscribe" ? data : json({ data }).data }
  } catch (error) {
    return failure(error)
  }
}

/** Some of the host's errors have only a tag, such as `Session.NotFoundError`. */
function failure(error: unknown): Outcome {
  const { _tag, message, status: given } = fields(error)
  const tag = text(_tag) ?? ""
  const status = given === 400 || tag === "SchemaError" ? 400 : given === 404 || tag.includes("NotFound") ? 404 : 500
  return { status, error: { name: ERROR_NAMES[status], data: { message: text(message) || tag || String(error) } } }
}

// Host: MiMo Code 0.1.15 (quirk `lacksNewerRoutes`)
// Behaviour: The routes that OpenCode 1.x has gained since the fork are absent, among them all under `/api`. Each is
// answered here from the routes that MiMo has.
// To see it without OCP: send `GET /vcs/status`. The answer is 503, and speaks of a web UI.

import { getMessage } from "../../../../../profiles/error.ts"
import { requestLike, type Send } from "../../../../plugin/client-transport.ts"
import { GIT_ROUTES } from "../../../../plugin/routes/git.ts"
import { createRefusal, matchRoute } from "../../../../plugin/routes/table.ts"
import { fields, parseRecord } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { CATALOGS } from "./catalogs.ts"
import { LOGINS } from "./logins.ts"
import { PROJECT } from "./project.ts"
import { REQUESTS } from "./requests.ts"
import type { Host, Routes } from "./routes.ts"
import { SESSIONS } from "./sessions.ts"

const ROUTES: Routes = { ...GIT_ROUTES, ...PROJECT, ...CATALOGS, ...LOGINS, ...SESSIONS, ...REQUESTS }

/** `send` reaches the host's own routes, in OpenCode's names. Undefined for a route that is not answered here. */
export async function answerNewerRoute(
  request: Request,
  send: Send,
  adapter: AdapterContext,
): Promise<Response | undefined> {
  const { pathname, searchParams } = new URL(request.url)
  const match = matchRoute(ROUTES, request.method, pathname)
  if (!match) return undefined
  const query = Object.fromEntries(searchParams)
  const header = request.headers.get(adapter.plugin.host.quirks.directoryHeader ?? "x-opencode-directory") ?? ""
  const named = query["location[directory]"] || query.directory || decodeURIComponent(header)
  const directory = named || adapter.input.directory

  const fetch: Host["fetch"] = async (route, { query: given, body } = {}) => {
    const [method = "", path = ""] = route.split(" ")
    const url = new URL(path, request.url)
    for (const [key, value] of Object.entries({ directory, ...given })) {
      if (value !== undefined) url.searchParams.set(key, String(value))
    }
    const own = requestLike(request, url, method, body)
    if (body) own.headers.set("content-type", "application/json")
    const response = await send(own)
    if (response.ok) return response
    const text = await response.text()
    throw createRefusal(response.status, parseRecord(text) ?? text)
  }
  const call: Host["call"] = async (...args) => JSON.parse((await (await fetch(...args)).text()) || "null")

  try {
    const body = parseRecord(await request.text()) ?? {}
    const [id = ""] = Object.values(match.path)
    const input = { id, path: match.path, query, body, directory, signal: request.signal }
    const data = await match.handler({ adapter, fetch, call }, input)
    if (data instanceof Response) return data
    return data === undefined ? new Response(null, { status: 204 }) : Response.json(data)
  } catch (error) {
    const { status = 500, answer = { name: "UnknownError", data: { message: getMessage(error) } } } = fields(error)
    return Response.json(answer, { status: Number(status) })
  }
}

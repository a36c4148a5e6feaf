import type { LocationInfo, Project, Session } from "@opencode-ai/sdk/v2"
import { createRefusal, type Input } from "../../../../plugin/routes/table.ts"
import { type Fields, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"

type Call = [route: string, options?: { query?: Fields; body?: unknown }]

/** The routes that the host has, such as `GET /session`, for the request's project. A refusal is thrown, and passes on. */
export interface Host {
  adapter: AdapterContext
  fetch(...call: Call): Promise<Response>
  call<Answer>(...call: Call): Promise<Answer>
}

/** What it returns is sent as JSON, `undefined` as 204 and a `Response` as it is. */
export type Handler = (host: Host, input: Input) => unknown
export type Routes = Record<string, Handler>

export async function readLocation({ call }: Host, { directory }: Input): Promise<LocationInfo> {
  const { id, worktree } = await call<Project>("GET /project/current")
  return { directory, project: { id, directory: worktree } }
}

/** Most routes under `/api` say which project they have answered for. */
export function located(handler: Handler): Handler {
  return async (host, input) => ({ location: await readLocation(host, input), data: await handler(host, input) })
}

/** The 404 of `/api`, such as `SessionNotFoundError`. */
export function refuseUnknown(kind: string, label: string, ids: Fields): Error {
  const message = `${label} not found: ${Object.values(ids).at(-1)}`
  return createRefusal(404, { _tag: `${kind}NotFoundError`, ...ids, message })
}

export function readSession({ call }: Host, sessionID: string): Promise<Session> {
  return call<Session>(`GET /session/${encodeURIComponent(sessionID)}`).catch((error: unknown) => {
    throw [400, 404].includes(Number(fields(error).status)) ? refuseUnknown("Session", "Session", { sessionID }) : error
  })
}

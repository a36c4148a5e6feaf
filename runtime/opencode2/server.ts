// The HTTP API of the running OpenCode 2.x, which has much that the plugin API lacks. `GET /openapi.json` lists it.

import { readFileSync } from "node:fs"
import { type IncomingMessage, request } from "node:http"
import path from "node:path"
import { buffer } from "node:stream/consumers"
import { locateFolders } from "../../profiles/folders.ts"
import { opencode2 } from "../../profiles/opencode2.ts"
import { findHostServer, type HostServer } from "../process/host-server.ts"
import { asHost } from "../process/project-cwd.ts"
import { swallow } from "../report/trace.ts"
import { asText, type Fields, parseRecord, text } from "../util/plain.ts"
import type { Context } from "./context.ts"

export interface ServerCall {
  /** An undefined value is left out. */
  query?: Fields
  /** Sent as JSON. */
  body?: unknown
  /** The project, if not the context's own. */
  directory?: string
  signal?: AbortSignal
}

/**
 * Gives the JSON that a route answers, or undefined for an empty answer. A refusal is thrown with the host's `status`,
 * `_tag` and `message`. From 2.2 on, the routes of a project's catalogs wait until all its plugins have started.
 */
export async function callServer<Answer = unknown>(
  context: Pick<Context, "location">,
  method: string,
  route: string,
  call?: ServerCall,
): Promise<Answer> {
  const response = await fetchServer(context, method, route, call)
  const body = await response.text()
  if (response.ok) return body ? JSON.parse(body) : (undefined as Answer)
  const failure = parseRecord(body)
  const message = text(failure?.message) ?? `${method} ${route} answered ${response.status}`
  throw Object.assign(new Error(message), failure, { status: response.status })
}

/** The whole answer of a route, whatever its status and type. */
export async function fetchServer(
  { location }: Pick<Context, "location">,
  method: string,
  route: string,
  { query = {}, body, directory = location.directory, signal }: ServerCall = {},
): Promise<Response> {
  const server = locateServer()
  if (!server) throw new Error("OCP has not found the HTTP server of this OpenCode")
  const url = new URL(server.url + route)
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, asText(value))
  const payload = JSON.stringify(body) ?? ""
  const headers = {
    authorization: toAuthorization(server),
    "content-type": "application/json",
    // Without it, the body of a DELETE is not sent.
    "content-length": Buffer.byteLength(payload),
    "x-opencode-directory": encodeURIComponent(directory),
  }
  // Not `fetch`: plugins wrap it, it gives up on a slow answer, and on 2.1 it would take the password to a proxy.
  const answer = await new Promise<IncomingMessage>((resolve, reject) =>
    asHost(() => request(url, { method, headers, signal, agent: false }, resolve))
      .on("error", reject)
      .end(payload),
  )
  const bytes = await buffer(answer)
  const type = answer.headers["content-type"]
  const init = { status: answer.statusCode, headers: type ? { "content-type": type } : undefined }
  return new Response(bytes.length ? new Uint8Array(bytes) : null, init)
}

export function locateServer(): HostServer | undefined {
  return findHostServer() ?? readServiceFile()
}

export function toAuthorization({ password }: HostServer): string {
  return `Basic ${Buffer.from(`opencode:${password}`).toString("base64")}`
}

/** A service that resumes a session as it starts opens that project with no request. Another process's file is no use. */
function readServiceFile(): HostServer | undefined {
  try {
    const file = path.join(locateFolders(opencode2).state, "service.json")
    const { pid, url, password } = JSON.parse(readFileSync(file, "utf8"))
    return pid === process.pid ? { url: new URL(url).origin, password } : undefined
  } catch (error) {
    return swallow("reading the service's address")(error)
  }
}

// A classic host has no hook for the HTTP request to a model. A header ties the request to its editors, and is taken off
// again in `fetch`.

import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"
import { shared } from "../../../process/shared-state.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import type { SdkRequest } from "../../../redaction/model-requests.ts"
import { getEntry } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"

const TAG = "x-ocp-request"

/** As on 2.x, each stage runs for all plugins before the next one does. */
export interface WireEditor {
  reroute?(request: Request): Request
  request?(request: Request): Promise<Request>
  response?(response: Response, request: Request): Promise<Response>
  /** For an error status: the response to pass on, or the time after which to send the request again. */
  failure?(response: Response): Promise<Response | number>
}

type Send = (args: unknown[]) => unknown

/** Call this from an editor of `editRequest`. */
export function editWire(request: SdkRequest, editor: WireEditor): void {
  const { headers } = request
  if (!headers) return
  headers[TAG] ??= randomUUID()
  getEntry(shared("classic.wire-editors.1", interceptFetch), headers[TAG], (): WireEditor[] => []).push(editor)
}

function interceptFetch(): Map<string, WireEditor[]> {
  const tagged = new Recent<string, WireEditor[]>(256)
  interceptCalls("fetch", (args, send) => {
    const [input, init] = args as Parameters<typeof fetch>
    const given = init?.headers ?? (input as Request | undefined)?.headers
    const tag = given && new Headers(given).get(TAG)
    if (!tag) return send(args)
    const request = new Request(input, init)
    // A request to AWS is signed with all its headers.
    if (!request.headers.get("authorization")?.includes(TAG)) request.headers.delete(TAG)
    return exchange(request, init, tagged.get(tag) ?? [], send)
  })
  return tagged
}

async function exchange(
  original: Request,
  init: RequestInit | undefined,
  editors: WireEditor[],
  send: Send,
): Promise<Response> {
  let request: Request = original.clone()
  for (const { reroute } of editors) request = reroute?.(request) ?? request
  for (const editor of editors) request = (await editor.request?.(request)) ?? request
  const { url, method } = request
  const headers = new Headers(request.headers)
  headers.delete("content-length")
  const isJson = headers.get("content-type")?.includes("json")
  // As on 2.x, a hook may read the body without cloning the request.
  const source = (request.bodyUsed ? original : request).clone()
  const body = source.body && (await (isJson ? source.text() : source.arrayBuffer()))
  let response = (await send([url, { ...init, signal: original.signal, method, headers, body }])) as Response
  for (const editor of editors) response = (await editor.response?.(response, request)) ?? response
  for (const editor of editors) {
    const outcome = (!response.ok && (await editor.failure?.(response))) ?? false
    if (typeof outcome === "number") {
      await sleep(outcome, undefined, { signal: original.signal })
      return exchange(original, init, editors, send)
    }
    response = outcome || response
  }
  return response
}

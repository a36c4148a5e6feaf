// A script inside `execute` can call `fetch()`, for which OpenCode 2.x runs no tool hook. It does ask for the `webfetch`
// permission, so a guard refuses there. Right after that it calls `globalThis.fetch`, where edits take effect.

import { getMessage } from "../../../../profiles/error.ts"
import type { CallHooks } from "../../../guards/call-hooks.ts"
import { toAddress } from "../../../guards/equivalents.ts"
import type { PermissionHooks } from "../../../opencode2/context.ts"
import { reportPatch } from "../../../process/self-check.ts"
import { shared } from "../../../process/shared-state.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import { type Fields, fields, list } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** One `fetch()` that the host has asked about. All classic plugins of a project work on the same record. */
interface ScriptFetch {
  /** The permission request, and the `execute` call that it belongs to. */
  request: object
  scriptID: string
  callID: string
  /** As the script gave it, and as the hooks have left it. */
  given: string
  url: string
  /** Kept, because a later plugin can turn a denied request into an allowed one. */
  refusal?: string
  sentBefore: number
  editResult: ((output: Fields) => Promise<unknown>)[]
}

interface Fetches {
  /** Oldest first. */
  waiting: ScriptFetch[]
  serial: number
  /** How many have reached `fetch`. */
  sent: number
}

/** Shows each `fetch()` of a script to the tool hooks as `webfetch`. */
export async function serveScriptFetch(
  { context, plugin }: AdapterContext,
  { before, after }: CallHooks,
): Promise<void> {
  let fetches: Fetches | undefined

  await context.permission.hook("evaluate", async (request) => {
    // The tool's own request has a `format` in place of the `method`.
    if (request.action !== "webfetch" || !request.source || !request.metadata?.method) return
    if (request.effect === "deny") return
    fetches = shared("v2.script-fetches.1", interceptFetch)
    const call = findFetch(request, request.source.id, fetches)
    const input = { tool: "webfetch", sessionID: request.sessionID, callID: call.callID }
    const output = { args: { url: toAddress(call.url), format: "html" } }
    const shown = output.args.url
    try {
      // Bun would also fetch the `url` of an object, which the request does not show.
      if (!URL.canParse(call.given)) throw new Error(`fetch() needs an absolute URL, and got ${call.given}`)
      await before?.(input, output)
    } catch (error) {
      call.refusal = getMessage(error)
      Object.assign(request, { effect: "deny", message: call.refusal })
      return
    }
    const args = fields(output.args)
    if (args.url !== shown) call.url = String(args.url)
    if (after) call.editResult.push((result) => after({ ...input, args: { ...args, url: call.url } }, result))
  })

  // A request that was turned down, or that the script did not wait for, never reaches `fetch`.
  await context.tool.hook("execute.after", (event) => {
    if (!fetches || event.tool !== "execute") return
    const { waiting, sent } = fetches
    fetches.waiting = waiting.filter(({ scriptID }) => scriptID !== event.id)
    const calls = list(event.status === "completed" && event.result.metadata?.toolCalls)
    const unsent = waiting.filter(({ scriptID, sentBefore }) => scriptID === event.id && sentBefore === sent)
    if (unsent.some(({ given }) => wasFetched(given, calls))) {
      reportPatch(plugin.report, "fetch", "its edits miss what a script fetches")
    }
  })
}

/** Whether the host's list of a script's calls says that each for this URL went through. */
function wasFetched(url: string, calls: Fields[]): boolean {
  const own = calls.filter(({ tool, input }) => tool === "fetch" && fields(input).url === url)
  return own.length > 0 && own.every(({ status }) => status === "completed")
}

function findFetch({ resources }: PermissionHooks["evaluate"], scriptID: string, fetches: Fetches): ScriptFetch {
  const known = fetches.waiting.find(({ request }) => request === resources)
  if (known) return known
  const given = String(resources[0])
  const callID = `${scriptID}:${++fetches.serial}`
  const call = { request: resources, scriptID, callID, given, url: given, sentBefore: fetches.sent, editResult: [] }
  fetches.waiting.push(call)
  return call
}

/** Runs once in a process, at its first guarded `fetch()`. Any other request passes untouched. */
function interceptFetch(): Fetches {
  const fetches: Fetches = { waiting: [], serial: 0, sent: 0 }
  interceptCalls("fetch", (args, send) => {
    const [url, init] = args
    const isFromScript = fetches.waiting.length > 0 && String(Object.keys(init ?? {})) === "method,headers,body,signal"
    const at = isFromScript ? fetches.waiting.findLastIndex(({ given }) => given === String(url)) : -1
    const [call] = at < 0 ? [] : fetches.waiting.splice(at, 1)
    if (!call) return send(args)
    fetches.sent++
    if (call.refusal !== undefined) return Promise.reject(new Error(call.refusal))
    return (send([call.url, init]) as Promise<Response>).then((response) => editResponse(response, call))
  })
  return fetches
}

async function editResponse(response: Response, { editResult, url }: ScriptFetch): Promise<Response> {
  if (!editResult.length) return response
  const text = await response.clone().text()
  const output = { title: `${url} (${response.headers.get("content-type") ?? ""})`, output: text, metadata: {} }
  for (const edit of editResult) await edit(output)
  if (output.output === text) return response
  const { status, statusText, headers, redirected } = response
  // These statuses can have no body.
  const body = [204, 205, 304].includes(status) ? null : String(output.output ?? "")
  return Object.defineProperties(new Response(body, { status, statusText, headers }), {
    url: { value: response.url },
    redirected: { value: redirected },
  })
}

// Host: OpenCode 2.1.2 to 2.2.5 (before 2.2.5 also the quirk `scriptFetchSkipsPermission`)
// Behaviour: A script inside `execute` can call `fetch()`, for which the host runs no tool hook. It does ask for the
// `webfetch` permission, so a guard refuses there. Right after that it calls `globalThis.fetch`, where edits take effect.
// 2.1.2 asks for nothing, so there the hooks run inside `fetch` itself.
// To see it without OCP: log in `execute.before`, and have a script fetch a page. Only `execute` is logged.

import { getMessage } from "../../../../profiles/error.ts"
import type { CallHooks } from "../../../guards/call-hooks.ts"
import { toAddress } from "../../../guards/equivalents.ts"
import { findHostService } from "../../../process/host-services.ts"
import { reportPatch } from "../../../process/self-check.ts"
import { shared } from "../../../process/shared-state.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import { type Fields, fields, list } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** One `fetch()` of a script. All classic plugins of a project work on the same record. */
interface ScriptFetch {
  /** The permission request, and the `execute` call that it belongs to. */
  request?: object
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

/** Where the host asks for no permission, each plugin has one for each script. */
interface RunningScript {
  id: string
  directory: string
  check(call: ScriptFetch): Promise<void>
}

interface Fetches {
  /** Both oldest first. */
  waiting: ScriptFetch[]
  scripts: RunningScript[]
  serial: number
  /** How many have reached `fetch`. */
  sent: number
}

/** Shows each `fetch()` of a script to the tool hooks as `webfetch`. */
export async function serveScriptFetch(
  { context, plugin, directory }: AdapterContext,
  hooks: CallHooks,
): Promise<void> {
  let fetches: Fetches | undefined

  if (plugin.host.quirks.scriptFetchSkipsPermission) {
    await context.tool.hook("execute.before", ({ tool, id, sessionID }) => {
      if (tool !== "execute") return
      fetches = shared("v2.script-fetches.1", interceptFetch)
      fetches.scripts.push({ id, directory, check: (call) => check(call, sessionID, hooks) })
    })
  }

  await context.permission.hook("evaluate", async (request) => {
    const { action, source, metadata, effect, resources, sessionID } = request
    // The tool's own request has a `format` in place of the `method`.
    if (action !== "webfetch" || !source || !metadata?.method || effect === "deny") return
    fetches = shared("v2.script-fetches.1", interceptFetch)
    let call = fetches.waiting.find((each) => each.request === resources)
    if (!call) {
      call = { ...createFetch(String(resources[0]), source.id, fetches), request: resources }
      fetches.waiting.push(call)
    }
    await check(call, sessionID, hooks)
    if (call.refusal !== undefined) Object.assign(request, { effect: "deny", message: call.refusal })
  })

  // A request that was turned down, or that the script did not wait for, never reaches `fetch`.
  await context.tool.hook("execute.after", (event) => {
    if (!fetches || event.tool !== "execute") return
    const { waiting, sent, scripts } = fetches
    fetches.scripts = scripts.filter(({ id }) => id !== event.id)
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

function createFetch(given: string, scriptID: string, fetches: Fetches): ScriptFetch {
  const callID = `${scriptID}:${++fetches.serial}`
  return { scriptID, callID, given, url: given, sentBefore: fetches.sent, editResult: [] }
}

/** Runs one plugin's `before` hook, and notes its refusal or its edit in `call`. */
async function check(call: ScriptFetch, sessionID: string, { before, after }: CallHooks): Promise<void> {
  const input = { tool: "webfetch", sessionID, callID: call.callID }
  const output = { args: { url: toAddress(call.url), format: "html" } }
  const shown = output.args.url
  try {
    // Bun would also fetch the `url` of an object, which the request does not show.
    if (!URL.canParse(call.given)) throw new Error(`fetch() needs an absolute URL, and got ${call.given}`)
    await before?.(input, output)
  } catch (error) {
    call.refusal = getMessage(error)
    return
  }
  const args = fields(output.args)
  if (args.url !== shown) call.url = String(args.url)
  if (after) call.editResult.push((result) => after({ ...input, args: { ...args, url: call.url } }, result))
}

/** Runs once in a process, at its first guarded `fetch()`. Any other request passes untouched. */
function interceptFetch(): Fetches {
  const fetches: Fetches = { waiting: [], scripts: [], serial: 0, sent: 0 }
  interceptCalls("fetch", (args, next) => {
    const [url, init] = args
    const isAwaited = fetches.waiting.length > 0 || fetches.scripts.length > 0
    if (!isAwaited || String(Object.keys(init ?? {})) !== "method,headers,body,signal") return next(args)
    const at = fetches.waiting.findLastIndex(({ given }) => given === String(url))
    const scripts = at < 0 ? findCallingScript(fetches) : []
    const [call] = scripts[0]
      ? [createFetch(String(url), scripts[0].id, fetches)]
      : at < 0
        ? []
        : fetches.waiting.splice(at, 1)
    if (!call) return next(args)
    fetches.sent++
    return send(call, scripts, (to) => next([to, init]) as Promise<Response>)
  })
  return fetches
}

/** The host's fiber tells the project and not the script, so of two that run there at once, the later is named. */
function findCallingScript({ scripts }: Fetches): RunningScript[] {
  if (!findHostService("@opencode/CodeModeTool/Run")) return []
  const here = scripts.filter(({ directory }) => directory === fields(findHostService("@opencode/Location")).directory)
  return here.filter(({ id }) => id === here.at(-1)?.id)
}

async function send(
  call: ScriptFetch,
  scripts: RunningScript[],
  fetch: (url: string) => Promise<Response>,
): Promise<Response> {
  // The hooks run outside the host's fiber, where a `fetch` of their own is not taken for the script's.
  await Promise.resolve()
  for (const script of scripts) if (call.refusal === undefined) await script.check(call)
  if (call.refusal !== undefined) throw new Error(call.refusal)
  return editResponse(await fetch(call.url), call)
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

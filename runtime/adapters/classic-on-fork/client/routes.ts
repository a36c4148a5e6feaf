import type { Todo, ToolListItem } from "@opencode-ai/sdk"
import { OWN_ENTRY } from "../../../config/spec.ts"
import { requestLike, type Send } from "../../../plugin/client-transport.ts"
import { takesOperations } from "../../../tools/names.ts"
import { renameSchemaKeys } from "../../../tools/schema-keys.ts"
import { PRIORITY } from "../../../tools/todo-statuses.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { translateStream } from "../events/stream.ts"
import { withoutNamesakes } from "../reserved/lists.ts"
import { both, fields, type Lens, list, name, plain } from "../shapes/lens.ts"
import { isAddedEntry, isOcpEntry } from "../shapes/plugin-list.ts"
import { parseChildID } from "../subagents/ids.ts"
import { withChildSessions } from "../subagents/routes.ts"
import { readWrittenTodos } from "../workarounds/displaced-tracker.ts"
import { sendToSecondEngine } from "../workarounds/events/second-engine.ts"
import { noteSystem } from "../workarounds/fixed-system.ts"
import { sendAndHold } from "../workarounds/held-prompts.ts"
import { sendPastRefusal } from "../workarounds/refused-prompts.ts"
import { restoreAgent } from "../workarounds/sticky-agent.ts"
import { storeRefresh } from "../workarounds/token-refresh.ts"
import { ANSWERS, describeArguments, mendStatus, withAllSettings } from "./answers.ts"
import type { Prompt } from "./prompt.ts"

const LOGIN = /^\/auth\/([^/]+)$/
const SESSION = /^\/session\/[^/]+$/
const TODO = /^\/session\/([^/]+)\/todo$/
/** Spares the common calls the loading of the routes that OCP answers. */
const MAYBE_NEWER = /^\/(api|vcs|experimental\/(capabilities|workspace|session\/)|pty\/shells|project\/.+\/directories)/
const PROMPT = /\/session\/([^/]+)\/(message|prompt_async)$/

/** A `fetch` that speaks OpenCode to the plugin and the host's names to `toHost`. Other routes pass unread. */
export function createTranslatingFetch(toHost: Send, adapter: AdapterContext): Send {
  const send = adapter.sessions ? withChildSessions(toHost, adapter.sessions, adapter) : toHost
  const routes = listRoutes(adapter)
  const { host } = adapter.plugin
  const { quirks } = host

  async function forward(request: Request, path: string, lens?: Lens): Promise<Response> {
    if (quirks.hidesSecondEngine && request.method === "POST" && path.startsWith("/api/session")) {
      return sendToSecondEngine(request, send, adapter)
    }
    const text = lens && request.body ? await request.clone().text() : ""
    if (!lens || !text) return send(request)
    const body = lens(undefined).back(JSON.parse(text))
    if (!isRecord(body)) return send(request)
    const prompted = PROMPT.exec(path)?.[1]
    if (prompted && quirks.fixesSystemAtFirstPrompt) noteSystem(prompted, body, adapter)
    if (prompted && !parseChildID(prompted)) {
      const prompt = { send, request, body } as Prompt
      if (quirks.keepsPromptAgent) await restoreAgent(prompt, prompted, adapter)
      if (quirks.noReply === "refused") return sendPastRefusal(prompt, adapter)
      if (quirks.noReply === "held" && prompt.body.noReply === true) return sendAndHold(prompt, adapter)
    }
    if (path === "/global/config" && Array.isArray(body.plugin)) {
      // The list replaces the one in the user's file, which has an entry that the plugin was not shown.
      const { plugin } = (await (await send(requestLike(request, request.url, "GET"))).json()) as Fields
      const added = Array.isArray(plugin) ? plugin.filter(isOcpEntry) : []
      body.plugin = [
        ...added.map((entry) => (Array.isArray(entry) ? entry : OWN_ENTRY)),
        ...body.plugin.filter((entry) => !isAddedEntry(entry, host)),
      ]
    }
    const provider = quirks.reloadsOnLogin && LOGIN.exec(path)?.[1]
    if (provider && storeRefresh(host, decodeURIComponent(provider), body)) return Response.json(true)
    if (quirks.renameNeedsRevision && request.method === "PATCH" && SESSION.test(path) && body.title) {
      const session = (await (await send(requestLike(request, request.url, "GET"))).json()) as Fields
      body.expectedRevision ??= session.titleRevision
    }
    return send(requestLike(request, request.url, request.method, body))
  }

  /** A client that a plugin makes with the SDK names its project in OpenCode's header, which a fork does not read. */
  function nameProject({ headers }: Request): void {
    const directory = headers.get("x-opencode-directory")
    if (quirks.directoryHeader && directory) headers.set(quirks.directoryHeader, directory)
  }

  async function translate(request: Request): Promise<Response> {
    nameProject(request)
    const path = new URL(request.url).pathname
    const lens = routes.find(([pattern]) => pattern.test(path))?.[1]
    const response = await forward(request, path, lens)
    if (quirks.lacksNewerRoutes && response.status === 503) reportAbsent(`${request.method} ${path}`, adapter)
    if (!response.ok || response.status === 204 || !response.body) return mendStatus(response, request)
    const listed = TODO.exec(path)?.[1]
    const todos = listed && readWrittenTodos(listed, adapter)
    if (todos) return Response.json(todos)
    if (/^(\/global)?\/event$/.test(path)) return answerLike(response, translateStream(response.body, adapter))
    if (!lens) return response
    const text = (await response.text()).trim()
    return answerLike(response, text ? JSON.stringify(lens(JSON.parse(text)).shown) : null)
  }

  if (!quirks.lacksNewerRoutes) return translate
  return async (request) => {
    if (!MAYBE_NEWER.test(new URL(request.url).pathname)) return translate(request)
    nameProject(request)
    const { answerNewerRoute } = await import("./newer/index.ts")
    return (await answerNewerRoute(request, translate, adapter)) ?? translate(request)
  }
}

/** Ids are left out, so that the report is made once for a route. */
function reportAbsent(called: string, { plugin }: AdapterContext): void {
  const route = called.replace(/\/([a-z]{3}_\w+|[\da-f-]{36})/g, "/{id}")
  plugin.report.problem(`client-route:${route}`, `it called ${route}, which this host lacks`)
}

function listRoutes({ plugin, names, carried, shapes, statuses }: AdapterContext): [RegExp, Lens][] {
  const messages: Lens = (value) => (Array.isArray(value) ? list(shapes.message()) : shapes.message())(value)
  const sessions: Lens = (value) => (Array.isArray(value) ? list(shapes.session) : shapes.session)(value)

  function showTool(tool: ToolListItem): ToolListItem {
    const { id: hostName, parameters: schema } = tool
    const id = names.tools.show(hostName)
    const keepsSchema = id !== hostName && takesOperations(plugin.host, id)
    const classic = keepsSchema && describeArguments(id, schema)
    if (classic) return { ...tool, id, parameters: classic }
    if (!isRecord(schema) || !isRecord(schema.properties) || keepsSchema) return { ...tool, id }
    const showKeys = (record: Fields): Fields => names.call(hostName, record)?.shown ?? record
    return { ...tool, id, parameters: renameSchemaKeys({ required: [], ...schema }, showKeys) }
  }

  const routes: [RegExp, Lens][] = [
    [/^\/session\/[^/]+\/message\/[^/]+\/part\/[^/]+$/, shapes.part()],
    [/^\/session\/[^/]+\/(message(\/[^/]+)?|prompt_async|command)$/, messages],
    // The `command` of this request is a line for the shell, and no name.
    [/^\/session\/[^/]+\/shell$/, (value) => (value ? messages : fields({ agent: name(names.agents) }))(value)],
    [/^\/session\/status$/, (own) => plain({ ...(own as Fields), ...Object.fromEntries(statuses) })],
    [/^(\/experimental)?\/session(\/[^/]+(\/(children|fork|share|revert|unrevert))?)?$/, sessions],
    [/^\/permission$/, list(shapes.request)],
    [/^\/command$/, both(withoutNamesakes(names.commands, carried.commands, list(shapes.command)), withAllSettings)],
    [/^\/agent$/, withoutNamesakes(names.agents, carried.agents, list(shapes.agent))],
    [/^(\/global)?\/config$/, shapes.config],
    [LOGIN, plain],
    ...ANSWERS,
  ]
  if (names.translatesTools) {
    routes.push([
      /^\/experimental\/tool\/ids$/,
      withoutNamesakes(names.tools, carried.tools, showEach(names.tools.show)),
    ])
    routes.push([/^\/experimental\/tool$/, withoutNamesakes(names.tools, carried.tools, showEach(showTool))])
  }
  if (plugin.host.operations) {
    routes.push([TODO, showEach((todo: Partial<Todo>) => ({ priority: PRIORITY, ...todo }))])
  }
  return routes
}

/** For a list that a plugin only reads. */
function showEach<Item>(show: (item: Item) => Item): Lens {
  return (items) => plain(Array.isArray(items) ? items.map((item) => show(item)) : items)
}

function answerLike({ status, statusText, headers: given }: Response, body: BodyInit | null): Response {
  const headers = new Headers(given)
  headers.delete("content-length")
  headers.delete("content-encoding")
  return new Response(body, { status, statusText, headers })
}

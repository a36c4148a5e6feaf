import type { Session } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { requestLike, type Send } from "../../../plugin/client-transport.ts"
import { swallow } from "../../../report/trace.ts"
import { type Fields, fields, list } from "../../../util/plain.ts"
import type { Message } from "../client/prompt.ts"
import type { AdapterContext } from "../context.ts"
import { type Actor, parseChildID, toHostID } from "./ids.ts"
import type { Sessions } from "./sessions.ts"

const SESSION_ROUTE = /^\/session\/([^/]+)(.*)$/
/** Routes that name one message, part or request, so that the parent's session serves as well. */
const BY_ID = /^\/(message|permissions)\/./
/** How many sessions OpenCode lists unless it is given a limit. */
const LIST_LIMIT = 100

/** A `send` in the host's names that also knows the child sessions. */
export function withChildSessions(send: Send, sessions: Sessions, adapter: AdapterContext): Send {
  const { services, statuses } = adapter

  async function amend(request: Request, change: (answer: unknown) => unknown): Promise<Response> {
    const response = await send(request)
    return response.ok ? Response.json(change(await response.json())) : response
  }

  function addChildren(roots: Session[], query: URLSearchParams): Session[] {
    if (query.get("roots") === "true") return roots
    const search = query.get("search")?.toLowerCase() ?? ""
    const [start, end] = [Number(query.get("start")), Number(query.get("cursor") ?? Number.POSITIVE_INFINITY)]
    const children = roots
      .flatMap((root) => sessions.listChildren(root.id).map((child) => ({ ...pickPlace(root), ...child })))
      .filter(({ title, time }) => title.toLowerCase().includes(search) && time.updated >= start && time.updated < end)
    const all = [...roots, ...children].sort((one, other) => other.time.updated - one.time.updated)
    return all.slice(0, Number(query.get("limit") ?? LIST_LIMIT))
  }

  function showAsker(asked: Fields): Fields {
    const { messageID } = fields(asked.tool)
    if (typeof messageID !== "string") return asked
    return { ...asked, sessionID: sessions.findMessageOwner(String(asked.sessionID), messageID) }
  }

  async function answerForChild(request: Request, id: string, actor: Actor, route: string): Promise<Response> {
    const child = sessions.getChild(id)
    if (!child) return fail(404, "NotFoundError", `Session not found: ${id}`)
    const url = new URL(request.url)
    url.pathname = `/session/${actor.sessionID}${route}`
    switch (`${request.method} ${route}`) {
      case "GET ":
        return Response.json(child)
      case "GET /children":
        return Response.json([])
      case "GET /todo":
        return Response.json(await adapter.todoLists.read(actor.sessionID, actor.actorID))
      case "GET /diff":
        return url.searchParams.has("messageID") ? send(new Request(url, request)) : Response.json([])
      case "GET /message":
        url.searchParams.set("agent_id", actor.actorID)
        return send(new Request(url, request))
      case "POST /abort":
        await services.call("Actor", (actors) => actors.cancel(actor.sessionID, actor.actorID, "graceful"))
        return Response.json(true)
      case "POST /message":
      case "POST /prompt_async": {
        const body = fields(await request.json())
        if (!Array.isArray(body.parts)) return fail(400, "BadRequest", "A prompt needs parts")
        const asked = await storePrompt(child, actor, body)
        const reply = body.noReply ? Promise.resolve(asked) : runTurn(id, actor).then(() => readLast(request, actor))
        if (route === "/message") return Response.json(await reply)
        reply.catch(swallow("a subagent's turn"))
        return new Response(null, { status: 204 })
      }
    }
    if (BY_ID.test(route)) {
      const body = request.body ? { ...(await request.json()), sessionID: actor.sessionID } : undefined
      return send(requestLike(request, url, request.method, body))
    }
    // Passed on, it would delete, rename or revert the parent.
    const message = `${request.method} /session/{id}${route} does not work on a subagent's session here`
    adapter.plugin.report.problem(`client-route:subagent${route}`, message)
    return fail(400, "BadRequest", message)
  }

  async function storePrompt(child: Session, actor: Actor, { tools, ...body }: Fields): Promise<Message> {
    const model = child.model && { providerID: child.model.providerID, modelID: child.model.id }
    const input = { agent: child.agent, model, ...body, sessionID: actor.sessionID, agentID: actor.actorID }
    const stored = (await services.call("SessionPrompt", (each) => each.prompt({ ...input, noReply: true }))) as Message
    // Given with the prompt, these switches would become the permissions of the parent.
    if (tools) await services.call("Session", (each) => each.updateMessage({ ...stored.info, tools }))
    return stored
  }

  /** The host marks an actor as running only in the turns that its own tool starts. */
  async function runTurn(id: string, { sessionID, actorID }: Actor): Promise<void> {
    const loop = (): Promise<unknown> =>
      services.call("SessionPrompt", (prompts) => prompts.loop({ sessionID, agentID: actorID }))
    const setStatus = (status: Fields): Promise<unknown> =>
      services.call("ActorRegistry", (actors) => actors.updateStatus(sessionID, actorID, status))
    if (statuses.has(id)) return void (await loop().catch(swallow("a subagent's turn")))
    await setStatus({ status: "running" })
    const lastOutcome = await loop().then(
      (reply) => (fields(fields(reply).info).error ? "failure" : "success"),
      () => "cancelled",
    )
    await setStatus({ status: "idle", lastOutcome })
  }

  async function readLast(request: Request, { sessionID, actorID }: Actor): Promise<unknown> {
    const url = new URL(request.url)
    url.pathname = `/session/${sessionID}/message`
    url.searchParams.set("agent_id", actorID)
    url.searchParams.set("limit", "1")
    return list(await (await send(requestLike(request, url, "GET"))).json())[0]
  }

  return async (request) => {
    const { pathname, searchParams } = new URL(request.url)
    const [, id = "", route = ""] = SESSION_ROUTE.exec(pathname) ?? []
    const actor = parseChildID(id)
    if (actor) {
      return answerForChild(request, id, actor, route).catch((error) => fail(500, "UnknownError", getMessage(error)))
    }
    switch (`${request.method} ${route ? `/session/{id}${route}` : pathname}`) {
      case "GET /session":
      case "GET /experimental/session":
        return amend(request, (roots) => addChildren(roots as Session[], searchParams))
      case "GET /session/{id}/children":
        return amend(request, (own) => [...list(own), ...sessions.listChildren(id)])
      case "GET /permission":
      case "GET /question":
        return amend(request, (asked) => list(asked).map(showAsker))
      case "POST /session":
      case "POST /tui/select-session":
        return send(await withHostIDs(request))
      default:
        return send(request)
    }
  }
}

/** What a listed session says of its project holds for its children. */
function pickPlace(root: Session): Fields {
  return "project" in root ? { project: root.project } : {}
}

async function withHostIDs(request: Request): Promise<Request> {
  const text = await request.clone().text()
  const body = fields(text && JSON.parse(text))
  const key = ["parentID", "sessionID"].find((each) => parseChildID(body[each]))
  if (!key) return request
  return requestLike(request, request.url, request.method, { ...body, [key]: toHostID(String(body[key])) })
}

function fail(status: number, name: string, message: string): Response {
  return Response.json({ name, data: { message } }, { status })
}

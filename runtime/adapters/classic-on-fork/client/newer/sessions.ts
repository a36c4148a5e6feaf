// On OpenCode 1.x these routes belong to a second engine. Here they work on the host's only one.

import type { ModelRef, PromptInput, Session, SessionStatus, SessionV2Info } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../../profiles/error.ts"
import { toTokens } from "../../../../convert/sessions.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { createRefusal, type Input } from "../../../../plugin/routes/table.ts"
import { count, defined, type Fields, fields, parseRecord } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import { newId } from "../../context.ts"
import { parseChildID } from "../../subagents/ids.ts"
import type { Message } from "../prompt.ts"
import { type Item, toItems } from "./messages.ts"
import { type Handler, type Host, type Routes, readSession, refuseUnknown } from "./routes.ts"

const PAGE_SIZE = 50
const MOST_SESSIONS = 10_000

/** MiMo takes the agent and the model with each prompt, so a switch is kept until then. By session. */
const switches = new Recent<string, Item[]>(1024)

export const SESSIONS: Routes = {
  async "GET /api/session"({ call }, input) {
    const { search } = { ...input.query, ...readCursor(input) }
    const sessions = await call<Session[]>("GET /session", { query: { search, limit: MOST_SESSIONS } })
    sessions.sort((one, other) => one.time.created - other.time.created)
    return toPage(sessions.map(toSession), input)
  },

  async "POST /api/session"({ call }, input) {
    const { location, agent, model } = readBody(input, { location: "object?", agent: "string?", model: "object?" })
    const session = await call<Session>("POST /session", {
      query: defined({ directory: location?.directory }),
      body: {},
    })
    if (agent) noteSwitch(session.id, { type: "agent-switched", agent })
    if (model) noteSwitch(session.id, { type: "model-switched", model })
    return { data: toSession(session) }
  },

  async "GET /api/session/active"({ call }) {
    const statuses = await call<Record<string, SessionStatus>>("GET /session/status")
    return { data: Object.fromEntries(Object.keys(statuses).map((id) => [id, { type: "running" }])) }
  },

  "GET /api/session/{id}": async (host, { id }) => ({ data: toSession(await readSession(host, id)) }),

  "POST /api/session/{id}/agent": inSession((_host, input) =>
    noteSwitch(input.id, { type: "agent-switched", ...readBody(input, { agent: "string" }) }),
  ),
  "POST /api/session/{id}/model": inSession((_host, input) =>
    noteSwitch(input.id, { type: "model-switched", ...readBody(input, { model: "object" }) }),
  ),

  async "POST /api/session/{id}/prompt"(host, input) {
    const { prompt, resume } = readBody(input, { prompt: "object", resume: "boolean?" })
    const { text, files = [], agents = [] } = prompt as PromptInput
    const { id: sessionID, agent, model } = toSession(await readSession(host, input.id))
    const parts = [
      { type: "text", text },
      ...files.map(({ uri, name }) => ({ type: "file", url: uri, filename: name, mime: guessType(uri) })),
      ...agents.map(({ name }) => ({ type: "agent", name })),
    ]
    const choice = { agent, model: model && { providerID: model.providerID, modelID: model.id } }
    const body = { ...choice, variant: model?.variant === "default" ? undefined : model?.variant, parts, noReply: true }
    const { info } = await host.call<Message>(`POST /session/${sessionID}/message`, { body })
    if (resume !== false) startTurn(host, sessionID)
    const admittedSeq = (await listItems(host, sessionID)).length
    return { data: { admittedSeq, id: info.id, sessionID, prompt, delivery: "steer", timeCreated: info.time.created } }
  },

  "GET /api/session/{id}/message": inSession(async (host, input) => toPage(await listItems(host, input.id), input)),

  "GET /api/session/{id}/context": inSession(async (host, { id }) => {
    const items = await listItems(host, id)
    return {
      data: items.slice(
        Math.max(
          0,
          items.findLastIndex(({ type }) => type === "compaction"),
        ),
      ),
    }
  }),

  "GET /api/session/{id}/message/{messageID}": inSession(async (host, { id: sessionID, path: { messageID } }) => {
    const data = (await listItems(host, sessionID)).find(({ id }) => id === messageID)
    if (!data) throw refuseUnknown("Message", "Message", { sessionID, messageID })
    return { data }
  }),

  "POST /api/session/{id}/revert/stage": inSession(async (host, input) => {
    const { messageID } = readBody(input, { messageID: "string" })
    if (!(await listItems(host, input.id)).some(({ id }) => id === messageID)) {
      throw refuseUnknown("Message", "Message", { sessionID: input.id, messageID })
    }
    return { data: (await host.call<Session>(`POST /session/${input.id}/revert`, { body: { messageID } })).revert }
  }),

  "POST /api/session/{id}/revert/clear": inSession(async ({ call }, { id }) => {
    await call(`POST /session/${id}/unrevert`)
  }),

  async "POST /api/session/{id}/revert/commit"(host, { id }) {
    const session = await readSession(host, id)
    if (session.revert) await host.adapter.services.call("SessionRevert", (reverts) => reverts.cleanup(session))
  },

  "POST /api/session/{id}/interrupt": inSession(async ({ call }, { id }) => {
    await call(`POST /session/${id}/abort`)
  }),

  "POST /api/session/{id}/wait": refuseUnfinished("wait"),
  "POST /api/session/{id}/compact": refuseUnfinished("compact"),
}

/** The handler may put the id into a route, since the host has such a session. */
function inSession(handler: Handler): Handler {
  return async (host, input) => handler(host, { ...input, id: (await readSession(host, input.id)).id })
}

/** OpenCode 1.x has these routes, and refuses them so. */
function refuseUnfinished(action: string): Handler {
  const message = `Session ${action} is not available yet`
  return inSession(() => {
    throw createRefusal(503, { _tag: "ServiceUnavailableError", message, service: `session.${action}` })
  })
}

/** The prompt is stored already, so that its id is known. */
function startTurn({ adapter }: Host, sessionID: string): void {
  const { sessionID: own = sessionID, actorID: agentID } = parseChildID(sessionID) ?? {}
  void adapter.services
    .call("SessionPrompt", (prompts) => prompts.loop({ sessionID: own, agentID }))
    .catch((error: unknown) => adapter.plugin.report.problem("prompt-failed", getMessage(error)))
}

function noteSwitch(sessionID: string, change: Fields & { type: string }): void {
  const item = { id: newId("msg"), time: { created: Date.now() }, ...change }
  switches.set(sessionID, [...(switches.get(sessionID) ?? []), item])
}

async function listItems({ call }: Host, sessionID: string): Promise<Item[]> {
  const stored = toItems(await call(`GET /session/${sessionID}/message`))
  return [...(switches.get(sessionID) ?? []), ...stored].sort((one, other) => one.time.created - other.time.created)
}

function toSession(session: Session): SessionV2Info {
  const { id, parentID, projectID, cost = 0, tokens, time, title, directory, path, revert } = session
  const chosen: Fields = Object.assign({}, ...(switches.get(id) ?? []))
  const model = chosen.model ? { variant: "default", ...(chosen.model as ModelRef) } : session.model
  const selection = { agent: (chosen.agent as string | undefined) ?? session.agent, model }
  const place = { location: { directory }, subpath: path || undefined }
  return { id, parentID, projectID, ...selection, cost, tokens: toTokens(tokens), time, title, ...place, revert }
}

function guessType(uri: string): string {
  return /^data:([^;,]+)/.exec(uri)?.[1] ?? "text/plain"
}

function readCursor({ query: { cursor = "" } }: Input): Fields {
  return fields(parseRecord(Buffer.from(cursor, "base64url").toString()))
}

/** `items` are the oldest first. A cursor holds the order, the search, and the item beside which to go on. */
function toPage(items: { id: string }[], input: Input): Fields {
  const { order, search, id: anchor, direction }: Fields = { ...input.query, ...readCursor(input) }
  const sorted = order === "asc" ? items : items.toReversed()
  const [at, size] = [sorted.findIndex(({ id }) => id === anchor), count(Number(input.query.limit)) ?? PAGE_SIZE]
  const data = direction === "previous" ? sorted.slice(Math.max(0, at - size), at) : sorted.slice(at + 1, at + 1 + size)
  const write = (item: { id: string } | undefined, toward: string): string | undefined =>
    item && Buffer.from(JSON.stringify({ id: item.id, order, search, direction: toward })).toString("base64url")
  return { data, cursor: { previous: write(data[0], "previous"), next: write(data.at(-1), "next") } }
}

import type { Session } from "@opencode-ai/sdk/v2"
import { type ClassicMessage, toClassicMessages } from "../../../convert/messages.ts"
import { readModelRef } from "../../../convert/models.ts"
import { toClassicSession } from "../../../convert/sessions.ts"
import type { Context, SessionInfo, StoredMessage } from "../../../opencode2/context.ts"
import { callServer } from "../../../opencode2/server.ts"
import { count, type Fields, json, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { toSessionRules } from "../config/rules.ts"
import type { AdapterContext } from "../context.ts"
import { findTodos, offerTodos } from "../hooks/todos.ts"
import { readSelection } from "../shapes/sessions.ts"
import { createRefusal, type Input } from "./routes.ts"

/** A classic server lists this many sessions unless it is given a limit. */
const PAGE = 100

export const SESSIONS = {
  "GET /session/{id}": getSession,

  async "GET /session"(adapter: AdapterContext, { query }: Input) {
    const filter = { directory: text(query.directory) ?? adapter.directory, search: text(query.search) }
    const roots = String(query.roots) === "true" ? { parentID: null } : {}
    const sessions = await listSessions(adapter, { ...filter, ...roots }, count(Number(query.limit)) ?? PAGE)
    return sessions.map((session) => toClassicSession(session, adapter.context.app.version))
  },

  async "GET /session/{id}/children"(adapter: AdapterContext, { id }: Input) {
    const sessions = await listSessions(adapter, { parentID: id, order: "asc" }, Number.POSITIVE_INFINITY)
    return sessions.map((session) => toClassicSession(session, adapter.context.app.version))
  },

  /** Like a classic server's, it lists only the sessions that are not idle. */
  async "GET /session/status"(adapter: AdapterContext) {
    const sessions = await listSessions(adapter, { directory: adapter.directory }, PAGE)
    const busy = sessions.filter(isBusy).map(({ id }) => id)
    return Object.fromEntries([...busy, ...adapter.once(createAwaitedSet)].map((id) => [id, { type: "busy" }]))
  },

  async "POST /session"(adapter: AdapterContext, { body, query }: Input) {
    const session = await adapter.context.session.create({
      parentID: text(body.parentID),
      title: text(body.title),
      agent: text(body.agent),
      model: readModelRef(body.model),
      metadata: body.metadata ? json(body.metadata) : undefined,
      permissions: toSessionRules(adapter.plugin, body.permission),
      location: body.parentID ? undefined : { directory: text(query.directory) ?? adapter.directory },
    })
    return toClassicSession(session, adapter.context.app.version)
  },

  async "PATCH /session/{id}"(adapter: AdapterContext, input: Input) {
    const { id: sessionID, body } = input
    const permissions = toSessionRules(adapter.plugin, body.permission)
    await adapter.context.session.update({ sessionID, title: text(body.title), permissions })
    return getSession(adapter, input)
  },

  async "DELETE /session/{id}"({ context }: AdapterContext, { id }: Input) {
    await context.session.remove({ sessionID: id })
    return true
  },

  async "POST /session/{id}/abort"({ context }: AdapterContext, { id }: Input) {
    await context.session.interrupt({ sessionID: id })
    return true
  },

  /** It does not wait for a session that is at work, since the caller may be one of that session's own tools. */
  async "POST /session/{id}/summarize"(adapter: AdapterContext, { id: sessionID }: Input) {
    const { session } = adapter.context
    const wasBusy = isBusy(await session.get({ sessionID }))
    await session.compact({ sessionID })
    if (!wasBusy) await session.wait({ sessionID })
    return true
  },

  async "GET /session/{id}/message"(adapter: AdapterContext, { id, query }: Input) {
    return (await readMessages(adapter, id)).slice(-(count(Number(query.limit)) ?? Number.POSITIVE_INFINITY))
  },

  async "GET /session/{id}/message/{messageID}"(adapter: AdapterContext, { id, path }: Input) {
    const message = (await readMessages(adapter, id)).find(({ info }) => info.id === path.messageID)
    if (!message) throw createRefusal(404, `Message not found: ${path.messageID}`)
    return message
  },

  async "GET /session/{id}/todo"(adapter: AdapterContext, { id }: Input) {
    await offerTodos(adapter)
    return findTodos(await readStored(adapter, id))
  },

  async "POST /session/{id}/permissions/{permissionID}"({ context }: AdapterContext, { id, path, body }: Input) {
    const decision = body.response as "once" | "always" | "reject"
    await context.permission.reply({ sessionID: id, requestID: String(path.permissionID), decision })
    return true
  },
}

/** For `adapter.once`: the sessions that this plugin has prompted, from before the host marks them busy until they end. */
export function createAwaitedSet(): Set<string> {
  return new Set()
}

/** For `adapter.once`: the plugin's `noReply` prompts, which the host keeps out of a session until its next step. */
export function createQueuedPrompts(): Recent<string, { at: number; message: ClassicMessage }[]> {
  return new Recent(256)
}

export async function readMessages(adapter: AdapterContext, sessionID: string): Promise<ClassicMessage[]> {
  const stored = await readStored(adapter, sessionID)
  const messages = toClassicMessages(adapter, sessionID, stored, await readSelection(adapter, sessionID))
  const latest = stored.at(-1)?.time.created ?? 0
  const waiting = (adapter.once(createQueuedPrompts).get(sessionID) ?? []).filter(({ at }) => at >= latest)
  return [
    ...messages,
    ...waiting.flatMap(({ message }) => (stored.some(({ id }) => id === message.info.id) ? [] : message)),
  ]
}

/** The plugin API gives only what follows the last compaction. */
async function readStored({ context }: AdapterContext, sessionID: string): Promise<StoredMessage[]> {
  const stored: StoredMessage[] = []
  const route = `/api/session/${encodeURIComponent(sessionID)}/message`
  for (let query: Fields = { order: "asc" }; ; ) {
    const page = await callServer<{ data: StoredMessage[]; cursor: { next?: string } }>(context, "GET", route, {
      query: { ...query, limit: PAGE },
    })
    stored.push(...page.data)
    if (page.data.length < PAGE || !page.cursor.next) return stored
    query = { cursor: page.cursor.next }
  }
}

async function getSession({ context }: AdapterContext, { id }: Input): Promise<Session> {
  return toClassicSession(await context.session.get({ sessionID: id }), context.app.version)
}

async function listSessions(
  { context }: AdapterContext,
  filter: Parameters<Context["session"]["list"]>[0],
  limit: number,
) {
  const sessions: SessionInfo[] = []
  let page = await context.session.list({ ...filter, limit: Math.min(limit, PAGE) })
  sessions.push(...page.data)
  while (sessions.length < limit && page.data.length === PAGE && page.cursor.next) {
    page = await context.session.list({ cursor: page.cursor.next, limit: PAGE })
    sessions.push(...page.data)
  }
  return sessions.slice(0, limit)
}

function isBusy({ time }: SessionInfo): boolean {
  return (time.busy ?? 0) > (time.idle ?? 0)
}

// Sessions as a whole: listing, creating, changing and ending them.

import type { Project } from "@opencode/client"
import type { Session, SessionStatus } from "@opencode-ai/sdk/v2"
import { readModelRef } from "../../../../convert/models.ts"
import { markOwnTitle, toClassicSession } from "../../../../convert/sessions.ts"
import type { Context, SessionInfo, StoredMessage } from "../../../../opencode2/context.ts"
import { callServer } from "../../../../opencode2/server.ts"
import { amount, count, fields, json, text } from "../../../../util/plain.ts"
import { toSessionRules } from "../../config/rules.ts"
import type { AdapterContext } from "../../context.ts"
import { readProject } from "../../shapes/project.ts"
import { readSession } from "../../shapes/sessions.ts"
import { createRefusal, type Input, type Routes } from "../routes.ts"
import { refuseBadRequest } from "./checks.ts"
import { callSession, listActive, type Page } from "./host.ts"
import { markUnattended } from "./selection.ts"

type Filter = NonNullable<Parameters<Context["session"]["list"]>[0]>

/** A classic server lists this many sessions unless it is given a limit. */
const PAGE = 100

export const SESSIONS: Routes = {
  "GET /session/{id}": (adapter, { id }) => getSession(adapter, id),

  async "GET /session"(adapter, { query, directory }) {
    const isWholeProject = query.scope === "project" || query.path !== undefined || !query.directory
    const where = isWholeProject ? { project: readProject(adapter).id } : { directory }
    const isBelow = ({ subpath = "" }: SessionInfo): boolean =>
      !query.path || `${subpath}/`.startsWith(`${query.path}/`)
    const sessions = await search(adapter, query, where, isBelow, count(Number(query.limit)) ?? PAGE)
    return Promise.all(sessions.map((session) => readSession(adapter, session)))
  },

  async "GET /experimental/session"(adapter, { query }) {
    const limit = count(Number(query.limit)) ?? PAGE
    const isWanted = ({ time }: SessionInfo): boolean =>
      (query.archived === "true" || !time.archived) && !(time.updated >= Number(query.cursor))
    const found = await search(adapter, query, { directory: query.directory }, isWanted, limit + 1)
    const projects = await callServer<Project[]>(adapter.context, "GET", "/api/project")
    const sessions = await Promise.all(
      found.slice(0, limit).map(async (session) => {
        const project = projects.find(({ id }) => id === session.projectID)
        const summary = project && { id: project.id, name: project.name, worktree: project.canonical }
        return { ...(await readSession(adapter, session)), project: summary ?? null }
      }),
    )
    const headers = found.length > limit ? { "x-next-cursor": String(sessions.at(-1)?.time.updated) } : undefined
    return Response.json(sessions, { headers })
  },

  async "GET /session/{id}/children"(adapter, { id }) {
    await adapter.context.session.get({ sessionID: id })
    const sessions = await listSessions(adapter, { parentID: id }, () => true, Number.POSITIVE_INFINITY)
    sessions.sort((a, b) => a.time.created - b.time.created)
    return Promise.all(sessions.map((session) => readSession(adapter, session)))
  },

  /** Like a classic server's, it lists only the sessions that are not idle. */
  async "GET /session/status"(adapter, { directory }) {
    const ids = new Set([...adapter.once(createAwaitedSet), ...(await listActive(adapter))])
    const statuses = await Promise.all([...ids].map(async (id) => [id, await readStatus(adapter, id, directory)]))
    return Object.fromEntries(statuses)
  },

  async "POST /session"(adapter, { body, directory }) {
    if (["parentID", "title", "agent"].some((key) => typeof (body[key] ?? "") !== "string")) throw refuseBadRequest()
    const session = await adapter.context.session.create({
      parentID: text(body.parentID),
      title: text(body.title),
      agent: text(body.agent),
      model: readModelRef(body.model),
      metadata: markOwnTitle(body.metadata ? json(body.metadata) : undefined, text(body.parentID)),
      permissions: toSessionRules(adapter.plugin, body.permission),
      location: body.parentID ? undefined : { directory },
    })
    markUnattended(session.id)
    return toSession(adapter, session)
  },

  async "PATCH /session/{id}"(adapter, { id: sessionID, body }) {
    const { permissions: before = [], parentID, metadata } = await adapter.context.session.get({ sessionID })
    const added = toSessionRules(adapter.plugin, body.permission)
    const archived = amount(fields(body.time).archived)
    const change = {
      title: text(body.title),
      metadata:
        parentID && (body.title || (body.metadata && metadata?.ocp))
          ? markOwnTitle(json(body.metadata ?? metadata), parentID)
          : body.metadata,
      permissions: added && [...before, ...added],
      archived: archived === undefined ? undefined : archived > 0,
    }
    await callSession(adapter, "PATCH", [sessionID], { body: change })
    return getSession(adapter, sessionID)
  },

  async "DELETE /session/{id}"({ context }, { id }) {
    await context.session.remove({ sessionID: id })
    return true
  },

  /** A classic server has nothing against a session that does not exist. */
  async "POST /session/{id}/abort"(adapter, { id: sessionID }) {
    if (await findSession(adapter, sessionID)) await adapter.context.session.interrupt({ sessionID })
    return true
  },

  /** It says whether a subagent was at work in the foreground. */
  async "POST /experimental/session/{id}/background"(adapter, { id }) {
    const last = await readLastStep(adapter, id)
    const isDelegating = last?.content.some(
      (call) =>
        call.type === "tool" && call.state.status === "running" && adapter.toolNames.classicName(call.name) === "task",
    )
    if (isDelegating) await callSession(adapter, "POST", [id, "background"])
    return isDelegating ?? false
  },

  /** The answer is that of a classic server on which sharing is off. */
  async "POST /session/{id}/share"(adapter, { id }) {
    await getSession(adapter, id)
    const message = "it tried to share a session, which this host cannot do"
    adapter.plugin.report.problem("client-route:POST /session/{id}/share", message)
    throw createRefusal(500, { _tag: "InternalServerError" })
  },

  "DELETE /session/{id}/share": (adapter, { id }) => getSession(adapter, id),
}

/** For `adapter.once`: the sessions that this plugin has prompted, from before the host marks them busy until they end. */
export function createAwaitedSet(): Set<string> {
  return new Set()
}

export async function getSession(adapter: AdapterContext, sessionID: string): Promise<Session> {
  return readSession(adapter, await adapter.context.session.get({ sessionID }))
}

export function toSession({ context }: AdapterContext, session: SessionInfo): Session {
  return toClassicSession(session, context.app.version)
}

export function findSession({ context }: AdapterContext, sessionID: string): Promise<SessionInfo | undefined> {
  return context.session.get({ sessionID }).catch(() => undefined)
}

async function readStatus(adapter: AdapterContext, id: string, directory: string): Promise<SessionStatus | undefined> {
  if ((await findSession(adapter, id))?.location.directory !== directory) return undefined
  const retry = (await readLastStep(adapter, id))?.retry
  return retry
    ? { type: "retry", attempt: retry.attempt, message: retry.error.message, next: retry.at }
    : { type: "busy" }
}

/** The session's latest step, unless it is over. */
async function readLastStep(adapter: AdapterContext, id: string) {
  const query = { type: "assistant", order: "desc", limit: 1 }
  const page = await callSession<Page<StoredMessage>>(adapter, "GET", [id, "message"], { query }).catch(() => undefined)
  const [last] = page?.data ?? []
  return last?.type === "assistant" && !last.time.completed ? last : undefined
}

/** With the filters that both lists of a classic server have. */
function search(
  adapter: AdapterContext,
  query: Input["query"],
  where: Filter,
  isWanted: (session: SessionInfo) => boolean,
  limit: number,
): Promise<SessionInfo[]> {
  const filter = { ...where, search: query.search, ...(query.roots === "true" && { parentID: null }) }
  const isRecent = ({ time }: SessionInfo): boolean => !(time.updated < Number(query.start))
  return listSessions(adapter, filter, (session) => isRecent(session) && isWanted(session), limit)
}

/** The one that was changed last comes first. */
async function listSessions(
  { context }: AdapterContext,
  filter: Filter,
  isWanted: (session: SessionInfo) => boolean,
  limit: number,
): Promise<SessionInfo[]> {
  const sessions: SessionInfo[] = []
  for (let next = filter; ; ) {
    const { data, cursor } = await context.session.list({ ...next, limit: PAGE })
    sessions.push(...data.filter(isWanted))
    if (sessions.length >= limit || data.length < PAGE || !cursor.next) return sessions.slice(0, limit)
    next = { cursor: cursor.next }
  }
}

// The routes under /api of a classic server. They are an earlier form of the API of 2.x, which has nearly all of them.

import type * as V2 from "@opencode/client"
import type * as Classic from "@opencode-ai/sdk/v2"
import { toEarlyMessage, toEarlyPermission, toEarlyRevert } from "../../../../convert/second-engine/sessions.ts"
import type { SessionInfo, StoredMessage } from "../../../../opencode2/context.ts"
import { callServer } from "../../../../opencode2/server.ts"
import { count, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { readProject } from "../../shapes/project.ts"
import { createRefusal, type Handler, type Input, type Routes } from "../routes.ts"
import { clearRevert } from "./branches.ts"
import { callSession, type Page } from "./host.ts"
import {
  findPermission,
  listPermissions,
  listQuestions,
  rejectQuestion,
  replyToPermission,
  replyToQuestion,
} from "./requests.ts"
import { followLog, keepLog, readLog } from "./second-log.ts"
import { markUnattended } from "./selection.ts"
import { toSession } from "./sessions.ts"

type Data<Value> = { data: Value }

const PAGE = 50

const ROUTES: Routes = {
  async "GET /api/session"(adapter, { query }) {
    const { limit, order, search, project, subpath, cursor, directory } = query
    const filter = cursor ? { limit, cursor } : { limit, order, search, project, subpath, directory }
    const page = await callServer<Page<SessionInfo>>(adapter.context, "GET", "/api/session", { query: filter })
    return { ...page, data: page.data.map((session) => toSessionInfo(adapter, session)) }
  },

  async "POST /api/session"(adapter, { body, directory }) {
    const call = { body: { location: { directory }, ...body } }
    const { data } = await callServer<Data<SessionInfo>>(adapter.context, "POST", "/api/session", call)
    markUnattended(data.id)
    keepLog(adapter, data.id)
    return { data: toSessionInfo(adapter, data) }
  },

  "GET /api/session/active": ({ context }) => callServer(context, "GET", "/api/session/active"),

  "GET /api/session/{id}": async (adapter, { id }) => ({
    data: toSessionInfo(adapter, (await callSession<Data<SessionInfo>>(adapter, "GET", [id])).data),
  }),

  "POST /api/session/{id}/agent": pass("agent"),
  "POST /api/session/{id}/model": pass("model"),

  "POST /api/session/{id}/interrupt": pass("interrupt"),
  "POST /api/session/{id}/revert/clear": (adapter, { id }) => clearRevert(adapter, id),
  "POST /api/session/{id}/revert/commit": pass("revert", "commit"),
  "POST /api/session/{id}/compact": refuseAsUnfinished("compact"),
  "POST /api/session/{id}/wait": refuseAsUnfinished("wait"),

  async "POST /api/session/{id}/revert/stage"(adapter, { id, body }) {
    const { data } = await callSession<Data<V2.SessionRevert>>(adapter, "POST", [id, "revert", "stage"], { body })
    return { data: toEarlyRevert(data) }
  },

  async "POST /api/session/{id}/prompt"(adapter, { id: sessionID, body: { prompt, ...rest } }) {
    const body = { ...rest, ...fields(prompt) }
    const { data } = await callSession<Data<V2.SessionInboxUser>>(adapter, "POST", [sessionID, "prompt"], { body })
    const admittedSeq = readLog(sessionID).find((entry) => entry.data.messageID === data.id)?.durable.seq
    return {
      data: { admittedSeq, id: data.id, sessionID, prompt, delivery: data.delivery, timeCreated: data.time.created },
    }
  },

  async "GET /api/session/{id}/context"(adapter, { id }) {
    const { data } = await callSession<Data<StoredMessage[]>>(adapter, "GET", [id, "context"])
    return { data: data.flatMap((item) => toEarlyMessage(adapter.toolNames, id, item)) }
  },

  async "GET /api/session/{id}/message"(adapter, { id, query: { limit, order, cursor } }) {
    const page = await callSession<Page<StoredMessage>>(adapter, "GET", [id, "message"], {
      query: { limit, order, cursor },
    })
    return { ...page, data: page.data.flatMap((item) => toEarlyMessage(adapter.toolNames, id, item)) }
  },

  async "GET /api/session/{id}/message/{messageID}"(adapter, { id, path: { messageID = "" } }) {
    const { data } = await callSession<Data<StoredMessage>>(adapter, "GET", [id, "message", messageID])
    return { data: toEarlyMessage(adapter.toolNames, id, data)[0] }
  },

  "GET /api/session/{id}/history": inSession((_adapter, { id, query }) => {
    const [events, limit] = [readLog(id, query.after), count(Number(query.limit)) ?? PAGE]
    return { data: events.slice(0, limit), hasMore: events.length > limit }
  }),

  "GET /api/session/{id}/event": inSession((_adapter, { id, query, signal }) => followLog(id, query.after, signal)),

  "GET /api/permission/request": async (adapter, { directory }) => ({
    location: toLocation(adapter, directory),
    data: (await listPermissions(adapter, directory)).map(toEarlyPermission),
  }),

  async "GET /api/permission/saved"({ context }, { query: { projectID }, directory }) {
    const call = { query: { projectID }, directory }
    const { data } = await callServer<Data<V2.PermissionSavedInfo[]>>(context, "GET", "/api/permission/saved", call)
    return { data: data.map(({ id, projectID, action, resource }) => ({ id, projectID, action, resource })) }
  },

  "DELETE /api/permission/saved/{id}": ({ context }, { id }) =>
    callServer(context, "DELETE", `/api/permission/saved/${encodeURIComponent(id)}`),

  "POST /api/session/{id}/permission"(adapter, { id, body }) {
    const { callID, ...source } = fields(body.source)
    const request = { ...body, source: body.source && { ...source, id: callID } }
    return callSession(adapter, "POST", [id, "permission"], { body: request })
  },

  "GET /api/session/{id}/permission": inSession(async (adapter, { id, directory }) => ({
    data: (await listPermissions(adapter, directory))
      .filter(({ sessionID }) => sessionID === id)
      .map(toEarlyPermission),
  })),

  "GET /api/session/{id}/permission/{requestID}": inSession(async (adapter, input) => ({
    data: toEarlyPermission(await findPermission(adapter, input)),
  })),

  "POST /api/session/{id}/permission/{requestID}/reply": inSession(
    async (...call) => void (await replyToPermission(...call)),
  ),

  "GET /api/question/request": async (adapter, { directory }) => ({
    location: toLocation(adapter, directory),
    data: (await listQuestions(adapter, directory)).map(({ asked }) => asked),
  }),

  "GET /api/session/{id}/question": inSession(async (adapter, { id, directory }) => ({
    data: (await listQuestions(adapter, directory)).flatMap(({ asked }) => (asked.sessionID === id ? asked : [])),
  })),

  "POST /api/session/{id}/question/{requestID}/reply": inSession(
    async (...call) => void (await replyToQuestion(...call)),
  ),
  "POST /api/session/{id}/question/{requestID}/reject": inSession(
    async (...call) => void (await rejectQuestion(...call)),
  ),
}

/** Both hosts refuse with the same bodies here. A session that a plugin changes through these routes gets their events. */
export const SECOND_API: Routes = Object.fromEntries(
  Object.entries(ROUTES).map(([route, handler]): [string, Handler] => [
    route,
    async (adapter, input) => {
      if (/^POST .*\{id\}/.test(route)) keepLog(adapter, input.id)
      try {
        return await handler(adapter, input)
      } catch (error) {
        const { status, answer, message } = fields(error)
        const { status: _status, ...body } = fields(error)
        throw typeof status === "number" && !answer ? createRefusal(status, { ...body, message }) : error
      }
    },
  ]),
)

/** A route that the host has as it is, and that answers nothing. */
function pass(...route: string[]): Handler {
  return async (adapter, { id, body }) => {
    await callSession(adapter, "POST", [id, ...route], { body })
  }
}

/** A route that 1.x has announced and does not serve. */
function refuseAsUnfinished(action: string): Handler {
  const message = `Session ${action} is not available yet`
  return inSession(() => {
    throw createRefusal(503, { _tag: "ServiceUnavailableError", message, service: `session.${action}` })
  })
}

/** Runs a handler in the project of the route's session. */
function inSession(handler: Handler): Handler {
  return async (adapter, input: Input) => {
    const { data } = await callSession<Data<SessionInfo>>(adapter, "GET", [input.id])
    return handler(adapter, { ...input, directory: data.location.directory })
  }
}

function toLocation(adapter: AdapterContext, directory: string): Classic.LocationInfo {
  const { id, worktree } = readProject(adapter)
  return { directory, project: { id, directory: worktree } }
}

function toSessionInfo(adapter: AdapterContext, session: SessionInfo): Classic.SessionV2Info {
  const { id, parentID, agent, model, cost, tokens, location, subpath, revert } = session
  const { projectID, title, time } = toSession(adapter, session)
  return {
    id,
    parentID,
    projectID,
    agent,
    model,
    cost,
    tokens,
    time,
    title,
    location,
    subpath,
    revert: revert && toEarlyRevert(revert),
  }
}

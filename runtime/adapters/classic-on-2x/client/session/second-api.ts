// The routes under /api of a classic server. They are an earlier form of the API of 2.x, which has nearly all of them.

import type * as V2 from "@opencode/client"
import type * as Classic from "@opencode-ai/sdk/v2"
import { readStoredPrompt } from "../../../../convert/messages.ts"
import { toClassicPermissionRequest } from "../../../../convert/permissions.ts"
import type { PermissionRequest, SessionInfo, StoredMessage, StoredToolCall } from "../../../../opencode2/context.ts"
import { callServer } from "../../../../opencode2/server.ts"
import { readInboxPosition } from "../../../../opencode2/workarounds/stored-messages.ts"
import { swallow } from "../../../../report/trace.ts"
import { type Fields, fields } from "../../../../util/plain.ts"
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
import { markUnattended } from "./selection.ts"
import { toSession } from "./sessions.ts"

type Data<Value> = { data: Value }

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
    return { data: toRevert(data) }
  },

  async "POST /api/session/{id}/prompt"(adapter, { id: sessionID, body: { prompt, ...rest } }) {
    const body = { ...rest, ...fields(prompt) }
    const { data } = await callSession<Data<V2.SessionInboxUser>>(adapter, "POST", [sessionID, "prompt"], { body })
    const admittedSeq = await readInboxPosition(data.id).catch(swallow("reading the inbox"))
    return {
      data: { admittedSeq, id: data.id, sessionID, prompt, delivery: data.delivery, timeCreated: data.time.created },
    }
  },

  async "GET /api/session/{id}/context"(adapter, { id }) {
    const { data } = await callSession<Data<StoredMessage[]>>(adapter, "GET", [id, "context"])
    return { data: data.flatMap((item) => toMessage(adapter, id, item)) }
  },

  async "GET /api/session/{id}/message"(adapter, { id, query: { limit, order, cursor } }) {
    const page = await callSession<Page<StoredMessage>>(adapter, "GET", [id, "message"], {
      query: { limit, order, cursor },
    })
    return { ...page, data: page.data.flatMap((item) => toMessage(adapter, id, item)) }
  },

  async "GET /api/session/{id}/message/{messageID}"(adapter, { id, path: { messageID = "" } }) {
    const { data } = await callSession<Data<StoredMessage>>(adapter, "GET", [id, "message", messageID])
    return { data: toMessage(adapter, id, data)[0] }
  },

  "GET /api/permission/request": async (adapter, { directory }) => ({
    location: toLocation(adapter, directory),
    data: (await listPermissions(adapter, directory)).map(toPermission),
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
    data: (await listPermissions(adapter, directory)).filter(({ sessionID }) => sessionID === id).map(toPermission),
  })),

  "GET /api/session/{id}/permission/{requestID}": inSession(async (adapter, input) => ({
    data: toPermission(await findPermission(adapter, input)),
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

/** Both hosts refuse with the same bodies here. */
export const SECOND_API: Routes = Object.fromEntries(
  Object.entries(ROUTES).map(([route, handler]): [string, Handler] => [
    route,
    async (adapter, input) => {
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
    revert: revert && toRevert(revert),
  }
}

function toRevert({ files = [], ...revert }: V2.SessionRevert): Classic.RevertState {
  const diff = files
    .map(({ patch }) => patch)
    .join("")
    .trim()
  return { ...revert, diff, files: files.map(({ file, more: _more, ...change }) => ({ path: file, ...change })) }
}

function toPermission(request: PermissionRequest): Classic.PermissionV2Request {
  const { id, sessionID, resources, save, metadata } = request
  const { permission: action, tool } = toClassicPermissionRequest(request)
  return { id, sessionID, action, resources, save, metadata, source: tool && { type: "tool", ...tool } }
}

/** The kinds that 1.x lacks, such as the end of a turn, are left out. */
function toMessage(adapter: AdapterContext, sessionID: string, item: StoredMessage): Fields[] {
  const { ocp: _ours, ...metadata } = item.metadata ?? {}
  const head = { id: item.id, type: item.type, time: item.time, ...(Object.keys(metadata).length && { metadata }) }
  switch (item.type) {
    case "agent-switched":
      return [{ ...head, agent: item.agent }]
    case "model-switched":
      return [{ ...head, model: item.model }]
    case "user": {
      const { text: words, files, agents } = readStoredPrompt(item)
      const attached = item.files?.length ? files?.map(({ uri, mime, name }) => ({ uri, mime, name })) : undefined
      return [{ ...head, text: words, files: attached, agents: agents?.length ? agents : undefined }]
    }
    case "synthetic":
      return [{ ...head, sessionID, text: item.text }]
    case "system":
      return [{ ...head, text: item.text }]
    case "shell":
      return [{ ...head, callID: item.shellID, command: item.command, output: item.output?.output ?? "" }]
    case "compaction":
      return item.status === "completed" ? [{ ...head, reason: item.reason, summary: item.summary, recent: "" }] : []
    case "assistant": {
      const {
        agent,
        model,
        snapshot,
        finish,
        cost,
        tokens,
        error,
        time: { created, completed },
      } = item
      const content = item.content.map((each, at) =>
        each.type === "tool" ? toCall(adapter, each) : { type: each.type, id: `${each.type}-${at}`, text: each.text },
      )
      const step = { agent, model, content, snapshot, finish, cost, tokens, error: error && toError(error) }
      return [{ ...head, time: { created, completed }, ...step }]
    }
    default:
      return []
  }
}

function toCall({ toolNames }: AdapterContext, { id, name, state, time }: StoredToolCall): Fields {
  const call = { type: "tool", id, name: toolNames.classicName(name), time }
  if (state.status === "streaming") return { ...call, state: { status: "pending", input: state.input } }
  const { status, metadata: structured = {} } = state
  const content = ("content" in state && state.content) || []
  const error = state.status === "error" ? toError(state.error) : undefined
  return { ...call, state: { status, input: toolNames.classicArgs(name, state.input), content, structured, error } }
}

function toError({ message }: V2.SessionStructuredError): Classic.SessionErrorUnknown {
  return { type: "unknown", message }
}

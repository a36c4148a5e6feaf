// Permission requests and questions.

import type { PermissionRequest, PermissionV2Request, QuestionRequest } from "@opencode-ai/sdk/v2"
import type { Input } from "../../../../plugin/routes/table.ts"
import { type Handler, type Host, located, type Routes, readSession, refuseUnknown } from "./routes.ts"

type Pending = { permission: PermissionRequest; question: QuestionRequest }

const NAMES = { permission: "Permission", question: "Question" }

export const REQUESTS: Routes = {
  "GET /api/permission/request": located(async ({ call }) =>
    (await call<PermissionRequest[]>("GET /permission")).map(toPermission),
  ),
  "GET /api/session/{id}/permission": async (host, { id }) => ({
    data: (await listPending(host, "permission", id)).map(toPermission),
  }),
  "GET /api/session/{id}/permission/{requestID}": async (host, input) => ({
    data: toPermission(await findPending(host, "permission", input)),
  }),
  "POST /api/session/{id}/permission/{requestID}/reply": answer("permission", "reply"),

  "GET /api/question/request": located(({ call }) => call("GET /question")),
  "GET /api/session/{id}/question": async (host, { id }) => ({ data: await listPending(host, "question", id) }),
  "POST /api/session/{id}/question/{requestID}/reply": answer("question", "reply"),
  "POST /api/session/{id}/question/{requestID}/reject": answer("question", "reject"),
}

async function listPending<Kind extends keyof Pending>(host: Host, kind: Kind, id: string): Promise<Pending[Kind][]> {
  await readSession(host, id)
  return (await host.call<Pending[Kind][]>(`GET /${kind}`)).filter(({ sessionID }) => sessionID === id)
}

async function findPending<Kind extends keyof Pending>(host: Host, kind: Kind, input: Input): Promise<Pending[Kind]> {
  const { requestID } = input.path
  const found = (await listPending(host, kind, input.id)).find(({ id }) => id === requestID)
  if (!found) throw refuseUnknown(NAMES[kind], `${NAMES[kind]} request`, { requestID })
  return found
}

function answer(kind: keyof Pending, action: string): Handler {
  return async (host, input) => {
    await host.call(`POST /${kind}/${(await findPending(host, kind, input)).id}/${action}`, { body: input.body })
  }
}

function toPermission(request: PermissionRequest): PermissionV2Request {
  const { id, sessionID, permission: action, patterns: resources, always: save, metadata, tool } = request
  return { id, sessionID, action, resources, save, metadata, source: tool && { type: "tool", ...tool } }
}

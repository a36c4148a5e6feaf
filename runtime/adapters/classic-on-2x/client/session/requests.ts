// What a session waits for the user to answer: permissions and questions.

import type { FormInfo } from "@opencode/client"
import type { QuestionRequest } from "@opencode-ai/sdk/v2"
import { toClassicQuestionRequest } from "../../../../convert/events/requests.ts"
import type { Located, PermissionRequest } from "../../../../opencode2/context.ts"
import { callServer } from "../../../../opencode2/server.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { type Fields, text, texts } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { readPermissionRequest } from "../../shapes/permissions.ts"
import { createRefusal, type Input, type Routes } from "../routes.ts"
import { requireList } from "./checks.ts"
import { callSession } from "./host.ts"

const REPLIES = ["once", "always", "reject"]

export const REQUESTS: Routes = {
  "GET /permission": async (adapter, { directory }) =>
    Promise.all((await listPermissions(adapter, directory)).map((each) => readPermissionRequest(adapter, each))),

  "POST /permission/{requestID}/reply": replyToPermission,

  async "POST /session/{id}/permissions/{requestID}"(adapter, input) {
    readBody(input, { response: REPLIES })
    const { location } = await adapter.context.session.get({ sessionID: input.id })
    return replyToPermission(adapter, { ...input, directory: location.directory, body: { reply: input.body.response } })
  },

  "GET /question": async (adapter, { directory }) =>
    (await listQuestions(adapter, directory)).map(({ asked }) => asked),

  "POST /question/{requestID}/reply": replyToQuestion,

  "POST /question/{requestID}/reject": rejectQuestion,
}

/** Without the requests by which OCP shows its warnings. */
export async function listPermissions({ context }: AdapterContext, directory: string): Promise<PermissionRequest[]> {
  const { data } = await callServer<Located<PermissionRequest[]>>(context, "GET", "/api/permission/request", {
    directory,
  })
  return data.filter(({ action }) => !action.startsWith("ocp."))
}

export async function findPermission(adapter: AdapterContext, { directory, path }: Input): Promise<PermissionRequest> {
  const request = (await listPermissions(adapter, directory)).find(({ id }) => id === path.requestID)
  if (!request) throw refuseUnknown("Permission", path)
  return request
}

export async function replyToPermission(adapter: AdapterContext, input: Input): Promise<true> {
  readBody(input, { reply: REPLIES })
  const { id, sessionID } = await findPermission(adapter, input)
  const body = { decision: input.body.reply, message: text(input.body.message) }
  await callSession(adapter, "POST", [sessionID, "permission", id, "reply"], { body })
  return true
}

/** The host asks its questions as forms. */
export async function listQuestions(
  { context }: AdapterContext,
  directory: string,
): Promise<{ form: FormInfo; asked: QuestionRequest }[]> {
  const { data } = await callServer<Located<FormInfo[]>>(context, "GET", "/api/form", { directory })
  const forms = data.filter(({ metadata }) => metadata?.kind === "question")
  return forms.map((form) => ({ form, asked: toClassicQuestionRequest(form as never) }))
}

export async function replyToQuestion(adapter: AdapterContext, input: Input): Promise<true> {
  requireList(input.body, "answers")
  const { id, sessionID, fields } = await findForm(adapter, input)
  const answers = (input.body.answers as unknown[]).map((labels) => texts(labels) ?? [])
  const answer = fields.flatMap(({ key, type }, at) => {
    const labels = answers[at] ?? []
    return labels.length ? [[key, type === "multiselect" ? labels : labels.join(", ")]] : []
  })
  await callSession(adapter, "POST", [sessionID, "form", id, "reply"], { body: { answer: Object.fromEntries(answer) } })
  return true
}

export async function rejectQuestion(adapter: AdapterContext, input: Input): Promise<true> {
  const { id, sessionID } = await findForm(adapter, input)
  await callSession(adapter, "DELETE", [sessionID, "form", id])
  return true
}

async function findForm(adapter: AdapterContext, { directory, path }: Input): Promise<FormInfo> {
  const question = (await listQuestions(adapter, directory)).find(({ asked }) => asked.id === path.requestID)
  if (!question) throw refuseUnknown("Question", path)
  return question.form
}

function refuseUnknown(kind: "Permission" | "Question", { requestID }: Fields): Error {
  const message = `${kind} request not found: ${requestID}`
  return createRefusal(404, { _tag: `${kind}NotFoundError`, requestID, message })
}

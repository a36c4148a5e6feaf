// What the host asks the user: permissions, and questions, which are one kind of form on 2.x.

import type { PermissionRequest, QuestionInfo, QuestionRequest } from "@opencode-ai/sdk/v2"
import type { EventData } from "../../opencode2/context.ts"
import { fields, text } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import type { Handlers } from "./to-classic.ts"

type Form = EventData["form.created"]["form"]

const OPEN_REQUESTS = 256

export function createRequestHandlers(
  describe: (request: EventData["permission.asked"]) => Promise<PermissionRequest>,
): Handlers {
  /** OCP's warnings, which it raises as permission requests where no TUI can show them. */
  const warnings = new Recent<string, true>(OPEN_REQUESTS)
  /** The keys of each open form's questions. */
  const questions = new Recent<string, string[]>(OPEN_REQUESTS)

  return {
    async "permission.asked"(request) {
      if (!request.action.startsWith("ocp.")) {
        return [{ type: "permission.asked", properties: await describe(request) }]
      }
      warnings.set(request.id, true)
      return []
    },
    "permission.replied": (properties) =>
      warnings.delete(properties.requestID) ? [] : [{ type: "permission.replied", properties }],
    "form.created"({ form }) {
      if (form.metadata?.kind !== "question") return []
      questions.set(
        form.id,
        form.fields.map(({ key }) => key),
      )
      return [{ type: "question.asked", properties: toClassicQuestionRequest(form) }]
    },
    "form.replied"({ id: requestID, sessionID, answer }) {
      const answers = questions.get(requestID)?.map((key) => [answer[key] ?? []].flat().map(String))
      questions.delete(requestID)
      return answers ? [{ type: "question.replied", properties: { sessionID, requestID, answers } }] : []
    },
    "form.cancelled": ({ id: requestID, sessionID }) =>
      questions.delete(requestID) ? [{ type: "question.rejected", properties: { sessionID, requestID } }] : [],
  }
}

export function toClassicQuestionRequest({ id, sessionID, metadata, fields: asked }: Form): QuestionRequest {
  const questions = asked.map(({ title = "", description, ...field }): QuestionInfo => {
    const options = ("options" in field && field.options) || []
    return {
      question: description ?? title,
      header: title,
      options: options.map(({ label, description = "" }) => ({ label, description })),
      ...(field.type === "multiselect" && { multiple: true }),
    }
  })
  const [messageID, callID] = [fields(metadata?.tool).messageID, fields(metadata?.tool).id].map(text)
  return { id, sessionID, questions, ...(messageID && callID && { tool: { messageID, callID } }) }
}

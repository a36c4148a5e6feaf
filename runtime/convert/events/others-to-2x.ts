// The events of OpenCode 1.x that are not about a session's messages, as those of 2.x.

import type * as Classic from "@opencode-ai/sdk/v2"
import type { EventData } from "../../opencode2/context.ts"
import { Recent } from "../../util/recent.ts"

export type Emit = <Type extends keyof EventData>(type: Type, data: EventData[Type]) => void

export function createOtherTranslator(emit: Emit): (event: Classic.Event) => void {
  const asked = new Recent<string, Classic.QuestionInfo[]>(64)

  function answered({ sessionID, requestID: id, answers }: Classic.EventQuestionReplied["properties"]): void {
    const values = answers.map((labels, at) => [`q${at}`, asked.get(id)?.[at]?.multiple ? labels : labels[0]])
    emit("form.replied", { id, sessionID, answer: Object.fromEntries(values) })
  }

  return ({ type, properties }) => {
    if (type === "question.asked") {
      asked.set(properties.id, properties.questions)
      emit("form.created", { form: toForm(properties) })
    } else if (type === "question.replied") answered(properties)
    else if (type === "question.rejected")
      emit("form.cancelled", { id: properties.requestID, sessionID: properties.sessionID })
    else if (type === "file.watcher.updated") emit("filesystem.changed", properties)
    // 2.x has kept these as they were. A terminal's record is the host's own, which it goes on editing.
    else if (/^(tui|pty|installation|vcs)\./.test(type))
      emit(type as keyof EventData, structuredClone(properties) as never)
  }
}

/** 2.x asks the model's questions as a form with one field for each. */
function toForm({ id, sessionID, questions, tool }: Classic.QuestionRequest): EventData["form.created"]["form"] {
  const fields = questions.map(({ header: title, question: description, options, multiple, custom = true }, at) => ({
    key: `q${at}`,
    title,
    description,
    type: multiple ? ("multiselect" as const) : ("string" as const),
    options: options.map(({ label, description }) => ({ value: label, label, description })),
    custom,
  }))
  const metadata = { kind: "question", tool: tool && { messageID: tool.messageID, id: tool.callID } }
  return { id, sessionID, title: "Questions", metadata, fields: fields as never }
}

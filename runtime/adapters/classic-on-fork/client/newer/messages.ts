// Classic messages in the form of the routes under `/api`.

import type { Message, Part, ToolPart } from "@opencode-ai/sdk/v2"
import { toV2ModelRef } from "../../../../convert/models.ts"
import { type Fields, fields } from "../../../../util/plain.ts"

export type Item = Fields & { id: string; type: string; time: { created: number } }

export function toItems(messages: { info: Message; parts: Part[] }[]): Item[] {
  const isAutomatic = (id: string): boolean =>
    messages.some(({ info, parts }) => info.id === id && parts.some((part) => part.type === "compaction" && part.auto))

  return messages.flatMap(({ info, parts }): Item | [] => {
    const { id, time, sessionID } = info
    const texts = parts.flatMap((part) => (part.type === "text" && !part.ignored ? part : []))
    const join = (list: typeof texts): string => list.map(({ text }) => text).join("\n")
    if (info.role === "user") {
      const typed = texts.filter(({ synthetic }) => !synthetic)
      if (!typed.length) return texts.length ? { id, time, type: "synthetic", sessionID, text: join(texts) } : []
      const files = parts.flatMap((part) =>
        part.type === "file" ? { uri: part.url, mime: part.mime, name: part.filename } : [],
      )
      return { id, time, type: "user", text: join(typed), ...(files.length && { files }) }
    }
    if (info.summary) {
      const reason = isAutomatic(info.parentID) ? "auto" : "manual"
      return info.finish && !info.error
        ? { id, time, type: "compaction", reason, summary: join(texts), recent: "" }
        : []
    }
    const content = parts.flatMap((part) => {
      if (part.type === "tool") return toCall(part, time.created)
      return part.type === "text" || part.type === "reasoning" ? { type: part.type, id: part.id, text: part.text } : []
    })
    const { agent, finish, cost, tokens } = info
    const error = info.error && toError(fields(info.error.data).message ?? info.error.name)
    return { id, time, type: "assistant", agent, model: toV2ModelRef(info), content, finish, cost, tokens, error }
  })
}

function toCall({ callID: id, tool: name, state }: ToolPart, created: number): Fields {
  const call = { type: "tool", id, name }
  if (state.status === "pending") return { ...call, time: { created }, state: { status: "pending", input: state.raw } }
  const { status, input, metadata: structured = {} } = state
  const { start: ran, end: completed }: Fields = state.time
  const content = state.status === "completed" ? [{ type: "text", text: state.output }] : []
  const error = state.status === "error" ? toError(state.error) : undefined
  return { ...call, time: { created, ran, completed }, state: { status, input, content, structured, error } }
}

function toError(message: unknown): Fields {
  return { type: "unknown", message }
}

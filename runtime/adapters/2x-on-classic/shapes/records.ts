// The stored records of a classic host, in the shapes of 2.x.

import type * as Classic from "@opencode-ai/sdk/v2"
import { toV2Error } from "../../../convert/errors.ts"
import { toV2ModelRef } from "../../../convert/models.ts"
import { toContent } from "../../../convert/results.ts"
import { toTokens } from "../../../convert/sessions.ts"
import type * as V2 from "../../../opencode2/context.ts"
import type { ClassicMessage } from "./messages.ts"
import type { Names } from "./names.ts"

/** The step's own cost. That of its message can include what its subagents spent. */
export function toCost(info: Classic.AssistantMessage, parts: Classic.Part[]): number {
  const finishes = parts.filter((part) => part.type === "step-finish")
  return finishes.length ? finishes.reduce((sum, { cost }) => sum + cost, 0) : info.cost
}

/** The items of `session.context`: the messages from the last finished compaction on. */
export function toStoredMessages(history: ClassicMessage[], names: Names): V2.StoredMessage[] {
  const start = history.findLastIndex(
    ({ info }) => info.role === "assistant" && info.summary && info.finish && !info.error,
  )
  return history.slice(Math.max(0, start)).flatMap(({ info, parts }): V2.StoredMessage | [] => {
    const { id, time } = info
    const texts = parts.filter((part): part is Classic.TextPart => part.type === "text" && !part.ignored)
    const joined = (list: Classic.TextPart[]): string => list.map((part) => part.text).join("\n")
    if (info.role === "user") {
      const typed = texts.filter((part) => !part.synthetic)
      if (typed.length) return { id, time, type: "user", text: joined(typed), files: parts.flatMap(toStoredFile) }
      return texts.length ? { id, time, type: "synthetic", text: joined(texts) } : []
    }
    if (info.summary) {
      const status = info.error ? "failed" : info.finish ? "completed" : "running"
      return { id, time, type: "compaction", status, reason: "auto", summary: joined(texts) }
    }
    const content = parts.flatMap((part): Extract<V2.StoredMessage, { type: "assistant" }>["content"] => {
      if (part.type === "tool") return [toStoredCall(part, names, time.created)]
      return part.type === "text" || part.type === "reasoning" ? [{ type: part.type, text: part.text }] : []
    })
    const { agent, finish, tokens, error } = info
    const usage = { cost: toCost(info, parts), tokens: toTokens(tokens) }
    return {
      id,
      time,
      type: "assistant",
      agent,
      model: toV2ModelRef(info),
      content,
      finish,
      ...usage,
      error: error && toV2Error(error),
    }
  })
}

function toStoredFile(part: Classic.Part): V2.StoredFile | [] {
  if (part.type !== "file") return []
  const { url: uri, mime, filename: name } = part
  if (!uri.startsWith("data:")) return { data: "", mime, name, source: { type: "uri", uri } }
  return { data: uri.slice(uri.indexOf(",") + 1), mime, name, source: { type: "inline" } }
}

function toStoredCall({ callID: id, tool, state }: Classic.ToolPart, names: Names, created: number): V2.StoredToolCall {
  const call = { type: "tool" as const, id, name: names.id(tool) }
  if (state.status === "pending")
    return { ...call, state: { status: "streaming", input: state.raw }, time: { created } }
  const input = names.input(tool, state.input)
  const { metadata = {} } = state
  const time = { created, ran: state.time.start }
  if (state.status === "running") return { ...call, state: { status: "running", input, metadata }, time }
  const outcome =
    state.status === "error"
      ? { status: state.status, error: { type: "tool.execution", message: state.error } }
      : { status: state.status, content: toContent(state) }
  return { ...call, state: { ...outcome, input, metadata }, time: { ...time, completed: state.time.end } }
}

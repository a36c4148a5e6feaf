import type { Fields, RequestMessage, RequestPart, ToolOutcome } from "../../v2/context.ts"
import type { Bridge } from "../bridge.ts"
import { fields, text } from "../plain.ts"
import { GAP } from "./additions.ts"
import type { History, Result, Source } from "./history-read.ts"
import type { Message, Part } from "./messages.ts"
import { withText } from "./results.ts"

/** What a classic host sends for a result that has been pruned, and for a call that never ended. */
const CLEARED = "[Old tool result content cleared]"
const INTERRUPTED = "[Tool execution was interrupted]"

/** The request's messages after a plugin's edits. What it left alone stays the host's own object. */
export function writeHistory(bridge: Bridge, { sources, origins, unseen }: History, messages: Message[]) {
  const written: RequestMessage[] = []
  let next = 0
  const catchUp = (index: number): void => {
    for (let item = unseen[next]; item && item.index < index; item = unseen[++next]) written.push(item.message)
  }

  for (const { info, parts } of messages) {
    const origin = origins.get(info.id)
    if (origin) catchUp(origin.index)
    const content: RequestPart[] = []
    const results: RequestMessage[] = []
    let afterText: "own" | "added" | false = false
    for (const part of parts) {
      const source = sources.get(part.id)
      if (part.type !== "tool") {
        const made = contentOf(bridge, part, source?.part)
        if (!made) continue
        if (made.type === "text" && afterText && (!source || afterText === "added"))
          content.push({ ...made, text: GAP + made.text })
        else content.push(made)
        afterText = made.type === "text" && (source ? "own" : "added")
        continue
      }
      const [call, result] = callOf(bridge, part, source)
      content.push(call)
      const holder = source?.holder
      if (holder?.role === "assistant") content.push(result)
      else if (holder?.content.length === 1 && holder.content[0] === result) results.push(holder)
      else results.push({ role: "tool", content: [result] })
    }
    if (!content.length) continue
    const message = origin?.message ?? { id: info.id, role: info.role, content: [] }
    const same = content.length === message.content.length && content.every((item, n) => item === message.content[n])
    written.push(same ? message : { ...message, content }, ...results)
  }
  catchUp(Number.POSITIVE_INFINITY)
  return written
}

function contentOf({ guest }: Bridge, part: Part, source: RequestPart | undefined): RequestPart | undefined {
  if (part.type === "text" || part.type === "reasoning") {
    if (part.ignored) return undefined
    if (source?.type === part.type && source.text === part.text) return source
    const words = text(part.text)
    return words ? { ...(source?.type === part.type && source), type: part.type, text: words } : undefined
  }
  if (part.type !== "file") return undefined
  if (!source) guest.report.problem("history-file", "a file that it adds to the history does not reach the model")
  return source?.type === "text" ? undefined : source
}

function callOf({ words }: Bridge, part: Part, source: Source | undefined): [RequestPart, Result] {
  const old = source?.part.type === "tool-call" ? source.part : undefined
  const state = fields(part.state)
  const id = String(part.callID)
  const name = old && words.classicName(old.name) === part.tool ? old.name : words.hostName(String(part.tool))
  const input = words.hostArgs(name, fields(state.input))
  const named = old?.id === id && old.name === name
  const call: RequestPart =
    named && sameFields(fields(old.input), input) ? old : { ...old, type: "tool-call", id, name, input }

  const failed = state.status !== "completed"
  const cleared = fields(state.time).compacted
  const output = String((failed ? (state.error ?? INTERRUPTED) : cleared ? CLEARED : state.output) ?? "")
  const was = source?.result
  if (was && named && output === source.output && failed === (was.result.type === "error")) return [call, was]
  const result: ToolOutcome =
    !failed && !cleared && was?.result.type === "content"
      ? { type: "content", value: withText(was.result.value, output) }
      : { type: failed ? "error" : "text", value: output }
  return [call, { ...was, type: "tool-result", id, name, result }]
}

function sameFields(one: Fields, other: Fields): boolean {
  const keys = Object.keys(one)
  return keys.length === Object.keys(other).length && keys.every((key) => one[key] === other[key])
}

import { isDeepStrictEqual } from "node:util"
import type { FilePart, Part, ToolPart } from "@opencode-ai/sdk/v2"
import type { CallPart, RequestMessage, RequestPart, ResultPart, ToolOutcome } from "../../opencode2/context.ts"
import { CLEARED, INTERRUPTED } from "../../tools/result-texts.ts"
import { sameMembers } from "../../util/in-place.ts"
import { type Fields, fields, text } from "../../util/plain.ts"
import { toHostText } from "../calls/index.ts"
import type { ClassicMessage } from "../messages.ts"
import { type ClassicNames, toClassicMedia } from "../parts.ts"
import { GAP } from "../prompts.ts"
import { toFiles } from "../results.ts"
import type { History } from "./as-classic.ts"
import { holdsText } from "./attachments.ts"
import type { Source } from "./source.ts"

const SENT = new Set(["text", "reasoning", "tool", "file"])

/**
 * The request's messages after a plugin's edits. What it left alone stays the host's own object. It may have left
 * anything in `messages`, so their fields are checked as they are read.
 */
export function writeHistory(
  names: ClassicNames,
  { origins, sources, unseen }: History,
  messages: ClassicMessage[],
  toMedia: (file: FilePart) => RequestPart | undefined,
): RequestMessage[] {
  const written: RequestMessage[] = []
  let next = 0

  function catchUp(index: number): void {
    for (let item = unseen[next]; item && item.index < index; item = unseen[++next]) written.push(item.message)
  }

  for (const { info, parts } of messages) {
    const origin = origins.get(info.id)
    if (origin) catchUp(origin.index)
    const content: RequestPart[] = []
    const results: RequestMessage[] = []
    let lastWasNew = false
    for (const part of parts) {
      if (!SENT.has(part.type)) continue
      let source = sources.get(part.id)
      if (source?.shown) {
        if (source.shown.every((each) => isAsShown(parts, each))) {
          if (source.shown[0]?.id === part.id) content.push(source.part)
          lastWasNew = false
          continue
        }
        source = undefined
      }
      const isNewFile = part.type === "file" && isNewMedia(part, source?.part)
      const made =
        part.type === "tool" ? toCall(names, part, source) : isNewFile ? toMedia(part) : toContent(part, source?.part)
      if (!made) continue
      const apart = made.type === "text" && (!source || lastWasNew) && content.at(-1)?.type === "text"
      content.push(apart ? { ...made, text: GAP + made.text } : made)
      lastWasNew = !source
      if (made.type !== "tool-call") continue
      const result = toResult(made, fields(fields(part).state), source?.call)
      const holder = source?.call?.holder
      if (holder?.role === "assistant") content.push(result)
      else
        results.push(
          holder?.content.length === 1 && holder.content[0] === result ? holder : { role: "tool", content: [result] },
        )
    }
    if (!content.length) continue
    const message = origin?.message ?? { id: info.id, role: info.role, content: [] }
    written.push(sameItems(content, message.content) ? message : withContent(message, content))
    for (const result of results) written.push(result)
  }
  catchUp(Number.POSITIVE_INFINITY)
  return written
}

/** The copy keeps the message's class, which is the only way to that of a file. */
export function withContent(message: RequestMessage, content: RequestPart[]): RequestMessage {
  return Object.setPrototypeOf({ ...message, content }, Object.getPrototypeOf(message))
}

function isAsShown(parts: Part[], shown: { id: string; text: string }): boolean {
  return parts.some((part) => part.id === shown.id && part.type === "text" && part.text === shown.text && !part.ignored)
}

/** As on 1.x, the part of a text file is never sent, since other parts have its text. */
function isNewMedia(file: FilePart, source: RequestPart | undefined): boolean {
  if (source) return source.type === "media" && toClassicMedia(source).url !== file.url
  return !holdsText(file)
}

function toContent(part: Part, source: RequestPart | undefined): RequestPart | undefined {
  if (part.type === "text" || part.type === "reasoning") {
    if (fields(part).ignored) return undefined
    if (source?.type === part.type && source.text === part.text) return source
    const words = text(part.text)
    return words
      ? ({ ...(source?.type === part.type && source), type: part.type, text: words } as RequestPart)
      : undefined
  }
  return source?.type === "text" || source?.type === "tool-call" ? undefined : source
}

function toCall(names: ClassicNames, part: ToolPart, source: Source | undefined): CallPart {
  const old = source?.part.type === "tool-call" ? source.part : undefined
  const args = fields(fields(part.state).input)
  const shown = source?.call?.tool === part.tool ? source?.call : undefined
  if (old && shown && old.id === part.callID && sameMembers(shown.input, args)) return old
  const name = old && shown ? old.name : names.hostName(String(part.tool))
  return { ...old, type: "tool-call", id: String(part.callID), name, input: names.hostArgs(name, args) }
}

function toResult({ id, name }: CallPart, state: Fields, shown: Source["call"]): ResultPart {
  const failed = state.status !== "completed"
  const cleared = fields(state.time).compacted
  const output = String((failed ? (state.error ?? INTERRUPTED) : cleared ? CLEARED : state.output) ?? "")
  const was = shown?.result
  const files = failed || cleared ? [] : toFiles(state.attachments)
  const keepsFiles = isDeepStrictEqual(files, shown?.files ?? [])
  const keepsText = output === shown?.output && failed === (was?.result.type === "error")
  if (was?.id === id && was.name === name && keepsText && keepsFiles) return was
  const sent = shown?.host.content === undefined || failed || cleared ? output : toHostText(shown.host, output)
  const result: ToolOutcome = files.length
    ? { type: "content", value: [{ type: "text", text: sent }, ...files] }
    : { type: failed ? "error" : "text", value: sent }
  return { ...was, type: "tool-result", id, name, result }
}

function sameItems(one: unknown[], other: unknown[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index])
}

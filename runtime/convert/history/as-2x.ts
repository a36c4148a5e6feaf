// A classic history as the messages of a 2.x model request, and back.

import type { Message, Part, ToolPart } from "@opencode-ai/sdk/v2"
import type { RequestMessage, RequestPart, ResultPart, ToolOutcome } from "../../opencode2/context.ts"
import { CLEARED, INTERRUPTED } from "../../tools/result-texts.ts"
import { sameMembers } from "../../util/in-place.ts"
import { toToolFailure } from "../errors.ts"
import type { ClassicMessage } from "../messages.ts"
import { toClassicMedia, toV2Media, type V2Names } from "../parts.ts"
import { toAttachments, toContent, toOutcomeText } from "../results.ts"
import { toTokens } from "../sessions.ts"

/** The classic part that a 2.x part was made from. A spread keeps it, and JSON does not show it. */
const SOURCE = Symbol("source")
type Traced = RequestPart & { [SOURCE]?: Part }
type Call = Extract<Traced, { type: "tool-call" }>

export function toRequestMessages(history: ClassicMessage[], names: V2Names): RequestMessage[] {
  const messages: RequestMessage[] = []
  for (const { info, parts } of history) {
    if (isUnsent(info)) continue
    const content: Traced[] = []
    const results: Traced[] = []
    for (const part of parts) {
      if (!isShown(part)) continue
      if (part.type === "tool") {
        const [id, name] = [part.callID, names.id(part.tool)]
        content.push({
          type: "tool-call",
          id,
          name,
          input: names.input(part.tool, part.state.input),
          providerExecuted: false,
          [SOURCE]: part,
        })
        results.push({ type: "tool-result", id, name, result: toOutcome(part), providerExecuted: false })
      } else if (part.type === "file") {
        content.push({ ...toV2Media(part), [SOURCE]: part })
      } else content.push({ type: part.type, text: part.text, [SOURCE]: part })
    }
    const isTyped = info.role === "user" && parts.some((part) => part.type === "text" && !part.synthetic)
    if (content.length) messages.push({ id: info.id, role: info.role, content, ...(isTyped && { metadata: {} }) })
    for (const result of results) messages.push({ role: "tool", content: [result] })
  }
  return messages
}

/**
 * The history that gives these messages. It edits nothing in `history`, and keeps what the plugin was not shown:
 * step markers, provider metadata, and messages with nothing for the model.
 */
export function applyRequestMessages(
  messages: RequestMessage[],
  history: ClassicMessage[],
  names: V2Names,
): ClassicMessage[] {
  const sources = new Map<string | undefined, { message: ClassicMessage; before: ClassicMessage[] }>()
  let unseen: ClassicMessage[] = []
  for (const message of history) {
    if (isUnsent(message.info) || !message.parts.some(isShown)) unseen.push(message)
    else {
      sources.set(message.info.id, { message, before: unseen })
      unseen = []
    }
  }
  const rebuilt: ClassicMessage[] = []
  for (let index = 0; index < messages.length; index++) {
    const { id, role, content } = messages[index] as RequestMessage
    if (role === "tool") continue
    const source = sources.get(id)
    sources.delete(id)
    const info = source?.message.info ?? createInfo(role, index, history)
    const known = source?.message.parts ?? []
    const given = typeof content === "string" ? [{ type: "text" as const, text: content }] : (content as Traced[])
    const results = role === "assistant" ? resultsAfter(messages, index) : []
    const parts: Part[] = []
    given.forEach((part, at) => {
      const ids = (): Ids => ({ id: `prt_ocp${index}_${at}`, sessionID: info.sessionID, messageID: info.id })
      const made =
        part.type === "tool-call"
          ? toToolPart(part, take(results, part.id), ids, known, names)
          : toPlainPart(part, ids, known)
      if (made) parts.push(made)
    })
    for (const message of source?.before ?? []) rebuilt.push(message)
    rebuilt.push(withParts(info, known, parts))
  }
  return rebuilt.concat(unseen)
}

type Shown = Extract<Part, { type: "text" | "reasoning" | "tool" | "file" }>
type Ids = Pick<Part, "id" | "sessionID" | "messageID">

/** The text of an attached file or folder is in text parts of its own. */
function isShown(part: Part): part is Shown {
  if (part.type === "text") return !part.ignored && part.text !== ""
  if (part.type === "file") return part.mime !== "text/plain" && part.mime !== "application/x-directory"
  return part.type === "tool" || part.type === "reasoning"
}

function isUnsent(info: Message): boolean {
  return info.role === "assistant" && info.error !== undefined && info.error.name !== "MessageAbortedError"
}

function toOutcome({ state }: ToolPart): ToolOutcome {
  if (state.status !== "completed") {
    const message = state.status === "error" ? state.error : INTERRUPTED
    return { type: "error", value: { error: toToolFailure(message), content: [] } }
  }
  if (state.time.compacted) return { type: "text", value: CLEARED }
  return state.attachments?.length
    ? { type: "content", value: toContent(state) }
    : { type: "text", value: state.output }
}

/** Call ids can repeat from step to step, so a call's result is looked for only up to the next assistant message. */
function resultsAfter(messages: RequestMessage[], index: number): ResultPart[] {
  const results: ResultPart[] = []
  for (let at = index; at < messages.length && (at === index || messages[at]?.role !== "assistant"); at++) {
    for (const part of messages[at]?.content ?? []) {
      if (part.type === "tool-result") results.push(part)
    }
  }
  return results
}

function take(results: ResultPart[], id: string): ToolOutcome | undefined {
  const at = results.findIndex((result) => result.id === id)
  return at < 0 ? undefined : results.splice(at, 1)[0]?.result
}

function toPlainPart(part: Exclude<Traced, Call>, ids: () => Ids, known: Part[]): Part | undefined {
  const source = part[SOURCE]
  if (part.type === "media") {
    const file = toClassicMedia(part)
    if (source?.type === "file" && source.url === file.url) return source
    return { ...ids(), type: "file", ...file }
  }
  if (part.type !== "text" && part.type !== "reasoning") return undefined
  const { type, text } = part
  if (source?.type === type) return source.text === text ? source : { ...source, text }
  // A deep copy has lost its source, and reasoning is refused by some providers without the signature kept there.
  const same = known.find((other) => other.type === type && other.text === text)
  return (
    same ?? (type === "text" ? { ...ids(), type, text, synthetic: true } : { ...ids(), type, text, time: { start: 0 } })
  )
}

/** A classic part holds a call and its result together, so a call whose result was removed goes too. */
function toToolPart(
  call: Call,
  result: ToolOutcome | undefined,
  ids: () => Ids,
  known: Part[],
  names: V2Names,
): Part | undefined {
  if (!result) return undefined
  const found = call[SOURCE] ?? known.find((part) => part.type === "tool" && part.callID === call.id)
  const source = found?.type === "tool" ? found : undefined
  const tool = source && names.id(source.tool) === call.name ? source.tool : names.classicName(call.name)
  const input = names.classicArgs(tool, call.input)
  const text = toOutcomeText(result)
  if (source && result.type !== "content") {
    const before = toOutcome(source)
    if (before.type === result.type && toOutcomeText(before) === text) {
      const isSame = tool === source.tool && call.id === source.callID && sameMembers(input, source.state.input)
      return isSame ? source : { ...source, tool, callID: call.id, state: { ...source.state, input } }
    }
  }
  const base = { ...(source ?? ids()), type: "tool" as const, callID: call.id, tool }
  const time = { start: 0, end: 0 }
  if (result.type === "error") return { ...base, state: { status: "error", input, error: text, time } }
  const files = result.type === "content" ? toAttachments(result.value) : undefined
  const attachments = files?.map((file) => ({ ...ids(), ...file }))
  const kept = source?.state.status === "completed" ? source.state : { title: "", metadata: {} }
  return { ...base, state: { ...kept, status: "completed", input, output: text, attachments, time } }
}

/** Puts `shown` in the places of the parts that were shown, so that step markers stay between the same parts. */
function withParts(info: Message, known: Part[], shown: Part[]): ClassicMessage {
  const last = known.findLastIndex(isShown)
  const parts: Part[] = []
  let next = 0
  known.forEach((part, index) => {
    if (!isShown(part)) parts.push(part)
    else if (index === last) while (next < shown.length) parts.push(shown[next++] as Part)
    else if (next < shown.length) parts.push(shown[next++] as Part)
  })
  return { info, parts: last < 0 ? shown : parts }
}

/** A classic history has no system role, so such a message is the user's. */
function createInfo(role: RequestMessage["role"], mark: number, history: ClassicMessage[]): Message {
  const user = history.findLast(({ info }) => info.role === "user")?.info as Extract<Message, { role: "user" }>
  const id = `${user?.id ?? "msg_"}_ocp${mark}`
  if (role !== "assistant") return { ...user, role: "user", id, summary: undefined }
  const { sessionID, agent, model, time } = user
  const rest = { parentID: user.id, mode: agent, path: { cwd: "", root: "" }, cost: 0, tokens: toTokens() }
  return { role, id, sessionID, agent, time, providerID: model.providerID, modelID: model.modelID, ...rest }
}

import type { AgentRequest, Fields, RequestMessage, RequestPart, StoredMessage, ToolOutcome } from "../../v2/context.ts"
import type { Bridge } from "../bridge.ts"
import { fields } from "../plain.ts"
import { additionsOf } from "./additions.ts"
import {
  assistantInfo,
  compactionMessages,
  finishPart,
  type Info,
  type Message,
  type Part,
  part,
  selectionsOf,
  userInfo,
} from "./messages.ts"
import { classicMetadata, textOf, titleOf } from "./results.ts"

export type Result = RequestPart & { type: "tool-result" }

/** Where a classic part came from. A tool part is a call and, in another message, its result. */
export interface Source {
  part: RequestPart
  result?: Result
  /** The message that holds the result, which is the call's own for a tool that the provider ran. */
  holder?: RequestMessage
  /** The result as the plugin was shown it. */
  output?: string
}

export interface History {
  messages: Message[]
  /** By id, since plugins copy what they edit. */
  sources: Map<string, Source>
  origins: Map<string, { message: RequestMessage; index: number }>
  /** The messages that have no classic form, such as system notices, and where they stood. */
  unseen: { message: RequestMessage; index: number }[]
}

/**
 * A request's messages in classic shape. The content is the request's, as earlier plugins left it; times, costs and
 * the like come from the stored messages.
 */
export function readHistory(bridge: Bridge, request: AgentRequest, stored: StoredMessage[]): History {
  const { sessionID } = request
  const history: History = { messages: [], sources: new Map(), origins: new Map(), unseen: [] }
  const positions = new Map<string | undefined, number>()
  for (const [position, { id }] of stored.entries()) positions.set(id, position)
  const selections = selectionsOf(stored, request)
  const open = new Map<string, [Part, Source]>()
  let parentID = ""
  let created = stored[0]?.time.created ?? Date.now()

  for (const [index, message] of request.messages.entries()) {
    if (message.role === "system" || message.role === "tool") {
      const paired = message.role === "tool" && message.content.every((item) => settle(open, item, message))
      if (!paired) history.unseen.push({ message, index })
      continue
    }
    const position = positions.get(message.id) ?? -1
    const item = stored[position]
    const selection = selections[position] ?? request
    const id = message.id && !history.origins.has(message.id) ? message.id : `msg_request${index}`
    created = item?.time.created ?? created
    let info: Info
    if (item?.type === "compaction" && id === item.id) {
      const [asked, summary] = compactionMessages(bridge, sessionID, item, selection)
      history.messages.push(asked)
      info = summary.info
    } else if (message.role === "user") {
      info = userInfo(sessionID, id, created, selection)
      parentID = id
    } else {
      const step =
        item?.type === "assistant" ? item : { id, time: { created }, agent: selection.agent, model: selection.model }
      info = assistantInfo(bridge, sessionID, parentID, step)
      info.id = id
    }
    history.origins.set(id, { message, index })
    history.messages.push({ info, parts: partsOf(bridge, info, message, item, history.sources, open) })
  }
  return history
}

function partsOf(
  { words }: Bridge,
  info: Info,
  message: RequestMessage,
  item: StoredMessage | undefined,
  sources: History["sources"],
  open: Map<string, [Part, Source]>,
): Part[] {
  const isStep = message.role === "assistant"
  const parts = isStep ? [part(info, "step-start", "")] : []
  const counts: Record<string, number> = { text: 0, reasoning: 0 }
  const { synthetic, before = [], after = [] } = additionsOf(message.metadata)
  for (const [position, content] of message.content.entries()) {
    const source: Source = { part: content }
    let made: Part
    if (content.type === "tool-call") {
      const { id, name } = content
      const kept =
        item?.type === "assistant" ? item.content.find((each) => each.type === "tool" && each.id === id) : undefined
      const call = kept?.type === "tool" ? kept : undefined
      const input = words.classicArgs(name, content.input)
      const metadata = classicMetadata(call?.state.status === "streaming" ? undefined : call?.state.metadata)
      const time = { start: call?.time.created ?? 0, end: call?.time.completed ?? 0 }
      const state = { status: "running", input: input === content.input ? { ...input } : input, metadata, time }
      made = part(info, "tool", id)
      made.callID = id
      made.tool = words.classicName(name)
      made.state = state
      open.set(id, [made, source])
    } else if (content.type === "text" || content.type === "reasoning") {
      const { type, text } = content
      made = part(info, type, counts[type] as number)
      counts[type] = (counts[type] as number) + 1
      made.text = text
      const added = synthetic || position < before.length || position >= message.content.length - after.length
      if (added || item?.type === "synthetic") made.synthetic = true
    } else if (settle(open, content, message)) continue
    else made = part(info, "file", parts.length, mediaFields(content))
    sources.set(made.id, source)
    parts.push(made)
  }
  if (isStep && info.finish) parts.push(finishPart(info))
  return parts
}

/** Completes the tool part that a result belongs to. */
function settle(open: Map<string, [Part, Source]>, result: RequestPart, holder: RequestMessage): boolean {
  const call = result.type === "tool-result" && open.get(result.id)
  if (!call) return false
  open.delete(result.id)
  const [made, source] = call
  const state = made.state as Fields
  source.result = result
  source.holder = holder
  source.output = outputOf(result.result)
  if (result.result.type === "error") {
    state.status = "error"
    state.error = source.output
  } else {
    state.status = "completed"
    state.output = source.output
    state.title = titleOf(state.input as Fields, state.metadata as Fields)
  }
  return true
}

function outputOf(outcome: ToolOutcome): string {
  if (outcome.type === "content") return textOf(outcome.value)
  const value =
    outcome.type === "error" ? (fields(fields(outcome.value).error).message ?? outcome.value) : outcome.value
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "")
}

function mediaFields(content: RequestPart): Fields {
  const { media, filename } = content as Fields
  const { mediaType: mime = "application/octet-stream", source } = fields(media)
  const { type, data, url } = fields(source)
  const base64 = type === "bytes" ? Buffer.from(data as Uint8Array).toString("base64") : data
  return { mime, filename, url: url ?? `data:${mime};base64,${base64 ?? ""}` }
}

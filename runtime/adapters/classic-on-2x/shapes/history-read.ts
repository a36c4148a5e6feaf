import type { Message as Info } from "@opencode-ai/sdk/v2"
import { readAdditions } from "../../../convert/additions.ts"
import { assistantInfo, compactionMessages, listSelections, userInfo } from "../../../convert/messages.ts"
import { createPart, finishPart, partID, toClassicMedia } from "../../../convert/parts.ts"
import { toAttachments, toClassicMetadata, toText, toTitle } from "../../../convert/results.ts"
import type {
  AgentRequest,
  MediaPart,
  RequestMessage,
  RequestPart,
  StoredMessage,
  ToolOutcome,
} from "../../../opencode2/context.ts"
import { asText, type Fields, fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { finder } from "./finder.ts"
import type { Message, Part } from "./messages.ts"

export type Call = RequestPart & { type: "tool-call" }
export type Result = RequestPart & { type: "tool-result" }

/** Where a classic part came from. It is found again by id, since plugins copy what they edit. */
export interface Source {
  id: string
  part: RequestPart
  /** For a tool part, which is a call and its result in one. */
  call?: {
    /** The name, arguments and result as the plugin was shown them. */
    tool: string
    input: Fields
    output: string | undefined
    state: Fields
    result: Result | undefined
    /** The message that holds the result, which is the call's own for a tool that the provider ran. */
    holder: RequestMessage | undefined
  }
}

export interface Origin {
  id: string
  message: RequestMessage
  index: number
  sources: Source[]
}

export interface History {
  messages: Message[]
  origins: Origin[]
  /** The messages that have no classic form, such as a change of reasoning effort, and where they stood. */
  unseen: Pick<Origin, "message" | "index">[]
}

/**
 * A request's messages in classic shape. The content is the request's, as earlier plugins left it; times, costs and
 * the like come from the stored messages. This runs before every step, on the whole conversation.
 */
export function readHistory(adapter: AdapterContext, request: AgentRequest, stored: StoredMessage[]): History {
  const { sessionID } = request
  const history: History = { messages: [], origins: [], unseen: [] }
  const positionOf = finder(stored)
  const selections = listSelections(stored, request)
  let step: Source[] = []
  let parentID = ""
  let created = stored[0]?.time.created ?? Date.now()

  request.messages.forEach((message, index) => {
    if (message.role === "tool" || (message.role === "system" && !isNotice(message))) {
      const paired = message.role === "tool" && message.content.every((result) => settle(step, result, message))
      if (!paired) history.unseen.push({ message, index })
      return
    }
    const position = positionOf(message.id)
    const item = position < 0 ? undefined : stored[position]
    const selection = (item && selections[position]) ?? request
    const id = message.id ?? `msg_request${index}`
    created = item?.time.created ?? created
    let info: Info
    if (item?.type === "compaction") {
      const [asked, summary] = compactionMessages(adapter, sessionID, item, selection)
      history.messages.push(asked)
      info = summary.info
    } else if (message.role !== "assistant") {
      info = userInfo(sessionID, id, created, selection)
      if (message.role === "user") parentID = id
    } else {
      const { agent, model } = selection
      info = assistantInfo(
        adapter,
        sessionID,
        parentID,
        item?.type === "assistant" ? item : { id, time: { created }, agent, model },
      )
    }
    const sources: Source[] = []
    if (message.role === "assistant") step = sources
    history.origins.push({ id, message, index, sources })
    history.messages.push({ info, parts: toParts(adapter, info, message, item, sources) })
  })
  return history
}

/** A system message that holds text, such as the news that AGENTS.md has changed. It is shown as a synthetic prompt. */
export function isNotice({ role, content }: RequestMessage): boolean {
  return role === "system" && content.length > 0 && content.every(({ type }) => type === "text")
}

function toParts(
  adapter: AdapterContext,
  info: Info,
  message: RequestMessage,
  item: StoredMessage | undefined,
  sources: Source[],
) {
  const { content } = message
  const { id: messageID, sessionID } = info
  const isStep = message.role === "assistant"
  const parts: Part[] = isStep ? [{ id: partID(info, "step-start", ""), sessionID, messageID, type: "step-start" }] : []
  const {
    synthetic = item?.type === "synthetic" || message.role === "system",
    before,
    after,
  } = readAdditions(message.metadata)
  let [texts, thoughts] = [0, 0]
  content.forEach((each, position) => {
    if (each.type === "tool-call") parts.push(toolPart(adapter, info, each, item, sources))
    else if (each.type === "text" || each.type === "reasoning") {
      const id = partID(info, each.type, each.type === "text" ? texts++ : thoughts++)
      const made: Part = { id, sessionID, messageID, type: each.type, text: each.text }
      const added = position < (before?.length ?? 0) || position >= content.length - (after?.length ?? 0)
      if (synthetic || added) made.synthetic = true
      parts.push(made)
      sources.push({ id, part: each })
    } else if (!settle(sources, each, message)) {
      const made = createPart(info, "file", position, toClassicMedia(each as MediaPart))
      parts.push(made)
      sources.push({ id: made.id, part: each })
    }
  })
  if (isStep && info.role === "assistant" && info.finish) parts.push(finishPart(info))
  return parts
}

function toolPart(
  { toolNames }: AdapterContext,
  info: Info,
  call: Call,
  item: StoredMessage | undefined,
  sources: Source[],
): Part {
  const steps = item?.type === "assistant" ? item.content : []
  const found = steps.find((each) => each.type === "tool" && each.id === call.id)
  const kept = found?.type === "tool" ? found : undefined
  const [id, tool] = [partID(info, "tool", call.id), toolNames.classicName(call.name)]
  const input = toolNames.classicArgs(call.name, call.input)
  const metadata = toClassicMetadata(kept?.state.status === "streaming" ? undefined : kept?.state.metadata)
  const time = { start: kept?.time.created ?? 0, end: kept?.time.completed ?? 0 }
  const state = { status: "running", input: { ...input }, metadata, time, title: toTitle(input, metadata) }
  sources.push({
    id,
    part: call,
    call: { tool, input, state, output: undefined, result: undefined, holder: undefined },
  })
  return { id, sessionID: info.sessionID, messageID: info.id, type: "tool", callID: call.id, tool, state }
}

/** Completes the call of this step that a result belongs to. */
function settle(step: Source[], result: RequestPart, holder: RequestMessage): boolean {
  if (result.type !== "tool-result") return false
  const call = step.find(({ part, call }) => part.type === "tool-call" && part.id === result.id && !call?.result)?.call
  if (!call) return false
  const failed = result.result.type === "error"
  call.result = result
  call.holder = holder
  call.output = toOutput(result.result)
  call.state.status = failed ? "error" : "completed"
  call.state[failed ? "error" : "output"] = call.output
  const attachments = result.result.type === "content" && toAttachments(result.result.value)
  if (attachments) call.state.attachments = attachments
  return true
}

function toOutput(outcome: ToolOutcome): string {
  if (outcome.type === "content") return toText(outcome.value)
  const value =
    outcome.type === "error" ? (fields(fields(outcome.value).error).message ?? outcome.value) : outcome.value
  return asText(value)
}

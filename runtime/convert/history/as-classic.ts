// The messages of a 2.x model request as a classic history. from-classic.ts writes a plugin's edits back.

import type { Message as Info, Part, ToolPart } from "@opencode-ai/sdk/v2"
import type {
  AgentRequest,
  CallPart,
  MediaPart,
  RequestMessage,
  RequestPart,
  ResultPart,
  StoredMessage,
} from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import { readAdditions } from "../additions.ts"
import {
  type ClassicMessage,
  createAssistantInfo,
  createCompactionMessages,
  createUserInfo,
  listSelections,
  type Project,
} from "../messages.ts"
import { createFinishPart, createPart, toClassicMedia } from "../parts.ts"
import { toAttachments, toClassicMetadata, toOutcomeText, toTitle } from "../results.ts"

/** Where a classic part came from. It is found again by id, since plugins copy what they edit. */
export interface Source {
  id: string
  part: RequestPart
  /** For a tool part, which is a call and its result in one. */
  call?: {
    /** The name, arguments and result as the plugin was shown them. */
    tool: string
    input: Fields
    output?: string
    state: Fields
    result?: ResultPart
    /** The message that holds the result, which is the call's own for a tool that the provider ran. */
    holder?: RequestMessage
  }
}

interface Origin {
  message: RequestMessage
  index: number
}

export interface History {
  messages: ClassicMessage[]
  /** By the id of the classic message or part that was made from it. */
  origins: Map<string, Origin>
  sources: Map<string, Source>
  /** The messages that have no classic form, such as a change of reasoning effort, and where they stood. */
  unseen: Origin[]
}

/**
 * A request's messages in classic shape. The content is the request's, as earlier plugins left it; times, costs and
 * the like come from the stored messages. This runs before every step, on the whole conversation.
 */
export function readHistory(project: Project, request: AgentRequest, stored: StoredMessage[]): History {
  const { sessionID } = request
  const history: History = { messages: [], origins: new Map(), sources: new Map(), unseen: [] }
  const positions = new Map<string | undefined, number>(stored.map(({ id }, position) => [id, position]))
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
    const position = positions.get(message.id) ?? stored.length
    const [item, selection = request] = [stored[position], selections[position]]
    const id = message.id ?? `msg_request${index}`
    created = item?.time.created ?? created
    let info: Info
    if (item?.type === "compaction") {
      const [asked, summary] = createCompactionMessages(project, sessionID, item, selection)
      history.messages.push(asked)
      info = summary.info
    } else if (message.role !== "assistant") {
      info = createUserInfo(sessionID, id, created, selection)
      if (message.role === "user") parentID = id
    } else {
      const { agent, model } = selection
      info = createAssistantInfo(
        project,
        sessionID,
        parentID,
        item?.type === "assistant" ? item : { id, time: { created }, agent, model },
      )
    }
    const sources: Source[] = []
    if (message.role === "assistant") step = sources
    history.origins.set(id, { message, index })
    history.messages.push({ info, parts: toParts(project, info, message, item, sources) })
    for (const source of sources) history.sources.set(source.id, source)
  })
  return history
}

/** A system message that holds text, such as the news that AGENTS.md has changed. It is shown as a synthetic prompt. */
export function isNotice({ role, content }: RequestMessage): boolean {
  return role === "system" && content.length > 0 && content.every(({ type }) => type === "text")
}

function toParts(
  project: Project,
  info: Info,
  message: RequestMessage,
  item: StoredMessage | undefined,
  sources: Source[],
) {
  const { content } = message
  const isStep = message.role === "assistant"
  const parts: Part[] = isStep ? [createPart(info, "step-start", "", {})] : []
  const {
    synthetic = item?.type === "synthetic" || message.role === "system",
    before,
    after,
  } = readAdditions(message.metadata)
  let [texts, thoughts] = [0, 0]
  content.forEach((each, position) => {
    if (each.type === "tool-call") parts.push(toToolPart(project, info, each, item, sources))
    else if (each.type === "text" || each.type === "reasoning") {
      const made = createPart(info, each.type as "text", each.type === "text" ? texts++ : thoughts++, {
        text: each.text,
      })
      const added = position < (before?.length ?? 0) || position >= content.length - (after?.length ?? 0)
      if (synthetic || added) made.synthetic = true
      parts.push(made)
      sources.push({ id: made.id, part: each })
    } else if (!settle(sources, each, message)) {
      const made = createPart(info, "file", position, toClassicMedia(each as MediaPart))
      parts.push(made)
      sources.push({ id: made.id, part: each })
    }
  })
  if (isStep && info.role === "assistant" && info.finish) parts.push(createFinishPart(info))
  return parts
}

function toToolPart(
  { toolNames }: Project,
  info: Info,
  call: CallPart,
  item: StoredMessage | undefined,
  sources: Source[],
): ToolPart {
  const steps = item?.type === "assistant" ? item.content : []
  const found = steps.find((each) => each.type === "tool" && each.id === call.id)
  const kept = found?.type === "tool" ? found : undefined
  const tool = toolNames.classicName(call.name)
  const input = toolNames.classicArgs(call.name, call.input)
  const metadata = toClassicMetadata(kept?.state.status === "streaming" ? undefined : kept?.state.metadata)
  const time = { start: kept?.time.created ?? 0, end: kept?.time.completed ?? 0 }
  const state = { status: "running" as const, input: { ...input }, metadata, time, title: toTitle(input, metadata) }
  const part = createPart(info, "tool", call.id, { callID: call.id, tool, state })
  sources.push({ id: part.id, part: call, call: { tool, input, state } })
  return part
}

/** Completes the call of this step that a result belongs to. */
function settle(step: Source[], result: RequestPart, holder: RequestMessage): boolean {
  if (result.type !== "tool-result") return false
  const call = step.find(({ part, call }) => part.type === "tool-call" && part.id === result.id && !call?.result)?.call
  if (!call) return false
  const failed = result.result.type === "error"
  call.result = result
  call.holder = holder
  call.output = toOutcomeText(result.result)
  call.state.status = failed ? "error" : "completed"
  call.state[failed ? "error" : "output"] = call.output
  const attachments = result.result.type === "content" && toAttachments(result.result.value)
  if (attachments) call.state.attachments = attachments
  return true
}

// The messages of a 2.x model request as a classic history. from-classic.ts writes a plugin's edits back.

import type { Message as Info, Part, ToolPart } from "@opencode-ai/sdk/v2"
import type {
  AgentRequest,
  CallPart,
  Content,
  MediaPart,
  RequestMessage,
  RequestPart,
  ResultPart,
  StoredMessage,
} from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import { readAdditions } from "../additions.ts"
import { type HostCall, nameCall, showProgress, showResult } from "../calls/index.ts"
import {
  type ClassicMessage,
  createAssistantInfo,
  createCompactionMessages,
  createUserInfo,
  listSelections,
  type Project,
} from "../messages.ts"
import { createAttachments, createFinishPart, createPart, toClassicMedia } from "../parts.ts"
import { toFiles, toOutcomeText } from "../results.ts"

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
    /** What the state's title, output and metadata are made from. */
    host: HostCall
    messageID: string
    /** The addresses and types of the result's files. */
    files?: Content[]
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
      const paired =
        message.role === "tool" && message.content.every((result) => settle(project, step, result, message))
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
    } else if (!settle(project, sources, each, message)) {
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
  const host = nameCall(toolNames, info.sessionID, call.name, call.input)
  host.metadata = kept?.state.status === "streaming" ? undefined : kept?.state.metadata
  const { input } = host
  const time = { start: kept?.time.ran ?? kept?.time.created ?? 0, end: kept?.time.completed ?? 0 }
  const state = { status: "running" as const, input: { ...input }, time }
  const part = createPart(info, "tool", call.id, { callID: call.id, tool, state })
  sources.push({ id: part.id, part: call, call: { tool, input, state, host, messageID: info.id } })
  return part
}

/** Completes the call of this step that a result belongs to. */
function settle(project: Project, step: Source[], result: RequestPart, holder: RequestMessage): boolean {
  if (result.type !== "tool-result") return false
  const call = step.find(({ part, call }) => part.type === "tool-call" && part.id === result.id && !call?.result)?.call
  if (!call) return false
  call.result = result
  call.holder = holder
  const { host, state } = call
  const outcome = result.result
  if (outcome.type === "error") {
    call.output = toOutcomeText(outcome)
    Object.assign(state, { status: "error", error: call.output, metadata: showProgress(host).metadata })
    return true
  }
  host.content = outcome.type === "content" ? outcome.value : toOutcomeText(outcome)
  const view = showResult(project, host)
  call.output = view.output
  const attachments = createAttachments(
    { id: call.messageID, sessionID: host.sessionID },
    result.id,
    host,
    host.content,
  )
  call.files = toFiles(attachments)
  Object.assign(state, { status: "completed" }, view, attachments && { attachments })
  return true
}

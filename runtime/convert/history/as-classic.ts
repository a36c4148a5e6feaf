// The messages of a 2.x model request as a classic history. from-classic.ts writes a plugin's edits back.

import type { Message as Info, Part, ToolPart } from "@opencode-ai/sdk/v2"
import type {
  AgentRequest,
  CallPart,
  MediaPart,
  RequestMessage,
  RequestPart,
  StoredMessage,
} from "../../opencode2/context.ts"
import { nameCall, showProgress, showResult } from "../calls/index.ts"
import { toToolError } from "../errors.ts"
import {
  type ClassicMessage,
  createAssistantInfo,
  createClosingParts,
  createCompactionMessages,
  createUserInfo,
  isPrompt,
  listSelections,
  type Project,
  toSpan,
} from "../messages.ts"
import { createAttachments, createPart, createStartPart, toClassicMedia } from "../parts.ts"
import { toFiles, toOutcomeText } from "../results.ts"
import { toPromptParts } from "./prompt-parts.ts"
import { showReport } from "./reports.ts"
import type { Source } from "./source.ts"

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
    if (isAside(message) || message.role === "tool" || message.role === "system") {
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
      parentID ||= asked.info.id
      info = summary.info
    } else if (message.role !== "assistant") {
      info = createUserInfo(sessionID, id, created, selection, message.metadata)
      if (item && isPrompt(item)) parentID = id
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
    const parts =
      item?.type === "user"
        ? toPromptParts(info, message.content, item, sources)
        : toParts(project, info, message, item, sources)
    history.messages.push({ info, parts })
    for (const source of sources) history.sources.set(source.id, source)
  })
  return history
}

/** A system message that holds text, such as the news that AGENTS.md has changed. On 1.x that is in the system prompt. */
export function isNotice({ role, content }: RequestMessage): boolean {
  return role === "system" && content.length > 0 && content.every(({ type }) => type === "text")
}

/** What OCP adds to a request, and a classic host adds after the plugins have edited its history. */
export function createAside(text: string): RequestMessage {
  return { role: "user", content: [{ type: "text", text }], metadata: { ocpAside: true } }
}

function isAside({ metadata }: RequestMessage): boolean {
  return metadata?.ocpAside === true
}

function toParts(
  project: Project,
  info: Info,
  message: RequestMessage,
  item: StoredMessage | undefined,
  sources: Source[],
): Part[] {
  const snapshot = item?.type === "assistant" ? item.snapshot : undefined
  const parts: Part[] = info.role === "assistant" ? [createStartPart(info, snapshot?.start)] : []
  const synthetic = item?.type === "synthetic"
  const counts = { text: 0, reasoning: 0, file: 0 }
  for (const each of message.content) {
    if (each.type === "tool-call") parts.push(toToolPart(project, info, each, item, sources))
    else if (each.type === "text" || each.type === "reasoning") {
      const made = createPart(info, each.type as "text", counts[each.type]++, { text: each.text })
      if (synthetic) made.synthetic = true
      if (info.role === "assistant") made.time = toSpan(info)
      const report = synthetic ? showReport(each.text) : undefined
      if (report) made.text = report.text
      parts.push(made)
      sources.push({ id: made.id, part: each, shown: report && [{ id: made.id, text: made.text }] })
    } else if (!settle(project, sources, each, message)) {
      const made = createPart(info, "file", counts.file++, toClassicMedia(each as MediaPart))
      parts.push(made)
      sources.push({ id: made.id, part: each })
    }
  }
  if (info.role === "assistant") parts.push(...createClosingParts(project, info, { snapshot }))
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
    call.output = toToolError(toOutcomeText(outcome))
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
  state.status = "completed"
  Object.assign(state, view)
  if (attachments) {
    state.attachments = attachments
    call.files = toFiles(attachments)
  }
  return true
}

// Classic messages, made from what OpenCode 2.x stores. Events, the client and the hooks all use these, so that one
// part has one id wherever a plugin meets it.

import { toClassicError } from "../../../convert/errors.ts"
import { getVariant } from "../../../convert/models.ts"
import { toClassicMetadata, toText, toTitle } from "../../../convert/results.ts"
import type { ModelRef, Prompt, StoredMessage, StoredToolCall, Tokens } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { readAdditions } from "./additions.ts"

export interface Part extends Fields {
  id: string
  type: string
}

export interface Info extends Fields {
  id: string
  sessionID: string
  role: "user" | "assistant"
}

export interface Message {
  info: Info
  parts: Part[]
}

/** Who answers a prompt. */
export interface Selection {
  agent: string
  model: ModelRef
}

type Stored<Type> = StoredMessage & { type: Type }
export type Step = Omit<Stored<"assistant">, "type" | "content">

const NO_TOKENS: Tokens = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } }

/** `current` answers the prompts that no step follows yet. */
export function classicMessages(
  adapter: AdapterContext,
  sessionID: string,
  stored: StoredMessage[],
  current: Selection,
) {
  const selections = listSelections(stored, current)
  const messages: Message[] = []
  let parentID = ""
  for (const [index, item] of stored.entries()) {
    const selection = selections[index] ?? current
    if (item.type === "assistant") {
      const info = assistantInfo(adapter, sessionID, parentID, item)
      messages.push({ info, parts: assistantParts(adapter, info, item) })
    } else if (item.type === "compaction" && item.status === "completed") {
      messages.push(...compactionMessages(adapter, sessionID, item, selection))
    } else if (item.type === "user" || item.type === "synthetic") {
      const info = userInfo(sessionID, item.id, item.time.created, selection)
      messages.push({ info, parts: userParts(info, toPrompt(item), item.metadata, item.type === "synthetic") })
      parentID = item.id
    }
  }
  return messages
}

/** The host stores no agent or model with a prompt, so each item takes those of the step that follows it. */
export function listSelections(stored: StoredMessage[], current: Selection): Selection[] {
  const selections = new Array<Selection>(stored.length)
  let next = current
  for (let index = stored.length - 1; index >= 0; index--) {
    const item = stored[index]
    if (item?.type === "assistant") next = item
    selections[index] = next
  }
  return selections
}

export function userInfo(sessionID: string, id: string, created: number, { agent, model }: Selection): Info {
  const classic: Fields = { providerID: model.providerID, modelID: model.id }
  if (getVariant(model)) classic.variant = model.variant
  return { id, sessionID, role: "user", time: { created }, agent, model: classic }
}

export function assistantInfo(
  { directory, worktree }: AdapterContext,
  sessionID: string,
  parentID: string,
  step: Step,
): Info {
  const info: Info = {
    id: step.id,
    sessionID,
    role: "assistant",
    time: step.time,
    parentID,
    modelID: step.model.id,
    providerID: step.model.providerID,
    mode: step.agent,
    agent: step.agent,
    path: { cwd: directory, root: worktree },
    cost: step.cost ?? 0,
    tokens: step.tokens ?? NO_TOKENS,
  }
  if (step.finish) info.finish = step.finish
  if (step.error) info.error = toClassicError(step.error)
  return info
}

export function part(info: Info, type: string, key: string | number, rest?: Fields): Part {
  return { id: partID(info, type, key), sessionID: info.sessionID, messageID: info.id, type, ...rest }
}

/** `key` tells a part from the others of its type: its number among them, or a call's id. */
export function partID(info: Info, type: string, key: string | number): string {
  return `prt_${info.id}_${type}${key}`
}

export function toPrompt({ text, ...item }: Omit<Stored<"user">, "id" | "type" | "time">): Prompt {
  const files = item.files?.map(({ source, mime, data, name }) => ({
    uri: source.type === "uri" ? source.uri : `data:${mime};base64,${data}`,
    name,
    mime,
  }))
  return { text, files, agents: item.agents }
}

export function userParts(info: Info, prompt: Prompt, metadata?: Fields, synthetic = false): Part[] {
  const { before = [], after = [], ...added } = readAdditions(metadata)
  const own = { text: prompt.text, ...((synthetic || added.synthetic) && { synthetic: true }) }
  const hidden = (text: string): Fields => ({ text, synthetic: true })
  return [
    ...[...before.map(hidden), own, ...after.map(hidden)].map((rest, index) => part(info, "text", index, rest)),
    ...(prompt.files ?? []).map((file, index) => part(info, "file", index, fileFields(file))),
    ...(prompt.agents ?? []).map(({ name }, index) => part(info, "agent", index, { name })),
  ]
}

export function fileFields({ uri, name, mime }: { uri: string; name?: string; mime?: string }): Fields {
  return { url: uri, filename: name, mime: mime ?? /^data:([^,;]+)/.exec(uri)?.[1] ?? "text/plain" }
}

function assistantParts(adapter: AdapterContext, info: Info, step: Stored<"assistant">): Part[] {
  const counts = { text: 0, reasoning: 0 }
  const time = { start: step.time.created, end: step.time.completed }
  const content = step.content.map((item) =>
    item.type === "tool"
      ? toolPart(adapter, info, item)
      : part(info, item.type, counts[item.type]++, { text: item.text, time }),
  )
  return [part(info, "step-start", ""), ...content, ...(step.finish ? [finishPart(info)] : [])]
}

export function finishPart(info: Info): Part {
  const { id: messageID, sessionID, finish: reason, cost, tokens } = info
  return { id: partID(info, "step-finish", ""), sessionID, messageID, type: "step-finish", reason, cost, tokens }
}

export function toolPart({ toolNames }: AdapterContext, info: Info, { id, name, state, time }: StoredToolCall): Part {
  const made = (state: Fields): Part => part(info, "tool", id, { callID: id, tool: toolNames.classicName(name), state })
  if (state.status === "streaming") return made({ status: "pending", input: {}, raw: state.input })
  const { status } = state
  const input = toolNames.classicArgs(name, state.input)
  const metadata = toClassicMetadata(state.metadata)
  const span = { start: time.ran ?? time.created, end: time.completed }
  if (status === "error") return made({ status, input, metadata, time: span, error: state.error.message })
  const title = toTitle(input, metadata)
  if (status === "running") return made({ status, input, metadata, time: span, title })
  const files = state.content.filter((item) => item.type === "file")
  const attachments = files.length
    ? files.map((file, n) => part(info, "file", `${id}_${n}`, fileFields(file)))
    : undefined
  return made({ status, input, metadata, time: span, title, output: toText(state.content), attachments })
}

/** A classic host stores a compaction as a request and the summary that answers it. */
export function compactionMessages(
  adapter: AdapterContext,
  sessionID: string,
  { id, time, reason, summary }: Stored<"compaction">,
  { agent, model }: Selection,
): [Message, Message] {
  const request = userInfo(sessionID, `${id.slice(0, -1)}-`, time.created, { agent, model })
  const step = { id, time: { completed: time.created, ...time }, agent: "compaction", model, finish: "stop" }
  const answer = { ...assistantInfo(adapter, sessionID, request.id, step), summary: true }
  return [
    { info: request, parts: [part(request, "compaction", "", { auto: reason === "auto" })] },
    { info: answer, parts: [part(answer, "text", 0, { text: summary ?? "" })] },
  ]
}

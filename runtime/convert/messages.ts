// The messages that the hosts store for a session.

import path from "node:path"
import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../tools/names.ts"
import type { Fields } from "../util/plain.ts"
import { readAdditions } from "./additions.ts"
import { ABORTED, isRefusal, toClassicError, toV2Error } from "./errors.ts"
import type { Attachment } from "./history/attachments.ts"
import { getVariant, toClassicModelRef, toV2ModelRef } from "./models.ts"
import {
  type ClassicNames,
  createFinishPart,
  createPart,
  createStartPart,
  createUserParts,
  toClassicCall,
  toV2Call,
  toV2File,
  type V2Names,
} from "./parts.ts"
import { toTokens } from "./sessions.ts"

export interface ClassicMessage {
  info: Classic.Message
  parts: Classic.Part[]
}

/** Who answers a prompt. */
export interface Selection {
  agent: string
  model: V2.ModelRef
}

/** What a classic message tells of its project, and a 2.x one does not. */
export interface Project {
  directory: string
  worktree: string
  toolNames: ClassicNames
}

type Stored<Type> = V2.StoredMessage & { type: Type }

export type Step = Omit<Stored<"assistant">, "type" | "content">

/** The items of `session.context`: the messages from the last finished compaction on. */
export function toV2Messages(history: ClassicMessage[], names: V2Names): V2.StoredMessage[] {
  const start = history.findLastIndex(
    ({ info }) => info.role === "assistant" && info.summary && info.finish && !info.error,
  )
  return history.slice(Math.max(0, start)).flatMap(({ info, parts }): V2.StoredMessage | [] => {
    const { id, time } = info
    const texts = parts.filter((part): part is Classic.TextPart => part.type === "text" && !part.ignored)
    const joined = (list: Classic.TextPart[]): string => list.map((part) => part.text).join("\n")
    if (info.role === "user") {
      const typed = texts.filter((part) => !part.synthetic)
      if (typed.length)
        return {
          id,
          time,
          type: "user",
          text: joined(typed),
          files: parts.filter((part) => part.type === "file").map(toV2File),
        }
      return texts.length ? { id, time, type: "synthetic", text: joined(texts) } : []
    }
    if (info.summary) {
      const compaction = { id, time, type: "compaction", reason: "auto", summary: joined(texts) } as const
      if (info.error) return { ...compaction, status: "failed", error: toV2Error(info.error) }
      return { ...compaction, status: info.finish ? "completed" : "running" }
    }
    const content = parts.flatMap((part): Stored<"assistant">["content"] => {
      if (part.type === "tool") return [toV2Call(part, names, time.created)]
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
      finish: finish as Step["finish"],
      ...usage,
      error: error && toV2Error(error),
    }
  })
}

/** The step's own cost. That of its message can include what its subagents spent. */
export function toCost(info: Classic.AssistantMessage, parts: Classic.Part[]): number {
  const finishes = parts.filter((part) => part.type === "step-finish")
  return finishes.length ? finishes.reduce((sum, { cost }) => sum + cost, 0) : info.cost
}

/** `current` answers the prompts that no step follows yet. */
export function toClassicMessages(
  project: Project,
  sessionID: string,
  stored: V2.StoredMessage[],
  current: Selection,
): ClassicMessage[] {
  const selections = listSelections(stored, current)
  const messages: ClassicMessage[] = []
  let parentID = ""
  for (const [index, item] of stored.entries()) {
    const selection = selections[index] ?? current
    if (item.type === "assistant") {
      const info = createAssistantInfo(project, sessionID, parentID, item)
      messages.push({ info, parts: createAssistantParts(project, info, item) })
    } else if (item.type === "idle" && item.outcome === "interrupted" && awaitsStep(messages.at(-1)?.info)) {
      const step = toAbortedStep(item.id, item.time.created, selection)
      if (!isRefused(stored[index - 1]))
        messages.push({ info: createAssistantInfo(project, sessionID, parentID, step), parts: [] })
    } else if (item.type === "compaction") {
      messages.push(...createCompactionMessages(project, sessionID, item, selection))
      parentID ||= toRequestID(item.id)
    } else if (item.type === "shell") {
      messages.push(...createShellMessages(project, sessionID, item, selection))
    } else if (isPrompt(item)) {
      const info = createUserInfo(sessionID, item.id, item.time.created, selection, item.metadata)
      messages.push({
        info,
        parts: createUserParts(info, readStoredPrompt(item), item.metadata, item.type === "synthetic"),
      })
      parentID = item.id
    }
  }
  return messages
}

/** What 2.x stores to tell the model of the user's shell command or of Plan mode. Neither is a message on 1.x. */
function isHostNote({ text, metadata }: { text: string; metadata?: Fields }): boolean {
  if (metadata?.source === "shell") return text.startsWith("The following shell command was executed by the user")
  return !metadata && /^<system-reminder>\nYou are (NO LONGER )?in Plan mode/.test(text)
}

/** Whether 1.x has a user's message for an item. */
export function isPrompt<Item extends { type: string; text?: string; metadata?: Fields }>(
  item: Item,
): item is Item & { type: "user" | "synthetic" } {
  return item.type === "user" || (item.type === "synthetic" && !isHostNote({ ...item, text: item.text ?? "" }))
}

/** Whether the model is asked next. */
export function awaitsStep(last: Classic.Message | undefined): boolean {
  return last?.role === "user" || (last?.finish === "tool-calls" && !last.error)
}

/** 1.x stores a step before it asks the model, and 2.x once the model has answered. So only 1.x has this one. */
export function toAbortedStep(id: string, at: number, { agent, model }: Selection): Step {
  return { id, agent, model, time: { created: at, completed: at }, error: ABORTED }
}

/** Whether the user has turned down one of a step's calls. */
export function isRefused(step: object | undefined): boolean {
  const { content = [] } = (step ?? {}) as Partial<Stored<"assistant">>
  return content.some((each) => each.type === "tool" && each.state.status === "error" && isRefusal(each.state.error))
}

/** 2.x stores no agent or model with a prompt, so each item takes those of the step that follows it. */
export function listSelections(stored: V2.StoredMessage[], current: Selection): Selection[] {
  const selections = new Array<Selection>(stored.length)
  let next = current
  for (let index = stored.length - 1; index >= 0; index--) {
    const item = stored[index]
    if (item?.type === "assistant") next = item
    selections[index] = next
  }
  return selections
}

export function createUserInfo(
  sessionID: string,
  id: string,
  created: number,
  { agent, model }: Selection,
  metadata?: Fields,
): Classic.UserMessage {
  const { system, info: given } = readAdditions(metadata)
  const info = { id, sessionID, role: "user" as const, time: { created }, agent, model: toClassicModelRef(model) }
  return { ...info, ...given, ...(system && { system }) }
}

export function createAssistantInfo(
  { directory, worktree }: Project,
  sessionID: string,
  parentID: string,
  step: Step,
): Classic.AssistantMessage {
  const { created, completed } = step.time
  const info: Classic.AssistantMessage = {
    id: step.id,
    sessionID,
    role: "assistant",
    time: completed === undefined ? { created } : { created, completed },
    parentID,
    modelID: step.model.id,
    providerID: step.model.providerID,
    mode: step.agent,
    agent: step.agent,
    path: { cwd: directory, root: worktree },
    cost: step.cost ?? 0,
    tokens: step.tokens ? withTotal(step.tokens) : toTokens(),
  }
  if (getVariant(step.model)) info.variant = step.model.variant
  if (step.error && isRefused(step)) return { ...info, finish: "tool-calls" }
  // On 1.x a finish is the model's word, so a step that broke off has none.
  if (step.finish && !(step.error && step.finish === "error")) info.finish = step.finish
  if (step.error) info.error = toClassicError(step.error)
  return info
}

function withTotal(tokens: V2.Tokens): Classic.AssistantMessage["tokens"] {
  const { input, output, reasoning, cache } = tokens
  return { total: input + output + reasoning + cache.read + cache.write, ...tokens }
}

export function readStoredPrompt({
  text,
  ...item
}: Omit<Stored<"user">, "id" | "type" | "time">): Omit<V2.Prompt, "files"> & { files?: Attachment[] } {
  const files = item.files?.map(({ source, ...file }) => ({
    ...file,
    uri: source.type === "uri" ? source.uri : `data:${file.mime};base64,${file.data}`,
  }))
  return { text, files, agents: item.agents }
}

function createAssistantParts(
  project: Project,
  info: Classic.AssistantMessage,
  step: Stored<"assistant">,
): Classic.Part[] {
  const counts = { text: 0, reasoning: 0 }
  const content = step.content.map((item) =>
    item.type === "tool"
      ? toClassicCall(item, project, info)
      : createPart(info, item.type, counts[item.type]++, { text: item.text, time: toSpan(info) }),
  )
  // A request that the provider refused has started no step.
  if (info.error && !content.length) return []
  return [createStartPart(info, step.snapshot?.start), ...content, ...createClosingParts(project, info, step)]
}

/** The time of a text. 2.x keeps only that of its step. */
export function toSpan({ time }: Classic.AssistantMessage): Classic.ReasoningPart["time"] {
  return time.completed === undefined ? { start: time.created } : { start: time.created, end: time.completed }
}

/** The parts that follow a step's content: its usage, and the files that it changed. */
export function createClosingParts(
  { worktree }: Project,
  info: Classic.AssistantMessage,
  { snapshot }: Pick<Step, "snapshot">,
): Classic.Part[] {
  const { start: hash, end, files = [] } = snapshot ?? {}
  const changed = files.map((file) => path.join(worktree, file))
  return [
    ...(info.finish ? [createFinishPart(info, end)] : []),
    ...(hash && changed.length ? [createPart(info, "patch", "", { hash, files: changed })] : []),
  ]
}

/** Where 2.x stores one item and 1.x a request with its answer, the answer has the item's id, and this sorts before it. */
export function toRequestID(id: string): string {
  return `${id.slice(0, -1)}-`
}

/** A classic host stores a compaction as a request and the summary that answers it. */
export function createCompactionMessages(
  project: Project,
  sessionID: string,
  compaction: Stored<"compaction">,
  selection: Selection,
): [ClassicMessage, ClassicMessage] {
  const { id, time, reason } = compaction
  const request = createUserInfo(sessionID, toRequestID(id), time.created, selection)
  const step: Stored<"assistant"> = {
    id,
    time,
    type: "assistant",
    agent: "compaction",
    model: selection.model,
    content: "summary" in compaction ? [{ type: "text", text: compaction.summary }] : [],
  }
  if (compaction.status !== "running") {
    const { cost, tokens } = compaction
    const outcome =
      compaction.status === "failed"
        ? { error: compaction.error }
        : { finish: "stop", model: compaction.model ?? step.model }
    Object.assign(step, outcome, { cost, tokens, time: { completed: time.created, ...time } })
  }
  const answer = { ...createAssistantInfo(project, sessionID, request.id, step), summary: true }
  return [
    { info: request, parts: [createPart(request, "compaction", "", { auto: reason === "auto" })] },
    { info: answer, parts: createAssistantParts(project, answer, step) },
  ]
}

/** A classic host stores a command that the user ran as a request and a call of its shell tool. */
export function createShellMessages(
  project: Project,
  sessionID: string,
  shell: Pick<Stored<"shell">, "id" | "time" | "shellID" | "command" | "output">,
  selection: Selection,
): [ClassicMessage, ClassicMessage] {
  const { id, time, shellID: callID, command } = shell
  const request = createUserInfo(sessionID, toRequestID(id), time.created, selection)
  const note = createPart(request, "text", 0, { text: "The following tool was executed by the user", synthetic: true })
  const { agent, model } = selection
  const answer = createAssistantInfo(project, sessionID, request.id, { id, time, agent, model })
  const [input, output, start] = [{ command }, shell.output?.output ?? "", time.created]
  const state: Classic.ToolState =
    time.completed === undefined
      ? { status: "running", input, time: { start } }
      : { status: "completed", input, time: { start, end: time.completed }, title: "", metadata: { output }, output }
  return [
    { info: request, parts: [note] },
    { info: answer, parts: [createPart(answer, "tool", callID, { callID, tool: CLASSIC_TOOLS.shell, state })] },
  ]
}

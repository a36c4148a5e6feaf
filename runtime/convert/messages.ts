// The messages that the hosts store for a session.

import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import { toClassicError, toV2Error } from "./errors.ts"
import { toClassicModelRef, toV2ModelRef } from "./models.ts"
import {
  type ClassicNames,
  createFinishPart,
  createPart,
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

export type Step = Omit<Stored<"assistant">, "type" | "content" | "snapshot">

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
    } else if (item.type === "compaction" && item.status === "completed") {
      messages.push(...createCompactionMessages(project, sessionID, item, selection))
    } else if (item.type === "user" || item.type === "synthetic") {
      const info = createUserInfo(sessionID, item.id, item.time.created, selection)
      messages.push({
        info,
        parts: createUserParts(info, readStoredPrompt(item), item.metadata, item.type === "synthetic"),
      })
      parentID = item.id
    }
  }
  return messages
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
): Classic.UserMessage {
  return { id, sessionID, role: "user", time: { created }, agent, model: toClassicModelRef(model) }
}

export function createAssistantInfo(
  { directory, worktree }: Project,
  sessionID: string,
  parentID: string,
  step: Step,
): Classic.AssistantMessage {
  const info: Classic.AssistantMessage = {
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
    tokens: step.tokens ?? toTokens(),
  }
  if (step.finish) info.finish = step.finish
  if (step.error) info.error = toClassicError(step.error)
  return info
}

export function readStoredPrompt({ text, ...item }: Omit<Stored<"user">, "id" | "type" | "time">): V2.Prompt {
  const files = item.files?.map(({ source, mime, data, name }) => ({
    uri: source.type === "uri" ? source.uri : `data:${mime};base64,${data}`,
    name,
    mime,
  }))
  return { text, files, agents: item.agents }
}

function createAssistantParts(
  project: Project,
  info: Classic.AssistantMessage,
  step: Stored<"assistant">,
): Classic.Part[] {
  const counts = { text: 0, reasoning: 0 }
  const time = { start: step.time.created, end: step.time.completed }
  const content = step.content.map((item) =>
    item.type === "tool"
      ? toClassicCall(item, project, info)
      : createPart(info, item.type, counts[item.type]++, { text: item.text, time }),
  )
  return [createPart(info, "step-start", "", {}), ...content, ...(step.finish ? [createFinishPart(info)] : [])]
}

/** A classic host stores a compaction as a request and the summary that answers it. */
export function createCompactionMessages(
  project: Project,
  sessionID: string,
  compaction: Stored<"compaction">,
  { agent, model }: Selection,
): [ClassicMessage, ClassicMessage] {
  const { id, time, reason } = compaction
  const summary = "summary" in compaction ? compaction.summary : ""
  const request = createUserInfo(sessionID, `${id.slice(0, -1)}-`, time.created, { agent, model })
  const step = { id, time: { completed: time.created, ...time }, agent: "compaction", model, finish: "stop" as const }
  const answer = { ...createAssistantInfo(project, sessionID, request.id, step), summary: true }
  return [
    { info: request, parts: [createPart(request, "compaction", "", { auto: reason === "auto" })] },
    { info: answer, parts: [createPart(answer, "text", 0, { text: summary })] },
  ]
}

// The events of OpenCode 1.x as those of 2.x.

import type * as Classic from "@opencode-ai/sdk/v2"
import type { EventData, Failure } from "../../opencode2/context.ts"
import { getEntry } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import { toToolFailure, toV2Error } from "../errors.ts"
import { toCost } from "../messages.ts"
import { toV2ModelRef } from "../models.ts"
import type { V2Names } from "../parts.ts"
import { toV2PermissionRequest } from "../permissions.ts"
import { toContent } from "../results.ts"
import { toTokens, toV2Session } from "../sessions.ts"

export type Emit = <Type extends keyof EventData>(type: Type, data: EventData[Type]) => void

/** A classic host resends a whole record at each change, and 2.x names the change. This is what was last seen. */
interface SessionState {
  title?: string
  usage?: string
  isBusy?: boolean
  error?: Failure
  /** The newest user message, and whether it has been announced. */
  prompt?: { id: string; isAnnounced: boolean }
}

interface StepState {
  isCompaction: boolean
  summary: string
  finishes: Classic.Part[]
  parts: Map<string, { type: string; ordinal: number; phase?: string }>
}

/** Returns a function that emits the 2.x events for one classic event. */
export function createEventTranslator(names: V2Names, emit: Emit): (event: Classic.Event) => void {
  const sessions = new Recent<string, SessionState>(512)
  const steps = new Recent<string, StepState | "ended">(512)

  const getState = (sessionID: string): SessionState => getEntry(sessions, sessionID, () => ({}))

  function sessionChanged(info: Classic.Session, isNew: boolean): void {
    const { id: sessionID, cost, tokens, time: _time, ...session } = toV2Session(info)
    const state = getState(sessionID)
    const usage = `${cost} ${tokens.input} ${tokens.output}`
    if (isNew) emit("session.created", { sessionID, ...session, slug: info.slug, version: info.version })
    if (state.title !== undefined && state.title !== info.title)
      emit("session.renamed", { sessionID, title: info.title })
    if (state.usage !== undefined && state.usage !== usage) emit("session.usage.updated", { sessionID, cost, tokens })
    Object.assign(state, { title: info.title, usage })
  }

  function statusChanged(sessionID: string, { type }: Classic.SessionStatus): void {
    const state = getState(sessionID)
    const { isBusy = false, error } = state
    if (isBusy === (type !== "idle")) return
    Object.assign(state, { isBusy: !isBusy, error: undefined })
    if (!isBusy) emit("session.execution.started", { sessionID })
    else if (!error) emit("session.execution.succeeded", { sessionID })
    else if (error.type === "aborted") emit("session.execution.interrupted", { sessionID, reason: "user" })
    else emit("session.execution.failed", { sessionID, error })
  }

  function messageChanged(info: Classic.Message): void {
    const { sessionID, id } = info
    const state = getState(sessionID)
    if (info.role === "user") {
      if (id > (state.prompt?.id ?? "")) state.prompt = { id, isAnnounced: false }
      return
    }
    const step = steps.get(id)
    if (step === "ended") return
    const about = { sessionID, assistantMessageID: id }
    if (!step && !info.time.completed) {
      // An error that another step follows, such as an overflow before a compaction, did not end the run.
      state.error = undefined
      steps.set(id, { isCompaction: info.summary === true, summary: "", finishes: [], parts: new Map() })
      const started = { ...about, agent: info.agent, model: toV2ModelRef(info), started: info.time.created }
      if (info.summary) emit("session.compaction.started", { sessionID, reason: "auto" })
      else emit("session.step.started", started)
    }
    if (!step || !info.time.completed) return
    steps.set(id, "ended")
    const usage = { cost: toCost(info, step.finishes), tokens: toTokens(info.tokens) }
    const error = info.error && toV2Error(info.error)
    const compaction = { sessionID, reason: "auto" as const, model: toV2ModelRef(info), text: step.summary, ...usage }
    // A classic host passes on whatever reason the provider gave.
    const ended = { ...about, finish: info.finish as never, ...usage }
    if (step.isCompaction && error) emit("session.compaction.failed", { ...compaction, error })
    else if (step.isCompaction) emit("session.compaction.ended", compaction)
    else if (error) emit("session.step.failed", { ...ended, error })
    else emit("session.step.ended", ended)
  }

  function partChanged(part: Classic.Part): void {
    const { sessionID, messageID, type } = part
    const step = steps.get(messageID)
    if (!step && part.type === "text") announcePrompt(part)
    if (!step || step === "ended") return
    if (type === "step-finish") step.finishes.push(part)
    if (step.isCompaction) {
      if (part.type === "text") step.summary = part.text
      return
    }
    const about = { sessionID, assistantMessageID: messageID }
    let seen = step.parts.get(part.id)
    if (!seen) {
      seen = { type, ordinal: [...step.parts.values()].filter((other) => other.type === type).length }
      step.parts.set(part.id, seen)
    }
    const { ordinal, phase } = seen
    if (part.type === "tool") {
      seen.phase = part.state.status
      callChanged({ ...about, id: part.callID }, part, phase)
    } else if (part.type === "text" || part.type === "reasoning") {
      seen.phase = part.time?.end ? "ended" : "started"
      if (!phase) emit(`session.${part.type}.started`, { ...about, ordinal })
      if (part.time?.end && phase !== "ended")
        emit(`session.${part.type}.ended`, { ...about, ordinal, text: part.text })
    }
  }

  function announcePrompt({ sessionID, messageID: inboxID, text, synthetic }: Classic.TextPart): void {
    const { prompt } = getState(sessionID)
    if (prompt?.id !== inboxID || prompt.isAnnounced) return
    prompt.isAnnounced = true
    const item = { type: synthetic ? "synthetic" : "user", payload: { text }, delivery: "steer" } as const
    emit("session.inbox.enqueued", { sessionID, inboxID, item })
    emit("session.inbox.delivered", { sessionID, inboxID })
  }

  function callChanged(
    about: Omit<EventData["session.tool.input.started"], "name">,
    { tool, state }: Classic.ToolPart,
    phase: string | undefined,
  ): void {
    if (!phase) emit("session.tool.input.started", { ...about, name: names.id(tool) })
    if (state.status === "pending" || phase === "completed" || phase === "error") return
    const { metadata } = state
    if (phase !== "running")
      emit("session.tool.called", { ...about, input: names.input(tool, state.input), executed: false })
    if (state.status === "completed") {
      emit("session.tool.success", { ...about, content: toContent(state), metadata, executed: false })
    } else if (state.status === "error") {
      emit("session.tool.failed", { ...about, error: toToolFailure(state.error), executed: false })
    } else if (metadata) emit("session.tool.progress", { ...about, metadata })
  }

  function grew({ sessionID, messageID, partID, delta }: Classic.EventMessagePartDelta["properties"]): void {
    const step = steps.get(messageID)
    const part = step === "ended" ? undefined : step?.parts.get(partID)
    if (part?.type === "text" || part?.type === "reasoning")
      emit(`session.${part.type}.delta`, { sessionID, assistantMessageID: messageID, ordinal: part.ordinal, delta })
  }

  return ({ type, properties }) => {
    if (type === "message.part.delta") grew(properties)
    else if (type === "message.part.updated") partChanged(properties.part)
    else if (type === "message.updated") messageChanged(properties.info)
    else if (type === "session.status") statusChanged(properties.sessionID, properties.status)
    else if (type === "session.created" || type === "session.updated") {
      sessionChanged(properties.info, type === "session.created")
    } else if (type === "session.deleted") {
      sessions.delete(properties.info.id)
      emit(type, { sessionID: properties.info.id })
    } else if (type === "session.error" && properties.sessionID && properties.error) {
      getState(properties.sessionID).error = toV2Error(properties.error)
    } else if (type === "permission.asked") emit(type, toV2PermissionRequest(properties))
    else if (type === "permission.replied") emit(type, properties)
  }
}

/** The types that the translator emits. */
export const SERVED_EVENTS = new RegExp(
  "^(permission\\.(asked|replied)|session\\.(created|renamed|deleted|usage\\.updated|inbox\\.(enqueued|delivered)|" +
    "execution\\.\\w+|(step|compaction)\\.(started|ended|failed)|(text|reasoning)\\.\\w+|" +
    "tool\\.(input\\.started|called|progress|success|failed)))$",
)

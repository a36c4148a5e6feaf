// The events of OpenCode 1.x as those of 2.x.

import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import type * as Classic from "@opencode-ai/sdk/v2"
import type { EventData, Failure, PermissionRequest } from "../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../tools/names.ts"
import { amount, fields, getEntry, text } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import { toProviderFailure, toToolFailure, toV2Error } from "../errors.ts"
import { addUsage, type Usage } from "../history/runs.ts"
import { toCost } from "../messages.ts"
import { toV2ModelRef } from "../models.ts"
import type { V2Names } from "../parts.ts"
import { toContent } from "../results.ts"
import { toTokens, toV2Session } from "../sessions.ts"
import { createOtherTranslator, type Emit } from "./others-to-2x.ts"

/** A classic host resends a whole record at each change, and 2.x names the change. This is what was last seen. */
interface SessionState {
  info?: Classic.Session
  /** Counted from the steps, for a session whose start was seen. MiMo's sessions have no totals. */
  usage?: Usage
  /** The step in progress. */
  step?: EventData["session.step.started"]
  isRetrying?: boolean
  compaction?: { inputID: string; reason: "auto" | "manual" }
  isBusy?: boolean
  error?: Failure
  /** The newest user message, and whether it has been announced. */
  prompt?: { id: string; isAnnounced: boolean }
}

type Call = Omit<EventData["session.tool.input.started"], "name">

interface StepState {
  isCompaction: boolean
  summary: string
  finishes: Classic.Part[]
  parts: Map<string, { type: string; ordinal: number; phase?: string }>
}

interface Translation {
  names: V2Names
  emit: Emit
  toRequest(request: Classic.PermissionRequest): PermissionRequest
  worktree: string
  /** By session and call: the model's own input, where a hook may have edited it since. */
  asked?: Map<string, unknown>
}

/** Returns a function that emits the 2.x events for one classic event. */
export function createEventTranslator({
  names,
  emit,
  toRequest,
  worktree,
  asked,
}: Translation): (event: Classic.Event) => void {
  const sessions = new Recent<string, SessionState>(512)
  const steps = new Recent<string, StepState | "ended">(512)
  const progress = new Recent<string, object>(512)
  const translateOther = createOtherTranslator(emit)

  const getState = (sessionID: string): SessionState => getEntry(sessions, sessionID, () => ({}))

  function sessionChanged(info: Classic.Session, isNew: boolean): void {
    const { id: sessionID, cost, tokens, time: _time, ...session } = toV2Session(info)
    const state = getState(sessionID)
    const { info: before } = state
    state.info = info
    const { location, projectID, title = "", metadata = {}, permissions = [] } = session
    const subpath = path.relative(worktree, info.directory)
    if (isNew) {
      state.usage = { cost, tokens }
      emit("session.created", { sessionID, ...session, subpath, slug: info.slug, version: info.version })
    }
    if (!before) return
    const differs = (key: keyof Classic.Session): boolean => !isDeepStrictEqual(before[key], info[key])
    if (differs("title")) emit("session.renamed", { sessionID, title })
    if (differs("metadata")) emit("session.metadata.updated", { sessionID, metadata })
    if (differs("permission")) emit("session.permissions", { sessionID, permissions })
    if (differs("directory")) emit("session.moved", { sessionID, location, projectID, subpath })
    if (!state.usage && differs("tokens")) emit("session.usage.updated", { sessionID, cost, tokens })
    if (!before.time.archived !== !info.time.archived)
      emit(info.time.archived ? "session.archived" : "session.unarchived", { sessionID })
    if (info.revert && differs("revert"))
      emit("session.revert.staged", {
        sessionID,
        revert: { messageID: info.revert.messageID, files: info.revert.diff ? undefined : [] },
      })
    else if (differs("revert")) emit("session.revert.cleared", { sessionID })
  }

  function statusChanged(sessionID: string, status: Classic.SessionStatus): void {
    const state = getState(sessionID)
    const { isBusy = false, error, step } = state
    if (status.type === "busy" && state.isRetrying && step)
      emit("session.step.started", { ...step, started: Date.now() })
    state.isRetrying = status.type === "retry"
    if (status.type === "retry" && step) {
      const { assistantMessageID } = step
      const { attempt, next: at, message } = status
      emit("session.retry.scheduled", {
        sessionID,
        assistantMessageID,
        attempt: attempt + 1,
        at,
        error: toProviderFailure(message),
      })
    }
    if (isBusy === (status.type !== "idle")) return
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
    // MiMo gives a step that has failed no end time.
    const isOver = Boolean(info.time.completed ?? info.error)
    if (!step && !isOver) {
      // An error that another step follows, such as an overflow before a compaction, did not end the run.
      state.error = undefined
      steps.set(id, { isCompaction: info.summary === true, summary: "", finishes: [], parts: new Map() })
      const started = { ...about, agent: info.agent, model: toV2ModelRef(info), started: info.time.created }
      state.step = info.summary ? undefined : started
      if (info.summary) emit("session.compaction.started", { sessionID, reason: "auto", ...state.compaction })
      else emit("session.step.started", started)
    }
    if (!step || !isOver) return
    steps.set(id, "ended")
    const usage = { cost: toCost(info, step.finishes), tokens: toTokens(info.tokens) }
    const error = info.error && toV2Error(info.error)
    const reason = state.compaction?.reason ?? "auto"
    const compaction = { sessionID, reason, model: toV2ModelRef(info), text: step.summary, ...usage }
    // A classic host passes on whatever reason the provider gave.
    const ended = { ...about, finish: info.finish as never, ...usage }
    const hasCalled = [...step.parts.values()].some(({ type }) => type === "tool")
    if (hasCalled && !step.finishes.length) emit("session.step.streamed", about)
    if (step.isCompaction && error) emit("session.compaction.failed", { ...compaction, error })
    else if (step.isCompaction) emit("session.compaction.ended", compaction)
    else if (error) emit("session.step.failed", { ...ended, error })
    else emit("session.step.ended", ended)
    if (!state.usage || (error && !step.finishes.length)) return
    state.usage = addUsage(state.usage, usage)
    emit("session.usage.updated", { sessionID, ...state.usage })
  }

  function partChanged(part: Classic.Part): void {
    const { sessionID, messageID, type } = part
    const step = steps.get(messageID)
    if (!step && part.type === "text")
      announcePrompt(part, { type: part.synthetic ? "synthetic" : "user", payload: { text: part.text } })
    if (part.type === "compaction") {
      getState(sessionID).compaction = { inputID: messageID, reason: part.auto ? "auto" : "manual" }
      if (!part.auto) announcePrompt(part, { type: "compaction", payload: {} })
    }
    if (!step || step === "ended") return
    if (type === "step-finish") step.finishes.push(part)
    if (step.isCompaction) {
      if (part.type === "text") step.summary = part.text
      return
    }
    const about = { sessionID, assistantMessageID: messageID }
    if (type === "step-finish") emit("session.step.streamed", about)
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

  function announcePrompt(
    { sessionID, messageID: inboxID }: Classic.Part,
    content: { type: string; payload: object },
  ): void {
    const { prompt } = getState(sessionID)
    if (prompt?.id !== inboxID || prompt.isAnnounced) return
    prompt.isAnnounced = true
    const item = { ...content, delivery: "steer" } as EventData["session.inbox.enqueued"]["item"]
    emit("session.inbox.enqueued", { sessionID, inboxID, item })
    emit("session.inbox.delivered", { sessionID, inboxID })
  }

  function callChanged(about: Call, { tool, state }: Classic.ToolPart, phase: string | undefined): void {
    if (!phase) emit("session.tool.input.started", { ...about, name: names.id(tool) })
    if (state.status === "pending" || phase === "completed" || phase === "error") return
    const { metadata } = state
    const shellID = tool === CLASSIC_TOOLS.shell && `sh_${about.id}`
    if (phase !== "running") {
      const input = fields(asked?.get(`${about.sessionID} ${about.id}`) ?? names.input(tool, state.input))
      emit("session.tool.input.ended", { ...about, text: JSON.stringify(input) })
      emit("session.tool.called", { ...about, input, executed: false })
    }
    // Some providers use a call's id again.
    if (state.status !== "running") asked?.delete(`${about.sessionID} ${about.id}`)
    if (shellID) shellChanged(shellID, about, state)
    if (state.status === "completed") {
      emit("session.tool.success", { ...about, content: toContent(state), metadata, executed: false })
    } else if (state.status === "error") {
      emit("session.tool.failed", { ...about, error: toToolFailure(state.error), executed: false })
    } else if (metadata) {
      // As on 2.x, a command names its shell as it starts, and does not repeat its output.
      const child = tool === CLASSIC_TOOLS.subagent && { sessionID: metadata.sessionId, status: "running" }
      const shown = shellID ? { shellID } : child || metadata
      const key = `${about.assistantMessageID} ${about.id}`
      if (!isDeepStrictEqual(progress.get(key), shown)) emit("session.tool.progress", { ...about, metadata: shown })
      progress.set(key, shown)
    }
  }

  /** The host gives a command its first metadata as it starts it, which is after the permission. */
  function shellChanged(
    id: string,
    { sessionID, ...call }: Call,
    state: Exclude<Classic.ToolState, { status: "pending" }>,
  ): void {
    const hasStarted = progress.has(`${call.assistantMessageID} ${call.id}`)
    if (state.status === "running") {
      if (hasStarted || !state.metadata) return
      const cwd = path.resolve(getState(sessionID).info?.directory ?? worktree, text(state.input.workdir) ?? "")
      const started = {
        id,
        status: "running",
        command: state.input.command,
        cwd,
        shell: process.env.SHELL ?? "/bin/sh",
      }
      // A classic host writes no `file` of the output.
      emit("shell.created", {
        info: { ...started, metadata: { sessionID }, time: { started: state.time.start } } as never,
      })
    } else if (hasStarted) {
      const exit = amount(state.metadata?.exit)
      emit("shell.exited", { id, exit, status: exit === undefined ? "killed" : "exited" })
      if (exit === undefined) emit("shell.deleted", { id })
    }
  }

  function grew({ sessionID, messageID, partID, delta }: Classic.EventMessagePartDelta["properties"]): void {
    const step = steps.get(messageID)
    if (step !== "ended" && step?.isCompaction) emit("session.compaction.delta", { sessionID, text: delta })
    const part = step === "ended" ? undefined : step?.parts.get(partID)
    if (part?.type === "text" || part?.type === "reasoning")
      emit(`session.${part.type}.delta`, { sessionID, assistantMessageID: messageID, ordinal: part.ordinal, delta })
  }

  return (event) => {
    const { type, properties } = event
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
    } else if (type === "permission.asked") emit(type, toRequest(properties))
    else if (type === "permission.replied") emit(type, properties)
    else translateOther(event)
  }
}

/** The types that the translator emits. */
export const SERVED_EVENTS = new RegExp(
  "^(permission\\.\\w+|(tui|pty|form|installation)\\..+|vcs\\.branch\\.updated|filesystem\\.changed|shell\\.\\w+|" +
    "session\\.(created|renamed|moved|deleted|permissions|(un)?archived|(usage|metadata)\\.updated|(agent|model)\\.selected|" +
    "inbox\\.(enqueued|delivered)|retry\\.scheduled|revert\\.(staged|cleared)|step\\.(started|streamed|ended|failed)|" +
    "(execution|compaction|text|reasoning)\\.\\w+|tool\\.(input\\.(started|ended)|called|progress|success|failed)))$",
)

// The events of a conversation on 2.x as those of 1.x. The host reports changes, and classic events carry whole
// messages and parts, so each open turn and step is kept here.

import path from "node:path"
import type { AssistantMessage, SnapshotFileDiff, ToolPart, UserMessage } from "@opencode-ai/sdk/v2"
import type { EventData, StoredToolCall } from "../../opencode2/context.ts"
import { type Fields, list, text } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import { showLastProgress } from "../calls/index.ts"
import {
  awaitsStep,
  createAssistantInfo,
  createClosingParts,
  createUserInfo,
  isPrompt,
  isRefused,
  type Project,
  readStoredPrompt,
  type Selection,
  type Step,
  toAbortedStep,
} from "../messages.ts"

import { createPart, createStartPart, createUserParts, partIDs, toClassicCall } from "../parts.ts"
import { toClassicTodos } from "../todos.ts"
import {
  type ClassicEvent,
  changeStatus,
  type Handlers,
  messageAdded,
  messageUpdated,
  partUpdated,
  toMessageID,
} from "./to-classic.ts"

type InStep = Pick<EventData["session.step.started"], "sessionID" | "assistantMessageID">
type Queued = EventData["session.inbox.enqueued"]

/** What the handlers have to ask the host. */
export interface Lookups {
  selection(sessionID: string): Promise<Selection>
  isBusy(sessionID: string): Promise<boolean>
  /** The changes between two snapshots. */
  diffs(from: string, to: string): Promise<SnapshotFileDiff[]>
}

/** A prompt and the steps that answer it. */
interface Turn {
  prompt: UserMessage
  /** The snapshot before its first step. */
  start?: string
  /** Its latest step that has ended. */
  last?: { info: AssistantMessage; isRefused: boolean }
}

/** How a turn stood when its session stopped working. */
export interface TurnEnd {
  /** The step that the session was interrupted before, as 1.x has it. */
  events: ClassicEvent[]
  last?: Turn["last"]
}

interface OpenStep {
  step: Step
  calls: Map<string, StoredToolCall>
  /** When each text and thought began, by its part's id. */
  starts: Map<string, number>
  hasStartPart?: boolean
}

/** Steps that are under way. An interrupted one may never end, hence the limit. */
const OPEN_STEPS = 256

export function createMessageHandlers(
  project: Project,
  lookups: Lookups,
): {
  handlers: Handlers
  /** `interruption` is the id and time of the event, if the user has interrupted the session. */
  finishTurn(sessionID: string, interruption?: { id: string; at: number }): Promise<TurnEnd>
} {
  const waiting = new Recent<string, UserMessage>(OPEN_STEPS)
  const turns = new Recent<string, Turn>(OPEN_STEPS)
  const steps = new Recent<string, OpenStep>(OPEN_STEPS)
  const toIDs = ({ sessionID, assistantMessageID: id }: InStep) => ({ id, sessionID })
  const toInfo = (sessionID: string, step: Step): AssistantMessage =>
    createAssistantInfo(project, sessionID, turns.get(sessionID)?.prompt.id ?? "", step)

  async function queued({ sessionID, inboxID, item }: Queued, at: number): Promise<ClassicEvent[]> {
    if ((item.type !== "user" && item.type !== "synthetic") || !isPrompt({ ...item.payload, type: item.type }))
      return []
    const { metadata } = item.payload
    const info = createUserInfo(sessionID, inboxID, at, await lookups.selection(sessionID), metadata)
    waiting.set(inboxID, info)
    const parts = createUserParts(info, readStoredPrompt(item.payload), metadata, item.type === "synthetic")
    return messageAdded({ info, parts })
  }

  /** A prompt that is sent to a busy session is answered only from now on. */
  function delivered({ sessionID, inboxID }: EventData["session.inbox.delivered"]): ClassicEvent[] {
    const prompt = waiting.get(inboxID)
    if (prompt) turns.set(sessionID, { prompt })
    waiting.delete(inboxID)
    return []
  }

  /** A classic host sums up a turn's changes in its prompt, before the first step and after each. */
  function summarize(turn: Turn, diffs: SnapshotFileDiff[]): ClassicEvent[] {
    turn.prompt = { ...turn.prompt, summary: { diffs } }
    return [
      { type: "session.diff", properties: { sessionID: turn.prompt.sessionID, diff: [] } },
      messageUpdated(turn.prompt),
    ]
  }

  function stepStarted(data: EventData["session.step.started"], created: number): ClassicEvent[] {
    const { sessionID, assistantMessageID: id, agent, model, snapshot: start } = data
    const busy = changeStatus(sessionID, { type: "busy" })
    // The host starts a step anew for each attempt.
    if (steps.has(id)) return [busy]
    const step = { id, agent, model, time: { created }, snapshot: { start } }
    steps.set(id, { step, calls: new Map(), starts: new Map() })
    const turn = turns.get(sessionID)
    if (turn) turn.start ??= start
    return [messageUpdated(toInfo(sessionID, step)), ...(turn && !turn.prompt.summary ? summarize(turn, []) : []), busy]
  }

  /** On 1.x a step has this part once the provider has accepted the request. */
  function begin(data: InStep): ClassicEvent[] {
    const open = steps.get(data.assistantMessageID)
    if (!open || open.hasStartPart) return []
    open.hasStartPart = true
    return [partUpdated(createStartPart(toIDs(data), open.step.snapshot?.start))]
  }

  async function stepEnded(
    data: EventData["session.step.ended" | "session.step.failed"],
    completed: number,
  ): Promise<ClassicEvent[]> {
    const { sessionID, snapshot: end, files } = data
    const { step: open, calls } = steps.get(data.assistantMessageID) ?? {}
    if (!open) return []
    const step = { ...open, ...data, content: [...(calls?.values() ?? [])], snapshot: { ...open.snapshot, end, files } }
    const finished = toInfo(sessionID, step)
    const events = [
      ...(finished.finish ? begin(data) : []),
      ...createClosingParts(project, finished, step).map(partUpdated),
      // It is stored with its finish, and again with the time of its end.
      ...(finished.finish ? [messageUpdated(finished)] : []),
      messageUpdated({ ...finished, time: { ...finished.time, completed } }),
    ]
    steps.delete(step.id)
    const turn = turns.get(sessionID)
    if (turn) turn.last = { info: finished, isRefused: isRefused(step) }
    if (!turn || !finished.finish) return events
    return [...events, ...summarize(turn, turn.start && end ? await lookups.diffs(turn.start, end) : [])]
  }

  function called(
    data: InStep & { id: string },
    change: (call: StoredToolCall, input: Fields) => Partial<StoredToolCall>,
  ): ClassicEvent[] {
    const call = steps.get(data.assistantMessageID)?.calls.get(data.id)
    if (!call) return []
    Object.assign(call, change(call, call.state.status === "streaming" ? {} : call.state.input))
    const made = toClassicCall(call, project, toIDs(data))
    if (made.state.status !== "completed") return [...begin(data), partUpdated(made)]
    const { input, time } = made.state
    const metadata = showLastProgress(
      project.toolNames.isBuiltin(call.name) ? made.tool : undefined,
      made.state.metadata,
    )
    const running =
      metadata && partUpdated({ ...made, state: { status: "running", input, metadata, time: { start: time.start } } })
    return [...begin(data), ...listEffects(project, made), ...(running ? [running] : []), partUpdated(made)]
  }

  const started =
    (type: "text" | "reasoning"): Handlers["session.text.started"] =>
    (data, start) => {
      const part = createPart(toIDs(data), type, data.ordinal, { text: "", time: { start } })
      steps.get(data.assistantMessageID)?.starts.set(part.id, start)
      return [...begin(data), partUpdated(part)]
    }
  const grew =
    (type: "text" | "reasoning"): Handlers["session.text.delta"] =>
    ({ delta, ...data }) => {
      const { id: partID, ...ids } = partIDs(toIDs(data), type, data.ordinal)
      return [{ type: "message.part.delta", properties: { ...ids, partID, field: "text", delta } }]
    }
  const ended =
    (type: "text" | "reasoning"): Handlers["session.text.ended"] =>
    (data, end) => {
      const start = steps.get(data.assistantMessageID)?.starts.get(partIDs(toIDs(data), type, data.ordinal).id) ?? end
      return [partUpdated(createPart(toIDs(data), type, data.ordinal, { text: data.text, time: { start, end } }))]
    }

  async function finishTurn(sessionID: string, interruption?: { id: string; at: number }): Promise<TurnEnd> {
    const turn = turns.get(sessionID)
    const { last } = turn ?? {}
    if (!turn || !interruption || last?.isRefused || !awaitsStep(last?.info ?? turn.prompt)) return { events: [], last }
    const step = toAbortedStep(toMessageID(interruption.id), interruption.at, await lookups.selection(sessionID))
    const info = toInfo(sessionID, step)
    turn.last = { info, isRefused: false }
    return { events: [...(turn.prompt.summary ? [] : summarize(turn, [])), messageUpdated(info)], last: turn.last }
  }

  const handlers: Handlers = {
    "session.inbox.enqueued": queued,
    "session.inbox.delivered": delivered,
    "session.inbox.cancelled": ({ sessionID, inboxID: messageID }) =>
      waiting.delete(messageID) ? [{ type: "message.removed", properties: { sessionID, messageID } }] : [],
    "session.synthetic": async ({ sessionID, ...payload }, at, id) => {
      const ids = { sessionID, inboxID: toMessageID(id) }
      const events = await queued({ ...ids, item: { type: "synthetic", payload } as Queued["item"] }, at)
      return [...events, ...delivered(ids)]
    },
    "session.step.started": stepStarted,
    "session.step.ended": stepEnded,
    "session.step.failed": stepEnded,
    "session.text.started": started("text"),
    "session.text.delta": grew("text"),
    "session.text.ended": ended("text"),
    "session.reasoning.started": started("reasoning"),
    "session.reasoning.delta": grew("reasoning"),
    "session.reasoning.ended": ended("reasoning"),
    "session.tool.input.started": (data, created) => {
      const state = { status: "streaming", input: "" } as const
      const call: StoredToolCall = { type: "tool", id: data.id, name: data.name, state, time: { created } }
      steps.get(data.assistantMessageID)?.calls.set(data.id, call)
      return called(data, () => ({}))
    },
    "session.tool.called": (data, ran) =>
      called(data, ({ time }) => ({
        state: { status: "running", input: data.input, metadata: {} },
        time: { ...time, ran },
      })),
    "session.tool.progress": (data) =>
      called(data, (_call, input) => ({ state: { status: "running", input, metadata: data.metadata } })),
    "session.tool.success": (data, completed) =>
      called(data, ({ time }, input) => ({
        state: { status: "completed", input, content: data.content, metadata: data.metadata },
        time: { ...time, completed },
      })),
    "session.tool.failed": (data, completed) =>
      called(data, ({ time }, input) => ({
        state: { status: "error", input, error: data.error, metadata: data.metadata },
        time: { ...time, completed },
      })),
  }
  return { handlers, finishTurn }
}

/** What a classic host announces after a call, and 2.x does not. */
function listEffects({ directory }: Project, { tool, state, sessionID }: ToolPart): ClassicEvent[] {
  const { input, metadata } = state as { input: Fields; metadata: Fields }
  if (tool === "todowrite")
    return [{ type: "todo.updated", properties: { sessionID, todos: toClassicTodos(metadata) } }]
  if (tool !== "edit" && tool !== "write" && tool !== "apply_patch") return []
  const isNew = tool === "write" ? metadata.exists === false : input.oldString === ""
  const changes = input.filePath ? [{ filePath: input.filePath, type: isNew ? "add" : "update" }] : list(metadata.files)
  const locate = (file: unknown): string => path.resolve(directory, text(file) ?? "")
  const watched = (file: unknown, event: "add" | "change" | "unlink"): ClassicEvent => ({
    type: "file.watcher.updated",
    properties: { file: locate(file), event },
  })
  return changes.flatMap(({ filePath, movePath, type }: Fields): ClassicEvent[] => {
    if (type === "delete") return [watched(filePath, "unlink")]
    const edited: ClassicEvent = { type: "file.edited", properties: { file: locate(movePath ?? filePath) } }
    if (movePath) return [edited, watched(filePath, "unlink"), watched(movePath, "add")]
    return [edited, watched(filePath, type === "add" ? "add" : "change")]
  })
}

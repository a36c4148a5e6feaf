// The events of OpenCode 2.x as those of 1.x.

import path from "node:path"
import type { Event, Message, Part, QuestionInfo, SessionStatus, ToolPart } from "@opencode-ai/sdk/v2"
import type { EventData, Failure, StoredToolCall } from "../../opencode2/context.ts"
import { type Fields, list, text } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import { toClassicError } from "../errors.ts"
import {
  createAssistantInfo,
  createUserInfo,
  type Project,
  readStoredPrompt,
  type Selection,
  type Step,
} from "../messages.ts"
import { createFinishPart, createPart, createUserParts, partIDs, toClassicCall } from "../parts.ts"
import { toClassicPermissionRequest } from "../permissions.ts"
import { toClassicTodos } from "../todos.ts"

/** An event of OpenCode 1.x. It gets its `id` as it is delivered. */
export type ClassicEvent = { [Each in Event as Each["type"]]: Omit<Each, "id"> & { id?: string } }[Event["type"]]

export type Handlers = {
  [Type in keyof EventData]?: (data: EventData[Type], at: number) => ClassicEvent[] | Promise<ClassicEvent[]>
}

type InStep = Pick<EventData["session.step.started"], "sessionID" | "assistantMessageID">

/** Steps that are under way. An interrupted one may never end, hence the limit. */
const OPEN_STEPS = 256

/** The host reports changes; classic events carry whole messages and parts, so each open step is kept here. */
export function createMessageHandlers(
  project: Project,
  readSelection: (sessionID: string) => Promise<Selection>,
): Handlers {
  const prompts = new Recent<string, string>(OPEN_STEPS)
  const steps = new Recent<string, { step: Step; calls: Map<string, StoredToolCall> }>(OPEN_STEPS)
  const toInfo = ({ sessionID, assistantMessageID: id }: InStep) => ({ id, sessionID })

  async function queued(
    { sessionID, inboxID, item }: EventData["session.inbox.enqueued"],
    at: number,
  ): Promise<ClassicEvent[]> {
    if (item.type !== "user" && item.type !== "synthetic") return []
    prompts.set(sessionID, inboxID)
    const info = createUserInfo(sessionID, inboxID, at, await readSelection(sessionID))
    const parts = createUserParts(
      info,
      readStoredPrompt(item.payload),
      item.payload.metadata,
      item.type === "synthetic",
    )
    return [messageUpdated(info), ...parts.map(partUpdated)]
  }

  function stepStarted(data: EventData["session.step.started"], at: number): ClassicEvent[] {
    const step = { id: data.assistantMessageID, agent: data.agent, model: data.model, time: { created: at } }
    steps.set(step.id, { step, calls: new Map() })
    const info = createAssistantInfo(project, data.sessionID, prompts.get(data.sessionID) ?? "", step)
    return [messageUpdated(info), partUpdated(createPart(info, "step-start", "", {}))]
  }

  function stepEnded(data: EventData["session.step.ended" | "session.step.failed"], at: number): ClassicEvent[] {
    const { step } = steps.get(data.assistantMessageID) ?? {}
    if (!step) return []
    steps.delete(step.id)
    const time = { created: step.time.created, completed: at }
    const info = createAssistantInfo(project, data.sessionID, prompts.get(data.sessionID) ?? "", {
      ...step,
      ...data,
      time,
    })
    return [...(data.finish ? [partUpdated(createFinishPart(info))] : []), messageUpdated(info)]
  }

  function called(
    data: InStep & { id: string },
    change: (call: StoredToolCall, input: Fields) => Partial<StoredToolCall>,
  ) {
    const call = steps.get(data.assistantMessageID)?.calls.get(data.id)
    if (!call) return []
    Object.assign(call, change(call, call.state.status === "streaming" ? {} : call.state.input))
    const made = toClassicCall(call, project, toInfo(data))
    return [partUpdated(made), ...(call.state.status === "completed" ? listEffects(project, made) : [])]
  }

  const started =
    (type: "text" | "reasoning"): Handlers["session.text.started"] =>
    (data, start) => [partUpdated(createPart(toInfo(data), type, data.ordinal, { text: "", time: { start } }))]
  const grew =
    (type: "text" | "reasoning"): Handlers["session.text.delta"] =>
    ({ delta, ...data }) => {
      const { id: partID, ...ids } = partIDs(toInfo(data), type, data.ordinal)
      return [{ type: "message.part.delta", properties: { ...ids, partID, field: "text", delta } }]
    }
  const ended =
    (type: "text" | "reasoning"): Handlers["session.text.ended"] =>
    (data, end) => {
      const start = steps.get(data.assistantMessageID)?.step.time.created ?? end
      return [partUpdated(createPart(toInfo(data), type, data.ordinal, { text: data.text, time: { start, end } }))]
    }

  return {
    "session.inbox.enqueued": queued,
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
}

/** What a classic host announces after a call, and 2.x does not. */
function listEffects({ directory }: Project, { tool, state, sessionID }: ToolPart): ClassicEvent[] {
  const { input, metadata } = state as { input: Fields; metadata: Fields }
  if (tool === "todowrite")
    return [{ type: "todo.updated", properties: { sessionID, todos: toClassicTodos(metadata) } }]
  if (tool !== "edit" && tool !== "write" && tool !== "apply_patch") return []
  const files = input.filePath
    ? [input.filePath]
    : list(metadata.files).flatMap(({ type, movePath, filePath }) => (type === "delete" ? [] : [movePath ?? filePath]))
  return files.map((file) => ({ type: "file.edited", properties: { file: path.resolve(directory, text(file) ?? "") } }))
}

function messageUpdated(info: Message): ClassicEvent {
  return { type: "message.updated", properties: { sessionID: info.sessionID, info } }
}

function partUpdated(part: Part): ClassicEvent {
  return { type: "message.part.updated", properties: { sessionID: part.sessionID, part, time: Date.now() } }
}

const changeStatus = (sessionID: string, status: SessionStatus): ClassicEvent => ({
  type: "session.status",
  properties: { sessionID, status },
})

export function endTurn(sessionID: string, error?: Failure): ClassicEvent[] {
  return [
    ...(error ? [{ type: "session.error" as const, properties: { sessionID, error: toClassicError(error) } }] : []),
    changeStatus(sessionID, { type: "idle" }),
    { type: "session.idle", properties: { sessionID } },
  ]
}

/** The events that mean the same whatever came before them. */
export const PLAIN_HANDLERS: Handlers = {
  "session.execution.started": ({ sessionID }) => [changeStatus(sessionID, { type: "busy" })],
  "session.execution.succeeded": ({ sessionID }) => endTurn(sessionID),
  "session.execution.interrupted": ({ sessionID }) =>
    endTurn(sessionID, { type: "aborted", message: "The operation was aborted." }),
  "session.retry.scheduled": ({ sessionID, attempt, error, at }) => [
    changeStatus(sessionID, { type: "retry", attempt, message: error.message, next: at }),
  ],
  "session.compaction.ended": ({ sessionID }) => [{ type: "session.compacted", properties: { sessionID } }],
  "permission.asked": (request) =>
    request.action.startsWith("ocp.")
      ? []
      : [{ type: "permission.asked", properties: toClassicPermissionRequest(request) }],
  "permission.replied": (properties) => [{ type: "permission.replied", properties }],
  "form.created": ({ form: { id, sessionID, metadata, fields } }) => {
    if (metadata?.kind !== "question") return []
    const questions = fields.map(({ title, description, ...field }) => ({
      header: title,
      question: description ?? title,
      options: ("options" in field && field.options) || [],
    })) as QuestionInfo[]
    return [{ type: "question.asked", properties: { id, sessionID, questions } }]
  },
  "filesystem.changed": (properties) => [{ type: "file.watcher.updated", properties }],
  "vcs.branch.updated": (properties) => [{ type: "vcs.branch.updated", properties }],
}

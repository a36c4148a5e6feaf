import path from "node:path"
import type { Message, Part, ToolPart } from "@opencode-ai/sdk/v2"
import { assistantInfo, type Step, toPrompt, userInfo } from "../../../convert/messages.ts"
import { createPart, finishPart, partIDs, toClassicCall, userParts } from "../../../convert/parts.ts"
import type { Content, Failure, StoredToolCall } from "../../../opencode2/context.ts"
import { type Fields, list, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { readSelection } from "../shapes/sessions.ts"
import { classicTodos } from "../shapes/todos.ts"
import type { ClassicEvent, Handlers, InSession } from "./types.ts"

type InStep<Data = unknown> = InSession<Data & { assistantMessageID: string }>
type InCall<Data = unknown> = InStep<Data & { id: string }>
type InText<Data = unknown> = InStep<Data & { ordinal: number }>
type Queued = InSession<{ inboxID: string; item: { type: string; payload: { text: string; metadata?: Fields } } }>

/** Steps that are under way. An interrupted one may never end, hence the limit. */
const OPEN_STEPS = 256

/** The host reports changes; classic events carry whole messages and parts, so each open step is kept here. */
export function messageEvents(adapter: AdapterContext): Handlers {
  const prompts = new Recent<string, string>(OPEN_STEPS)
  const steps = new Recent<string, { step: Step; calls: Map<string, StoredToolCall> }>(OPEN_STEPS)
  const toInfo = ({ sessionID, assistantMessageID: id }: InStep) => ({ id, sessionID })

  async function queued({ sessionID, inboxID, item }: Queued, at: number): Promise<ClassicEvent[]> {
    if (item.type !== "user" && item.type !== "synthetic") return []
    prompts.set(sessionID, inboxID)
    const info = userInfo(sessionID, inboxID, at, await readSelection(adapter, sessionID))
    const parts = userParts(info, toPrompt(item.payload), item.payload.metadata, item.type === "synthetic")
    return [messageUpdated(info), ...parts.map(partUpdated)]
  }

  function stepStarted(data: InStep<Pick<Step, "agent" | "model">>, at: number): ClassicEvent[] {
    const step = { id: data.assistantMessageID, agent: data.agent, model: data.model, time: { created: at } }
    steps.set(step.id, { step, calls: new Map() })
    const info = assistantInfo(adapter, data.sessionID, prompts.get(data.sessionID) ?? "", step)
    return [messageUpdated(info), partUpdated(createPart(info, "step-start", "", {}))]
  }

  function stepEnded(data: InStep<Pick<Step, "finish" | "cost" | "tokens" | "error">>, at: number): ClassicEvent[] {
    const { step } = steps.get(data.assistantMessageID) ?? {}
    if (!step) return []
    steps.delete(step.id)
    const time = { created: step.time.created, completed: at }
    const info = assistantInfo(adapter, data.sessionID, prompts.get(data.sessionID) ?? "", { ...step, ...data, time })
    return [...(data.finish ? [partUpdated(finishPart(info))] : []), messageUpdated(info)]
  }

  function called(data: InCall, change: (call: StoredToolCall, input: Fields) => Partial<StoredToolCall>) {
    const call = steps.get(data.assistantMessageID)?.calls.get(data.id)
    if (!call) return []
    Object.assign(call, change(call, call.state.status === "streaming" ? {} : call.state.input))
    const made = toClassicCall(call, adapter.toolNames, toInfo(data))
    return [partUpdated(made), ...(call.state.status === "completed" ? listEffects(adapter, made) : [])]
  }

  const streamed = (type: "text" | "reasoning"): Handlers => ({
    [`session.${type}.started`]: (data: InText, start) => [
      partUpdated(createPart(toInfo(data), type, data.ordinal, { text: "", time: { start } })),
    ],
    [`session.${type}.delta`]: (data: InText<{ delta: string }>) => {
      const { id: partID, sessionID, messageID } = partIDs(toInfo(data), type, data.ordinal)
      return [
        { type: "message.part.delta", properties: { sessionID, messageID, partID, field: "text", delta: data.delta } },
      ]
    },
    [`session.${type}.ended`]: (data: InText<{ text: string }>, end) => {
      const start = steps.get(data.assistantMessageID)?.step.time.created ?? end
      return [partUpdated(createPart(toInfo(data), type, data.ordinal, { text: data.text, time: { start, end } }))]
    },
  })

  return {
    "session.inbox.enqueued": queued,
    "session.step.started": stepStarted,
    "session.step.ended": stepEnded,
    "session.step.failed": stepEnded,
    ...streamed("text"),
    ...streamed("reasoning"),
    "session.tool.input.started": (data: InCall<{ name: string }>, created) => {
      const state = { status: "streaming", input: "" } as const
      const call: StoredToolCall = { type: "tool", id: data.id, name: data.name, state, time: { created } }
      steps.get(data.assistantMessageID)?.calls.set(data.id, call)
      return called(data, () => ({}))
    },
    "session.tool.called": (data: InCall<{ input: Fields }>, ran) =>
      called(data, ({ time }) => ({
        state: { status: "running", input: data.input, metadata: {} },
        time: { ...time, ran },
      })),
    "session.tool.progress": (data: InCall<{ metadata: Fields }>) =>
      called(data, (_call, input) => ({ state: { status: "running", input, metadata: data.metadata } })),
    "session.tool.success": (data: InCall<{ content: Content[]; metadata?: Fields }>, completed) =>
      called(data, ({ time }, input) => ({
        state: { status: "completed", input, content: data.content, metadata: data.metadata },
        time: { ...time, completed },
      })),
    "session.tool.failed": (data: InCall<{ error: Failure; metadata?: Fields }>, completed) =>
      called(data, ({ time }, input) => ({
        state: { status: "error", input, error: data.error, metadata: data.metadata },
        time: { ...time, completed },
      })),
  }
}

/** What a classic host announces after a call, and 2.x does not. */
function listEffects({ directory }: AdapterContext, { tool, state, sessionID }: ToolPart): ClassicEvent[] {
  const { input, metadata } = state as { input: Fields; metadata: Fields }
  if (tool === "todowrite") return [{ type: "todo.updated", properties: { sessionID, todos: classicTodos(input) } }]
  if (tool !== "edit" && tool !== "write" && tool !== "apply_patch") return []
  const files = input.filePath ? [input.filePath] : list(metadata.files).map(({ file }) => file)
  return files.map((file) => ({ type: "file.edited", properties: { file: path.resolve(directory, text(file) ?? "") } }))
}

function messageUpdated(info: Message): ClassicEvent {
  return { type: "message.updated", properties: { sessionID: info.sessionID, info } }
}

function partUpdated(part: Part): ClassicEvent {
  return { type: "message.part.updated", properties: { sessionID: part.sessionID, part, time: Date.now() } }
}

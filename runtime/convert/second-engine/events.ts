// The events of 2.x as those of the second engine inside OpenCode 1.x, from which they descend.

import type { EventData, HostEvent } from "../../opencode2/context.ts"
import type { Fields } from "../../util/plain.ts"
import { Recent } from "../../util/recent.ts"
import { toMessageID } from "../events/to-classic.ts"
import { isPrompt } from "../messages.ts"
import type { ClassicNames } from "../parts.ts"
import { toEarlyError, toEarlyPrompt, toEarlyRevert } from "./sessions.ts"

/** An event's type after `session.next.`, and its data without the session and the time. */
export type EarlyEvent = [type: string, data: Fields]

/** `messageID` is that of the message that the host stores for the event, if it stores one. */
type EarlyHandlers = {
  [Type in keyof EventData]?: (data: EventData[Type], messageID: string) => EarlyEvent | undefined
}

type InCall = { assistantMessageID: string; id: string }
type InText = { assistantMessageID: string; ordinal: number }

const OPEN = 256

export function createEarlyTranslator(names: ClassicNames): {
  types: HostEvent["type"][]
  translate(event: HostEvent): EarlyEvent[]
} {
  const handlers = createEarlyHandlers(names)
  function translate({ id, type, data }: HostEvent): EarlyEvent[] {
    const event = handlers[type]?.(data as never, toMessageID(id))
    if (event?.[0] !== "tool.input.ended") return event ? [event] : []
    // 2.x publishes no pieces of a call's input, so all of it is one piece.
    const { text: delta, ...call } = event[1]
    return [["tool.input.delta", { ...call, delta }], event]
  }
  return { types: Object.keys(handlers) as HostEvent["type"][], translate }
}

function createEarlyHandlers(names: ClassicNames): EarlyHandlers {
  /** What only the event that begins a prompt, a call or a compaction tells. */
  const prompts = new Recent<string, EarlyEvent>(OPEN)
  const tools = new Recent<string, string>(OPEN)
  const compactions = new Recent<string, string>(OPEN)

  const ofCall = ({ assistantMessageID, id }: InCall): Fields => ({ assistantMessageID, callID: id })
  const ofText = (kind: string, { assistantMessageID, ordinal }: InText): Fields => ({
    assistantMessageID,
    [`${kind}ID`]: `${kind}-${ordinal}`,
  })

  return {
    "session.agent.selected": ({ agent }, messageID) => ["agent.switched", { messageID, agent }],
    "session.model.selected": ({ model }, messageID) => ["model.switched", { messageID, model }],
    "session.moved": ({ location, subpath }) => ["moved", { location, subdirectory: subpath }],
    "session.synthetic": ({ text }, messageID) => ["synthetic", { messageID, text }],
    "session.instructions.updated": ({ text }, messageID) =>
      text ? ["context.updated", { messageID, text }] : undefined,

    "session.inbox.enqueued"({ inboxID: messageID, item }) {
      if (item.type === "synthetic" && isPrompt({ type: item.type, ...item.payload })) {
        prompts.set(messageID, ["synthetic", { messageID, text: item.payload.text }])
      }
      if (item.type !== "user") return undefined
      const data = { messageID, prompt: toEarlyPrompt(item.payload), delivery: item.delivery }
      prompts.set(messageID, ["prompted", data])
      return ["prompt.admitted", data]
    },
    "session.inbox.delivered": ({ inboxID }) => prompts.get(inboxID),

    "session.shell.started": ({ shell }, messageID) => [
      "shell.started",
      { messageID, callID: shell.id, command: shell.command },
    ],
    "session.shell.ended": ({ shell, output }) => ["shell.ended", { callID: shell.id, output: output.output }],

    "session.step.started": ({ assistantMessageID, agent, model, snapshot }) => [
      "step.started",
      { assistantMessageID, agent, model: { variant: "default", ...model }, snapshot },
    ],
    "session.step.ended": ({ assistantMessageID, finish, cost, tokens, snapshot, files }) => [
      "step.ended",
      { assistantMessageID, finish, cost, tokens, snapshot, files },
    ],
    "session.step.failed": ({ assistantMessageID, error }) => [
      "step.failed",
      { assistantMessageID, error: toEarlyError(error) },
    ],
    "session.retry.scheduled": ({ attempt, error }) => [
      "retried",
      { attempt, error: { message: error.message, isRetryable: true } },
    ],

    "session.text.started": (data) => ["text.started", ofText("text", data)],
    "session.text.delta": (data) => ["text.delta", { ...ofText("text", data), delta: data.delta }],
    "session.text.ended": (data) => ["text.ended", { ...ofText("text", data), text: data.text }],
    "session.reasoning.started": (data) => ["reasoning.started", ofText("reasoning", data)],
    "session.reasoning.delta": (data) => ["reasoning.delta", { ...ofText("reasoning", data), delta: data.delta }],
    "session.reasoning.ended": (data) => ["reasoning.ended", { ...ofText("reasoning", data), text: data.text }],

    "session.tool.input.started"(data) {
      tools.set(data.id, names.classicName(data.name))
      return ["tool.input.started", { ...ofCall(data), name: tools.get(data.id) }]
    },

    "session.tool.input.ended": (data) => ["tool.input.ended", { ...ofCall(data), text: data.text }],
    "session.tool.called": ({ input, executed, ...call }) => [
      "tool.called",
      { ...ofCall(call), tool: tools.get(call.id), input, provider: { executed } },
    ],
    "session.tool.success": ({ content, metadata = {}, executed, ...call }) => [
      "tool.success",
      {
        ...ofCall(call),
        structured: metadata,
        content,
        outputPaths: [metadata.outputPath ?? []].flat(),
        provider: { executed },
      },
    ],
    "session.tool.failed": ({ error, executed, ...call }) => [
      "tool.failed",
      {
        ...ofCall(call),
        error: toEarlyError(error),
        result: { type: "error", value: error.message },
        provider: { executed },
      },
    ],

    "session.compaction.started"({ sessionID, reason, inputID }, messageID) {
      compactions.set(sessionID, inputID ?? messageID)
      return ["compaction.started", { messageID: compactions.get(sessionID), reason }]
    },
    "session.compaction.delta": ({ sessionID, text }) => [
      "compaction.delta",
      { messageID: compactions.get(sessionID), text },
    ],
    "session.compaction.ended": ({ sessionID, reason, text }) => [
      "compaction.ended",
      { messageID: compactions.get(sessionID), reason, text, recent: "" },
    ],

    "session.revert.staged": ({ revert }) => ["revert.staged", { revert: toEarlyRevert(revert) }],
    "session.revert.cleared": () => ["revert.cleared", {}],
    "session.revert.committed": ({ to }) => ["revert.committed", { messageID: to }],
  }
}

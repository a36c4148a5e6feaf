// A compaction and a command that the user runs. On 2.x each has events of its own, and on 1.x each is two messages.

import type { UserMessage } from "@opencode-ai/sdk/v2"
import type { EventData, StoredMessage } from "../../opencode2/context.ts"
import { Recent } from "../../util/recent.ts"
import { type ClassicMessage, createCompactionMessages, createShellMessages, type Project } from "../messages.ts"
import { partIDs } from "../parts.ts"
import type { Lookups } from "./steps.ts"
import {
  type ClassicEvent,
  changeStatus,
  endTurn,
  type Handlers,
  messageAdded,
  messageUpdated,
  partUpdated,
  toMessageID,
} from "./to-classic.ts"

type Compaction = StoredMessage & { type: "compaction" }
type Open = Pick<StoredMessage, "id" | "time"> & { hasStreamed?: boolean }

export function createSideHandlers(project: Project, lookups: Lookups): Handlers {
  /** A compaction by its session's id, and a command by its own. */
  const open = new Recent<string, Open>(256)

  function grow({ sessionID, text: delta }: EventData["session.compaction.delta"]): ClassicEvent[] {
    const begun = open.get(sessionID)
    if (!begun) return []
    begun.hasStreamed = true
    const { id: partID, ...ids } = partIDs({ id: begun.id, sessionID }, "text", 0)
    return [{ type: "message.part.delta", properties: { ...ids, partID, field: "text", delta } }]
  }

  async function compactionEnded(
    data: EventData["session.compaction.ended" | "session.compaction.failed"],
    completed: number,
  ): Promise<ClassicEvent[]> {
    const { sessionID } = data
    const begun = open.get(sessionID)
    if (!begun) return []
    const outcome = "error" in data ? { status: "failed" } : { status: "completed", summary: data.text }
    const time = { ...begun.time, completed }
    const item = { ...data, ...outcome, id: begun.id, type: "compaction", time } as Compaction
    const [request, answer] = createCompactionMessages(project, sessionID, item, await lookups.selection(sessionID))
    const whole = "text" in data && !begun.hasStreamed ? grow(data) : []
    open.delete(sessionID)
    if (!("text" in data)) return messageEnded(answer)
    const asked = { ...request.info, summary: { diffs: [] } } as UserMessage
    return [...whole, ...messageEnded(answer), messageUpdated(asked)]
  }

  return {
    async "session.compaction.started"({ sessionID, reason, inputID }, created, eventID) {
      const begun = { id: inputID ?? toMessageID(eventID), time: { created } }
      open.set(sessionID, begun)
      const item: Compaction = { ...begun, type: "compaction", status: "running", reason, summary: "" }
      return createCompactionMessages(project, sessionID, item, await lookups.selection(sessionID)).flatMap(
        messageAdded,
      )
    },
    "session.compaction.delta": grow,
    "session.compaction.ended": async (data, at) => [
      ...(await compactionEnded(data, at)),
      { type: "session.compacted", properties: { sessionID: data.sessionID } },
    ],
    "session.compaction.failed": compactionEnded,

    async "session.shell.started"({ sessionID, shell: { id: shellID, command } }, created, eventID) {
      const begun = { id: toMessageID(eventID), time: { created } }
      open.set(shellID, begun)
      const item = { ...begun, shellID, command }
      const messages = createShellMessages(project, sessionID, item, await lookups.selection(sessionID))
      return [changeStatus(sessionID, { type: "busy" }), ...messages.flatMap(messageAdded)]
    },
    async "session.shell.ended"({ sessionID, shell: { id: shellID, command }, output }, completed) {
      const begun = open.get(shellID)
      if (!begun) return []
      open.delete(shellID)
      const item = { ...begun, time: { ...begun.time, completed }, shellID, command, output }
      const [, answer] = createShellMessages(project, sessionID, item, await lookups.selection(sessionID))
      // On 2.x the model may be at work meanwhile.
      return [...messageEnded(answer), ...((await lookups.isBusy(sessionID)) ? [] : endTurn(sessionID))]
    },
  }
}

function messageEnded({ info, parts }: ClassicMessage): ClassicEvent[] {
  return [...parts.filter(({ type }) => type !== "step-start").map(partUpdated), messageUpdated(info)]
}

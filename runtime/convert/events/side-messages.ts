// A compaction and a command that the user runs. On 2.x each has events of its own, and on 1.x each is two messages.

import type { EventData, StoredMessage } from "../../opencode2/context.ts"
import { Recent } from "../../util/recent.ts"
import { type ClassicMessage, createCompactionMessages, createShellMessages, type Project } from "../messages.ts"
import { partIDs } from "../parts.ts"
import type { Lookups } from "./steps.ts"
import {
  type ClassicEvent,
  type Handlers,
  messageAdded,
  messageUpdated,
  partUpdated,
  toMessageID,
} from "./to-classic.ts"

type Compaction = StoredMessage & { type: "compaction" }
type Open = Pick<StoredMessage, "id" | "time">

export function createSideHandlers(project: Project, lookups: Pick<Lookups, "selection">): Handlers {
  /** A compaction by its session's id, and a command by its own. */
  const open = new Recent<string, Open>(256)

  async function compactionEnded(
    data: EventData["session.compaction.ended" | "session.compaction.failed"],
    completed: number,
  ): Promise<ClassicEvent[]> {
    const { sessionID } = data
    const begun = open.get(sessionID)
    if (!begun) return []
    open.delete(sessionID)
    const outcome = "error" in data ? { status: "failed" } : { status: "completed", summary: data.text }
    const time = { ...begun.time, completed }
    const item = { ...data, ...outcome, id: begun.id, type: "compaction", time } as Compaction
    const [, answer] = createCompactionMessages(project, sessionID, item, await lookups.selection(sessionID))
    return messageEnded(answer)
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
    "session.compaction.delta"({ sessionID, text: delta }) {
      const { id } = open.get(sessionID) ?? {}
      if (!id) return []
      const { id: partID, ...ids } = partIDs({ id, sessionID }, "text", 0)
      return [{ type: "message.part.delta", properties: { ...ids, partID, field: "text", delta } }]
    },
    "session.compaction.ended": async (data, at) => [
      ...(await compactionEnded(data, at)),
      { type: "session.compacted", properties: { sessionID: data.sessionID } },
    ],
    "session.compaction.failed": compactionEnded,

    async "session.shell.started"({ sessionID, shell: { id: shellID, command } }, created, eventID) {
      const begun = { id: toMessageID(eventID), time: { created } }
      open.set(shellID, begun)
      const item = { ...begun, shellID, command }
      return createShellMessages(project, sessionID, item, await lookups.selection(sessionID)).flatMap(messageAdded)
    },
    async "session.shell.ended"({ sessionID, shell: { id: shellID, command }, output }, completed) {
      const begun = open.get(shellID)
      if (!begun) return []
      open.delete(shellID)
      const item = { ...begun, time: { ...begun.time, completed }, shellID, command, output }
      return messageEnded(createShellMessages(project, sessionID, item, await lookups.selection(sessionID))[1])
    },
  }
}

function messageEnded({ info, parts }: ClassicMessage): ClassicEvent[] {
  return [...parts.filter(({ type }) => type !== "step-start").map(partUpdated), messageUpdated(info)]
}

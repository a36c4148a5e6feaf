// The events of OpenCode 2.x as those of 1.x.

import type { Event, Message, Part, SessionStatus } from "@opencode-ai/sdk/v2"
import type { EventData, Failure } from "../../opencode2/context.ts"
import { toClassicError } from "../errors.ts"
import type { ClassicMessage } from "../messages.ts"

/** An event of OpenCode 1.x. It gets its `id` as it is delivered. */
export type ClassicEvent = { [Each in Event as Each["type"]]: Omit<Each, "id"> & { id?: string } }[Event["type"]]

export type Handlers = {
  [Type in keyof EventData]?: (
    data: EventData[Type],
    at: number,
    id: string,
  ) => ClassicEvent[] | Promise<ClassicEvent[]>
}

/** The id of the message that the host stores for an event. */
export function toMessageID(eventID: string): string {
  return eventID.replace(/^evt_/, "msg_")
}

export function messageAdded({ info, parts }: ClassicMessage): ClassicEvent[] {
  return [messageUpdated(info), ...parts.map(partUpdated)]
}

export function messageUpdated(info: Message): ClassicEvent {
  return { type: "message.updated", properties: { sessionID: info.sessionID, info } }
}

export function partUpdated(part: Part): ClassicEvent {
  return { type: "message.part.updated", properties: { sessionID: part.sessionID, part, time: Date.now() } }
}

export const changeStatus = (sessionID: string, status: SessionStatus): ClassicEvent => ({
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

const UNCHANGED = [
  "installation.update-available",
  "installation.updated",
  "integration.updated",
  "models-dev.refreshed",
  "pty.created",
  "pty.deleted",
  "pty.exited",
  "pty.updated",
  "reference.updated",
  "tui.command.execute",
  "tui.prompt.append",
  "tui.session.select",
  "tui.toast.show",
  "vcs.branch.updated",
] satisfies (keyof EventData & ClassicEvent["type"])[]

/** The events that mean the same whatever came before them. */
export const PLAIN_HANDLERS: Handlers = {
  "session.execution.started": ({ sessionID }) => [changeStatus(sessionID, { type: "busy" })],
  // 2.x counts the attempts, and 1.x the retries.
  "session.retry.scheduled": ({ sessionID, attempt, error, at }) => [
    changeStatus(sessionID, { type: "retry", attempt: Math.max(1, attempt - 1), message: error.message, next: at }),
  ],
  "filesystem.changed": (properties) => [{ type: "file.watcher.updated", properties }],
  "model.updated": () => [{ type: "catalog.updated", properties: {} }],
  "project.updated": ({ canonical: worktree, vcs, ...project }) => [
    { type: "project.updated", properties: { ...project, worktree, vcs: vcs === "git" ? "git" : undefined } },
  ],
  ...Object.fromEntries(UNCHANGED.map((type) => [type, (properties: unknown) => [{ type, properties }]])),
}

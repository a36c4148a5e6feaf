import { isDeepStrictEqual } from "node:util"
import type { Event, Session } from "@opencode-ai/sdk/v2"
import { type Fields, fields, getEntry, isRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { createEvent } from "../context.ts"
import { isSubagent, toHostID } from "./ids.ts"
import type { Sessions } from "./sessions.ts"

/** What a listener has seen of the subagents of one session. */
interface Family {
  children: Map<string, Session>
  running: Set<string>
  /** `session.error` events that wait for the message which tells whose they are. */
  errors: Event[]
}

/** Moves the events of subagents into child sessions, and adds those of the sessions themselves, for one listener. */
export class ChildEvents {
  readonly #sessions: Sessions
  readonly #families = new Recent<string, Family>(1024)
  /** The session of each permission request and question. */
  readonly #askers = new Recent<unknown, string>(1024)

  constructor(sessions: Sessions) {
    this.#sessions = sessions
  }

  translate(event: Event): Event[] {
    const properties: Fields = fields(event.properties)
    const { sessionID } = properties
    if (typeof sessionID !== "string") return [event]
    const family = this.#families.get(sessionID)
    const type: string = event.type
    if (type === "session.error" && family?.running.size) {
      family.errors.push(event)
      return []
    }
    if (type === "session.idle" && family) return [...family.errors.splice(0), event]
    if (type === "session.deleted") return [...this.#removeChildren(sessionID), event]

    const owner = this.#findOwner(type, sessionID, properties)
    const errors = family?.errors.length ? takeErrors(family, type, properties).map((each) => move(each, owner)) : []
    if (owner === sessionID) return [...errors, event]
    // A fork copies the messages of subagents without their actors. On OpenCode they stay with the original.
    if (!this.#meet(owner)) return []
    if (type === "actor.registered") return [event, ...this.#describe("session.created", owner)]
    if (type === "actor.status") return [...errors, event, ...this.#setRunning(owner, properties.status !== "idle")]
    const isStep = type === "message.updated" && fields(fields(properties.info).time).completed
    return [...errors, move(event, owner), ...(isStep ? this.#describe("session.updated", owner) : [])]
  }

  #findOwner(type: string, sessionID: string, properties: Fields): string {
    const { id, info, part, tool, requestID, actorID, agentID } = properties
    if (type === "message.updated") return this.#sessions.noteMessage(fields(info))
    if (type === "session.compacted") return this.#sessions.findOwner(sessionID, agentID)
    if (type === "actor.registered" || type === "actor.status") return this.#sessions.findOwner(sessionID, actorID)
    if (requestID) return this.#askers.get(requestID) ?? sessionID
    const { messageID } = fields(part ?? tool ?? properties)
    if (typeof messageID !== "string" || type === "command.executed") return sessionID
    const owner = this.#sessions.findMessageOwner(sessionID, messageID)
    if (tool) this.#askers.set(id, owner)
    return owner
  }

  /** The family of a child, if the host has that actor. */
  #meet(id: string): Family | undefined {
    const create = (): Family => ({ children: new Map(), running: new Set(), errors: [] })
    const family = getEntry(this.#families, toHostID(id), create)
    const child = family.children.get(id) ?? this.#sessions.getChild(id)
    if (child) family.children.set(id, child)
    return child && family
  }

  #describe(type: "session.created" | "session.updated", sessionID: string): Event[] {
    const info = this.#sessions.getChild(sessionID)
    if (info) this.#meet(sessionID)?.children.set(sessionID, info)
    return info ? [createEvent(type, { sessionID, info })] : []
  }

  #setRunning(sessionID: string, isRunning: boolean): Event[] {
    this.#meet(sessionID)?.running[isRunning ? "add" : "delete"](sessionID)
    const status = createEvent("session.status", { sessionID, status: { type: isRunning ? "busy" : "idle" } })
    const idle = isRunning ? [] : [createEvent("session.idle", { sessionID })]
    return [...this.#describe("session.updated", sessionID), status, ...idle]
  }

  #removeChildren(parentID: string): Event[] {
    const children = [...(this.#families.get(parentID)?.children ?? [])]
    this.#families.delete(parentID)
    return children.map(([sessionID, info]) => createEvent("session.deleted", { sessionID, info }))
  }
}

/** An error is stored on its message next, unless it leads to a compaction. Failing both, it goes when an actor stops. */
function takeErrors({ errors }: Family, type: string, { info, status, sessionID, actorID }: Fields): Event[] {
  if (type === "actor.status" && status === "idle" && isSubagent(sessionID, actorID)) return errors.splice(0)
  const at = errors.findIndex(({ properties }) => {
    const { error } = fields(properties)
    if (type === "session.compacted") return fields(error).name === "ContextOverflowError"
    return type === "message.updated" && isDeepStrictEqual(error, fields(info).error)
  })
  return at < 0 ? [] : errors.splice(at, 1)
}

function move(event: Event, sessionID: string): Event {
  const properties: Fields = { ...event.properties, sessionID }
  for (const key of ["info", "part"]) if (isRecord(properties[key])) properties[key] = { ...properties[key], sessionID }
  return { ...event, properties } as Event
}

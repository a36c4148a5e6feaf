/** One subagent, as MiMo names it. */
export interface Actor {
  sessionID: string
  actorID: string
}

const CHILD_ID = /^(.+)Actor((?:[0-9a-f]{2}){3,})$/

/**
 * The id of the session that a plugin is shown for an actor. It holds the actor's own, so it means the same after a
 * restart, and has only letters and digits, since plugins find session ids in texts by that.
 */
export function toChildID({ sessionID, actorID }: Actor): string {
  return `${sessionID}Actor${Buffer.from(actorID).toString("hex")}`
}

/** Undefined for a session of the host's. */
export function parseChildID(id: unknown): Actor | undefined {
  const [, sessionID, hex = ""] = CHILD_ID.exec(String(id)) ?? []
  return sessionID ? { sessionID, actorID: Buffer.from(hex, "hex").toString() } : undefined
}

/** The session that the host knows. */
export function toHostID(id: string): string {
  return parseChildID(id)?.sessionID ?? id
}

/** The agent of a session is the actor `main`, or has the session's id where another session has started it. */
export function isSubagent(sessionID: unknown, actorID: unknown): actorID is string {
  return typeof actorID === "string" && actorID !== "main" && actorID !== sessionID
}

import { fields, text } from "../../../runtime/util/plain.ts"
import type { Sighting } from "./effects.ts"

/** The events that introduce an id, and the field that holds it. */
const INTRODUCTIONS = [
  ["event session.created", "sessionID", "session"],
  ["event session.inbox.enqueued", "inboxID", "prompt"],
  ["event session.step.started", "assistantMessageID", "step"],
  ["event shell.exited", "id", "shell"],
  ["event permission.asked", "id", "permission"],
  ["call integration.oauth.connect", "attemptID", "login"],
  ["call integration.command.connect", "attemptID", "command"],
] as const

/** Names each id after the occasion on which it first appeared, as in `step tools/2`. */
export function nameIds(sightings: Sighting[]): Map<string, string> {
  const names = new Map<string, string>()
  for (const [introduction, field, kind] of INTRODUCTIONS) {
    for (const { key, value } of sightings.filter(({ item }) => item === introduction)) {
      const id = text(fields(fields(fields(value).value).data ?? value)[field])
      if (id && !names.has(id)) names.set(id, `<${kind} ${key}>`)
    }
  }
  return names
}

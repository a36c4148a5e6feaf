import { fields, text } from "../../../runtime/util/plain.ts"
import type { Sighting } from "./effects.ts"

/** The items that introduce an id, the path to it, and the kind of thing that it names. */
const INTRODUCTIONS = [
  ["event session.created", "sessionID", "session"],
  ["event session.inbox.enqueued", "inboxID", "prompt"],
  ["event session.step.started", "assistantMessageID", "step"],
  ["event shell.created", "info.id", "shell"],
  ["event pty.created", "info.id", "terminal"],
  ["event form.created", "form.id", "form"],
  ["event form.created", "form.metadata.tool.messageID", "step"],
  ["event permission.asked", "id", "permission"],
  ["call integration.oauth.connect", "value.data.attemptID", "login"],
  ["call integration.command.connect", "value.data.attemptID", "command"],
] as const

/** Names each id after the occasion on which it first appeared, as in `step tools/2`. */
export function nameIds(sightings: Sighting[]): Map<string, string> {
  const names = new Map<string, string>()
  for (const [introduction, path, kind] of INTRODUCTIONS) {
    for (const { key, value } of sightings.filter(({ item }) => item === introduction)) {
      const id = text(path.split(".").reduce((holder, name) => fields(holder)[name], value))
      if (id && !names.has(id)) names.set(id, `<${kind} ${key}>`)
    }
  }
  return names
}

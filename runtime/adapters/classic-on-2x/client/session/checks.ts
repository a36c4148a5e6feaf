// The ways in which a classic server refuses a call about a session.

import { createBadRequest } from "../../../../plugin/routes/checks.ts"
import type { Fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { announce } from "../../events/announce.ts"
import { createRefusal } from "../routes.ts"

export function requireList(body: Fields, key: string): void {
  if (Array.isArray(body[key])) return
  const complaint = body[key] === undefined ? "Missing key" : `Expected array, got ${JSON.stringify(body[key])}`
  throw createBadRequest(`${complaint}\n  at ["${key}"]`)
}

export function refuseBadRequest(): Error {
  return createRefusal(400, { _tag: "BadRequest" })
}

export function refuseBusy(sessionID: string): Error {
  return createRefusal(409, { _tag: "SessionBusyError", sessionID, message: `Session is busy: ${sessionID}` })
}

/** A classic server tells why a prompt did not start in an event. */
export function failPrompt(adapter: AdapterContext, sessionID: string, message: string): Error {
  const error = { name: "UnknownError", data: { message } } as const
  announce(adapter, { type: "session.error", properties: { sessionID, error } })
  return Object.assign(new Error(message), { isAnnounced: true })
}

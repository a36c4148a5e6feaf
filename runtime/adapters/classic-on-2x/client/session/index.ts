import { fields, text } from "../../../../util/plain.ts"
import { createRefusal, type Handler, type Routes } from "../routes.ts"
import { BRANCHES } from "./branches.ts"
import { refuseBusy } from "./checks.ts"
import { EDITS } from "./edits.ts"
import { MESSAGES } from "./messages.ts"
import { PROMPTS } from "./prompts.ts"
import { REQUESTS } from "./requests.ts"
import { SECOND_API } from "./second-api.ts"
import { SESSIONS } from "./sessions.ts"
import { STREAMS } from "./streams.ts"

const FIRST_API = { ...SESSIONS, ...MESSAGES, ...PROMPTS, ...BRANCHES, ...EDITS, ...REQUESTS }

/** The routes about sessions, their permissions and questions, and the event streams. */
export const SESSION_ROUTES: Routes = {
  ...Object.fromEntries(Object.entries(FIRST_API).map(([route, handler]) => [route, withClassicErrors(handler)])),
  ...SECOND_API,
  ...STREAMS,
}

function withClassicErrors(handler: Handler): Handler {
  return async (adapter, input) => {
    try {
      return await handler(adapter, input)
    } catch (error) {
      const tag = text(fields(error)._tag)?.replace(".", "")
      if (tag === "SessionNotFoundError") throw createRefusal(404, `Session not found: ${input.id}`)
      if (tag === "SessionBusyError") throw refuseBusy(input.id)
      throw error
    }
  }
}

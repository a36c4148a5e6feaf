import {
  type ClassicEvent,
  createMessageHandlers,
  endTurn,
  type Handlers,
  PLAIN_HANDLERS,
} from "../../../convert/events/to-classic.ts"
import { toClassicSession } from "../../../convert/sessions.ts"
import type { EventData, HostEvent, InSession, SessionInfo } from "../../../opencode2/context.ts"
import { json } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { readSelection } from "../shapes/sessions.ts"

export interface Translator {
  /** The host's events that have a classic form. */
  types: (keyof EventData)[]
  translate(event: HostEvent): Promise<ClassicEvent[]>
  /** The `session.created` of a session that has not had one, and has not run yet. */
  introduce(sessionID: string): Promise<ClassicEvent[]>
}

const REMEMBERED = 1_000

export function createTranslator(adapter: AdapterContext): Translator {
  const { context, directory } = adapter
  const sessions = new Recent<string, SessionInfo>(REMEMBERED)
  const failedSteps = new Recent<string, true>(REMEMBERED)
  const introduced = new Recent<string, true>(REMEMBERED)

  async function lookUp(sessionID: string): Promise<SessionInfo | undefined> {
    const session = await context.session.get({ sessionID }).catch(() => sessions.get(sessionID))
    if (session) sessions.set(sessionID, session)
    return session
  }

  async function sessionEvent(
    type: `session.${"created" | "updated" | "deleted"}`,
    sessionID: string,
  ): Promise<ClassicEvent[]> {
    const session = await lookUp(sessionID)
    return session
      ? [{ type, properties: { sessionID, info: toClassicSession(session, adapter.context.app.version) } }]
      : []
  }

  async function created({ sessionID }: InSession): Promise<ClassicEvent[]> {
    const events = await sessionEvent("session.created", sessionID)
    if (introduced.has(sessionID)) return []
    introduced.set(sessionID, true)
    return events
  }

  const updated = ({ sessionID }: InSession): Promise<ClassicEvent[]> => sessionEvent("session.updated", sessionID)
  const handlers: Handlers = {
    "session.created": created,
    "session.forked": created,
    "session.renamed": updated,
    "session.moved": updated,
    "session.usage.updated": updated,
    "session.deleted": ({ sessionID }) => sessionEvent("session.deleted", sessionID),
    "session.execution.failed": ({ sessionID, error }) => {
      const events = endTurn(sessionID, error)
      // A classic host has the last word on a turn that failed outside a step, such as for want of its model.
      return failedSteps.delete(sessionID) ? events : [...events, ...events.slice(0, 1)]
    },
    ...PLAIN_HANDLERS,
    ...createMessageHandlers(adapter, (sessionID) => readSelection(adapter, sessionID)),
  }

  /** A subscriber hears every project, and the events that end a turn do not say which they are from. */
  async function isOurs({ location, data }: HostEvent): Promise<boolean> {
    if (location) return location.directory === directory
    const sessionID = "sessionID" in data && data.sessionID
    if (!sessionID) return false
    return (sessions.get(sessionID) ?? (await lookUp(sessionID)))?.location.directory === directory
  }

  return {
    types: Object.keys(handlers) as Translator["types"],
    async translate(event) {
      if (event.type === "session.moved") sessions.delete(event.data.sessionID)
      if (!(await isOurs(event))) return []
      if (event.type === "session.step.failed") failedSteps.set(event.data.sessionID, true)
      const events = (await handlers[event.type]?.(event.data as never, event.created)) ?? []
      // As JSON, an event has no undefined keys and shares nothing with the next one.
      return events.map((each, index) => json({ id: `${event.id}${index}`, ...each }) as ClassicEvent)
    },
    async introduce(sessionID) {
      if (introduced.has(sessionID)) return []
      const session = await lookUp(sessionID)
      return session && !session.time.busy && !session.outcome ? created({ sessionID }) : []
    },
  }
}

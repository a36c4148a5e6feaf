import { createRequestHandlers } from "../../../convert/events/requests.ts"
import { createSideHandlers } from "../../../convert/events/side-messages.ts"
import { createMessageHandlers, type Lookups } from "../../../convert/events/steps.ts"
import { type ClassicEvent, type Handlers, messageAdded, PLAIN_HANDLERS } from "../../../convert/events/to-classic.ts"
import { toClassicFileDiff } from "../../../convert/file-diffs.ts"
import { type ClassicMessage, toClassicMessages } from "../../../convert/messages.ts"
import { toClassicSession } from "../../../convert/sessions.ts"
import type { EventData, HostEvent, InSession, SessionInfo } from "../../../opencode2/context.ts"
import { json } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { addSummaries, createDiffReader } from "../shapes/diffs.ts"
import { readPermissionRequest } from "../shapes/permissions.ts"
import { readSelection, readSession } from "../shapes/sessions.ts"
import { addResponses } from "./refusals.ts"
import { createTurnHandlers } from "./turns.ts"

export interface Translator {
  /** The host's events that have a classic form. */
  types: (keyof EventData)[]
  translate(event: HostEvent): Promise<ClassicEvent[]>
  /** Keeps a session that is about to be deleted. */
  remember(session: SessionInfo): void
  /** The `session.created` of a session that has not had one, and has not run yet. */
  introduce(sessionID: string): Promise<ClassicEvent[]>
}

const REMEMBERED = 1_000

const SESSION_CHANGES = [
  "session.agent.selected",
  "session.archived",
  "session.metadata.updated",
  "session.model.selected",
  "session.moved",
  "session.permissions",
  "session.renamed",
  "session.revert.cleared",
  "session.unarchived",
  "session.usage.updated",
] satisfies (keyof EventData)[]

export function createTranslator(adapter: AdapterContext): Translator {
  const { context, directory } = adapter
  const sessions = new Recent<string, SessionInfo>(REMEMBERED)
  /** The messages that each session's revert has undone, which the host deletes at the next prompt. */
  const reverted = new Recent<string, string[]>(REMEMBERED)
  const plugins = new Set<string>()
  const prompted = new Recent<string, true>(REMEMBERED)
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
    if (!session) return []
    const info =
      type === "session.created"
        ? toClassicSession(session, context.app.version)
        : await readSession(adapter, session, prompted.has(sessionID))
    return [{ type, properties: { sessionID, info } }]
  }

  async function created({ sessionID }: InSession): Promise<ClassicEvent[]> {
    const events = await sessionEvent("session.created", sessionID)
    if (introduced.has(sessionID)) return []
    introduced.set(sessionID, true)
    return events
  }

  async function readMessages(sessionID: string): Promise<ClassicMessage[]> {
    const stored = await context.session.context({ sessionID })
    return toClassicMessages(adapter, sessionID, stored, await readSelection(adapter, sessionID))
  }

  const updated = ({ sessionID }: InSession): Promise<ClassicEvent[]> => sessionEvent("session.updated", sessionID)
  const lookups: Lookups = {
    selection: (sessionID) => readSelection(adapter, sessionID),
    async isBusy(sessionID) {
      const { busy = 0, idle = 0 } = (await lookUp(sessionID))?.time ?? {}
      return busy > idle
    },
    diffs: adapter.once(createDiffReader),
  }
  const conversation = createMessageHandlers(adapter, lookups)
  const handlers: Handlers = {
    ...Object.fromEntries(SESSION_CHANGES.map((type) => [type, updated])),
    "session.created": created,
    "session.forked": async (data) => [
      ...(await created(data)),
      ...(await addSummaries(adapter, await readMessages(data.sessionID))).flatMap(messageAdded),
    ],
    "session.deleted": ({ sessionID }) => sessionEvent("session.deleted", sessionID),
    async "session.revert.staged"({ sessionID, revert }) {
      const ids = (await readMessages(sessionID)).map(({ info }) => info.id)
      reverted.set(sessionID, ids.slice(Math.max(0, ids.indexOf(revert.messageID))))
      const diff: ClassicEvent = {
        type: "session.diff",
        properties: { sessionID, diff: (revert.files ?? []).map(toClassicFileDiff) },
      }
      return [diff, ...(await updated({ sessionID }))]
    },
    async "session.revert.committed"({ sessionID, to }) {
      const removed = (reverted.get(sessionID) ?? [to]).map(
        (messageID): ClassicEvent => ({ type: "message.removed", properties: { sessionID, messageID } }),
      )
      reverted.delete(sessionID)
      return [...removed, ...(await updated({ sessionID }))]
    },
    async "plugin.updated"() {
      const ids = (await context.plugin.list()).data.flatMap(({ id }) => (id && !plugins.has(id) ? [id] : []))
      for (const id of ids) plugins.add(id)
      return ids.map((id) => ({ type: "plugin.added", properties: { id } }))
    },
    ...PLAIN_HANDLERS,
    ...createTurnHandlers(adapter, conversation.finishTurn),
    ...createRequestHandlers((request) => readPermissionRequest(adapter, request)),
    ...createSideHandlers(adapter, lookups),
    ...conversation.handlers,
  }

  /** A subscriber hears every project, and the events that end a turn do not say which they are from. */
  async function isOurs({ type, location, data }: HostEvent): Promise<boolean> {
    if (type === "project.updated") return data.id === context.location.project.id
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
      const events = (await handlers[event.type]?.(event.data as never, event.created, event.id)) ?? []
      // On 1.x a prompt touches its session, and so does the start of the answer.
      const isTouched =
        event.type === "session.execution.started" || (event.type === "session.inbox.enqueued" && events.length)
      if (isTouched) {
        prompted.set(event.data.sessionID, true)
        events.push(...(await updated(event.data)))
      }
      addResponses(adapter, events)
      // As JSON, an event has no undefined keys and shares nothing with the next one.
      return events.map((each, index) => json({ id: `${event.id}${index}`, ...each }) as ClassicEvent)
    },
    remember: (session) => void sessions.set(session.id, session),
    async introduce(sessionID) {
      if (introduced.has(sessionID)) return []
      const session = await lookUp(sessionID)
      return session && !session.time.busy && !session.outcome ? created({ sessionID }) : []
    },
  }
}

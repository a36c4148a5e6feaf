import { type Fields, isRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { type AdapterContext, type HookTable, newId } from "../context.ts"
import { fields } from "../shapes/lens.ts"

export interface BusEvent {
  id?: string
  type: string
  properties: Fields
}

/** Turns one stream of the host's events into OpenCode's. The host's objects are never changed. */
export interface EventTranslator {
  /** The events that OpenCode would have sent by now: none, this one, or a lost one before it. */
  translate(event: BusEvent): BusEvent[]
  /** An event that follows from this one, and that takes a request to make. */
  followUp(event: BusEvent): Promise<BusEvent> | undefined
  /** The `session.created` that was lost for this session, if it was. */
  announce(session: Fields): BusEvent[]
  knows(sessionID: unknown): boolean
}

const REMEMBERED_SESSIONS = 10_000
const TRACKER_EVENTS = ["task.created", "task.updated"]

export function eventHooks(hooks: HookTable, adapter: AdapterContext): HookTable {
  const { event: hook, "chat.message": onMessage } = hooks
  if (!hook) return {}
  const events = createEventTranslator(adapter)
  const deliver = (list: BusEvent[]): Promise<unknown> =>
    Promise.all(list.map((event) => (hook as (input: Fields) => unknown)({ event })))

  const adapted: HookTable = {
    event(input) {
      const event = input.event as BusEvent
      const now = deliver(events.translate(event))
      const later = events.followUp(event)?.then((next) => deliver([next]))
      return later ? Promise.all([now, later]) : now
    },
  }
  if (onMessage && adapter.plugin.host.quirks.losesFirstSessionCreated) {
    // MiMo loses the first `session.created`. Plugins set a session up on it, and count on that in its first message.
    adapted["chat.message"] = async (input, output) => {
      if (!events.knows(input.sessionID)) {
        const { data } = await adapter.input.client.session.get({ path: { id: String(input.sessionID) } })
        if (data) void deliver(events.announce(data))
      }
      return onMessage(input, output)
    }
  }
  return adapted
}

export function createEventTranslator({ plugin, shapes, todoLists }: AdapterContext): EventTranslator {
  const { quirks, operations } = plugin.host
  const started = Date.now()
  const sessions = new Recent<unknown, true>(REMEMBERED_SESSIONS)
  /** The newest summary message of each session, and whether its compaction has been told. */
  const summaries = new Recent<unknown, { id: unknown; told: boolean }>(REMEMBERED_SESSIONS)
  const withInfo = fields({ info: shapes.info })
  let reading: Promise<unknown> = Promise.resolve()

  function show({ id = newId("evt"), type, properties, ...rest }: BusEvent): BusEvent {
    const part = properties?.part
    const shown = isRecord(part)
      ? { ...properties, part: shapes.part(todoLists.known(String(part.sessionID)))(part).shown }
      : shapes.info(properties?.info ? withInfo(properties).shown : properties).shown
    return { id, type, properties: shown as Fields, ...rest }
  }

  function announce(info: Fields): BusEvent[] {
    if (sessions.has(info.id)) return []
    sessions.set(info.id, true)
    const isNew = isRecord(info.time) && Number(info.time.created) >= started
    return isNew ? [show({ type: "session.created", properties: { sessionID: info.id, info } })] : []
  }

  /** A compaction is over when it has written a summary, and is told once. */
  function isPremature({ type, properties }: BusEvent, info: Fields): boolean {
    if (type === "message.updated" && info.summary === true && summaries.get(info.sessionID)?.id !== info.id) {
      summaries.set(info.sessionID, { id: info.id, told: false })
    }
    if (type !== "session.compacted") return false
    const summary = summaries.get(properties.sessionID)
    if (!summary || summary.told) return true
    summary.told = true
    return false
  }

  return {
    announce,
    knows: (sessionID) => sessions.has(sessionID),
    translate(event) {
      const info = isRecord(event.properties?.info) ? event.properties.info : {}
      if (event.type === "session.deleted") {
        todoLists.forget(String(info.id))
        summaries.delete(info.id)
      }
      if (quirks.announcesCompactionEarly && isPremature(event, info)) return []
      if (!quirks.losesFirstSessionCreated) return [show(event)]
      if (event.type === "session.updated") return [...announce(info), show(event)]
      if (event.type === "session.created") {
        if (sessions.has(info.id)) return []
        sessions.set(info.id, true)
      }
      return [show(event)]
    },
    followUp({ type, properties }) {
      if (!operations || !TRACKER_EVENTS.includes(type)) return undefined
      const sessionID = String(properties.sessionID)
      // One read at a time, so that an older list never arrives after a newer one.
      const todos = reading.then(() => todoLists.read(sessionID))
      reading = todos
      return todos.then((list) =>
        show({ type: "todo.updated", properties: { sessionID, todos: structuredClone(list) } }),
      )
    },
  }
}

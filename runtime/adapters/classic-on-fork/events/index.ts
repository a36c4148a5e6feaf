import type { Hooks } from "@opencode-ai/plugin"
import type { Event, Session } from "@opencode-ai/sdk/v2"
import pLimit from "p-limit"
import { type Fields, isRecord } from "../../../util/plain.ts"
import { type AdapterContext, newId } from "../context.ts"
import { fields } from "../shapes/lens.ts"
import { createCompactionFilter } from "../workarounds/early-compaction.ts"
import { SessionAnnouncer } from "../workarounds/first-session.ts"

const TRACKER_EVENTS = ["task.created", "task.updated"]

export function eventHooks({ event: hook, "chat.message": onMessage }: Hooks, adapter: AdapterContext): Hooks {
  if (!hook) return {}
  const events = new EventTranslator(adapter)
  // The hook is declared with the events of the SDK's first version, but OpenCode sends those of its second.
  const deliver = (list: Event[]): Promise<unknown> => Promise.all(list.map((event) => hook({ event: event as never })))

  const adapted: Hooks = {
    async event(input) {
      const event = input.event as Event
      await Promise.all([deliver(events.translate(event)), events.followUp(event)?.then((next) => deliver([next]))])
    },
  }
  if (onMessage && adapter.plugin.host.quirks.losesFirstSessionCreated) {
    adapted["chat.message"] = async (input, output) => {
      void deliver(await events.recover(input.sessionID))
      return onMessage(input, output)
    }
  }
  return adapted
}

/** Turns one stream of the host's events into OpenCode's. The host's objects are never changed. */
export class EventTranslator {
  readonly #adapter: AdapterContext
  readonly #isDue?: (event: Event) => boolean
  readonly #sessions?: SessionAnnouncer
  readonly #inTurn = pLimit(1)

  constructor(adapter: AdapterContext) {
    const { quirks } = adapter.plugin.host
    this.#adapter = adapter
    if (quirks.announcesCompactionEarly) this.#isDue = createCompactionFilter()
    if (quirks.losesFirstSessionCreated) this.#sessions = new SessionAnnouncer()
  }

  /** The events that OpenCode would have sent by now: none, this one, or a lost one before it. */
  translate(event: Event): Event[] {
    if (event.type === "session.deleted") this.#adapter.todoLists.forget(event.properties.info.id)
    if (this.#isDue?.(event) === false) return []
    return (this.#sessions?.complete(event) ?? [event]).map((each) => this.#show(each))
  }

  /** The `todo.updated` that follows from an event of MiMo's tracker. It takes a request to make. */
  followUp({ type, properties }: Event): Promise<Event> | undefined {
    if (!this.#adapter.plugin.host.operations || !TRACKER_EVENTS.includes(type)) return undefined
    const { sessionID } = properties as { sessionID: string }
    // One read at a time, so that an older list never arrives after a newer one.
    const read = this.#inTurn(() => this.#adapter.todoLists.read(sessionID))
    return read.then((todos) => ({
      id: newId("evt"),
      type: "todo.updated",
      properties: { sessionID, todos: structuredClone(todos) },
    }))
  }

  /** The `session.created` of a session that no event has named yet, if it was lost. */
  async recover(id: string): Promise<Event[]> {
    if (!this.#sessions || this.#sessions.known.has(id)) return []
    const { data } = await this.#adapter.input.client.session.get({ path: { id } })
    return data ? this.#sessions.announce(data as Session).map((event) => this.#show(event)) : []
  }

  #show({ id = newId("evt"), ...event }: Event): Event {
    const { shapes, todoLists } = this.#adapter
    const { part, info }: Fields = event.properties ?? {}
    const properties = isRecord(part)
      ? { ...event.properties, part: shapes.part(todoLists.known(String(part.sessionID)))(part).shown }
      : shapes.info(info ? fields({ info: shapes.info })(event.properties).shown : event.properties).shown
    return { id, ...event, properties } as Event
  }
}

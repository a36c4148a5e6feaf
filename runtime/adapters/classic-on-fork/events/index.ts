import type { Hooks } from "@opencode-ai/plugin"
import type { Event, Session } from "@opencode-ai/sdk/v2"
import pLimit from "p-limit"
import { type Fields, isRecord } from "../../../util/plain.ts"
import { type AdapterContext, newId } from "../context.ts"
import { fields } from "../shapes/lens.ts"
import { ChildEvents } from "../subagents/events.ts"
import { findHookSession } from "../subagents/hooks.ts"
import { createCompactionFilter, createRebuildAnnouncer } from "../workarounds/events/early-compaction.ts"
import { SessionAnnouncer } from "../workarounds/events/first-session.ts"
import { createProgressFilter } from "../workarounds/events/progress-parts.ts"
import { createRetryTranslator } from "../workarounds/events/retries.ts"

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
      const id = adapter.sessions ? findHookSession(adapter.sessions, input, output) : input.sessionID
      void deliver(await events.recover(String(id)))
      return onMessage(input, output)
    }
  }
  return adapted
}

/** Turns one stream of the host's events into OpenCode's. The host's objects are never changed. */
export class EventTranslator {
  readonly #adapter: AdapterContext
  /** Each gives the events to send in place of one. */
  readonly #steps: ((event: Event) => Event[])[] = []
  readonly #sessions?: SessionAnnouncer
  readonly #inTurn = pLimit(1)

  constructor(adapter: AdapterContext) {
    const { quirks } = adapter.plugin.host
    this.#adapter = adapter
    const children = adapter.sessions && new ChildEvents(adapter.sessions)
    if (children) this.#steps.push((event) => children.translate(event))
    if (quirks.hidesRetries) this.#steps.push(createRetryTranslator())
    if (quirks.announcesCompactionEarly) this.#steps.push(keep(createCompactionFilter()), createRebuildAnnouncer())
    if (quirks.storesProgressAsText) this.#steps.push(keep(createProgressFilter()))
    const sessions = quirks.losesFirstSessionCreated ? new SessionAnnouncer() : undefined
    if (sessions) this.#steps.push((event) => sessions.complete(event))
    this.#sessions = sessions
  }

  /** The events that OpenCode would have sent by now, in place of this one. */
  translate(event: Event): Event[] {
    if (event.type === "session.deleted") this.#adapter.todoLists.forget(event.properties.info.id)
    return this.#steps.reduce((events, step) => events.flatMap(step), [event]).map((each) => this.#show(each))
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
    const { sessions, input } = this.#adapter
    const data = sessions?.getChild(id) ?? (await input.client.session.get({ path: { id } })).data
    return data ? this.#sessions.announce(data as Session).map((event) => this.#show(event)) : []
  }

  #show({ id = newId("evt"), ...event }: Event): Event {
    const { shapes, todoLists } = this.#adapter
    const { part, info }: Fields = event.properties ?? {}
    if (event.type === "permission.asked")
      return { id, ...event, properties: shapes.request(event.properties).shown } as Event
    const about = event.type.startsWith("session.") ? shapes.session : shapes.info
    const own = event.type === "command.executed" ? shapes.command : shapes.info
    const properties = isRecord(part)
      ? { ...event.properties, part: shapes.part(todoLists.known(String(part.sessionID)))(part).shown }
      : own(info ? fields({ info: about })(event.properties).shown : event.properties).shown
    return { id, ...event, properties } as Event
  }
}

function keep(isShown: (event: Event) => boolean): (event: Event) => Event[] {
  return (event) => (isShown(event) ? [event] : [])
}

import type { Event } from "@opencode-ai/sdk/v2"

/** The events of OpenCode 1.x, by their type. Each gets its `id` as it leaves the translator. */
export type ClassicEvents = { [Each in Event as Each["type"]]: Omit<Each, "id"> & { id?: string } }
export type ClassicEvent = ClassicEvents[keyof ClassicEvents]

/** A host event's `data` is typed by the handler that reads it. */
export type Handlers = Record<string, (data: never, at: number) => ClassicEvent[] | Promise<ClassicEvent[]>>

export type InSession<Data = unknown> = Data & { sessionID: string }

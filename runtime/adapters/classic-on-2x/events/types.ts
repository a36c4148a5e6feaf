import type { Fields } from "../../../util/plain.ts"

export interface ClassicEvent {
  id?: string
  type: string
  properties: Fields
}

/** A host event's `data` is typed by the handler that reads it. */
export type Handlers = Record<string, (data: never, at: number) => ClassicEvent[] | Promise<ClassicEvent[]>>

export type InSession<Data = unknown> = Data & { sessionID: string }

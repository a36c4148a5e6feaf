import type { Event } from "@opencode-ai/sdk/v2"
import type { EventData } from "../../../opencode2/context.ts"

/** An event of OpenCode 1.x. It gets its `id` as it is delivered. */
export type ClassicEvent = { [Each in Event as Each["type"]]: Omit<Each, "id"> & { id?: string } }[Event["type"]]

export type Handlers = {
  [Type in keyof EventData]?: (data: EventData[Type], at: number) => ClassicEvent[] | Promise<ClassicEvent[]>
}

// The classic events that 2.x has none for, and that OCP sends itself.

import { randomUUID } from "node:crypto"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import { shared } from "../../../process/shared-state.ts"
import { json } from "../../../util/plain.ts"

type InProject = { directory: string }
type Listener = (event: ClassicEvent) => void

/** Sends an event to the `event` hooks and event streams of every classic plugin of a project. It does not wait for them. */
export function announce(project: InProject, event: ClassicEvent): void {
  const sent = withID(event)
  for (const listener of getListeners(project)) listener(json(sent) as ClassicEvent)
}

export function withID(event: ClassicEvent): ClassicEvent {
  return event.id ? event : { id: `evt_${randomUUID().replaceAll("-", "")}`, ...event }
}

/** Returns the function that ends it. */
export function hearAnnouncements(project: InProject, listener: Listener): () => void {
  const listeners = getListeners(project).add(listener)
  return () => void listeners.delete(listener)
}

function getListeners({ directory }: InProject): Set<Listener> {
  return shared(`v2.announcements.1 ${directory}`, () => new Set<Listener>())
}

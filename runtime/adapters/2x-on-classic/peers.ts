import type { PluginInput } from "@opencode-ai/plugin"
import type { PluginContext } from "../../plugin/context.ts"
import { shared } from "../../process/shared-state.ts"
import { getEntry } from "../../util/plain.ts"
import type { Registry } from "./registry.ts"

export interface PeerEvent {
  id: string
  type: string
  created: number
  location: { directory: string }
  data: object
}

/** What the 2.x plugins of one project have in common, whichever copy of the runtime serves them. */
export interface Peers {
  /** In the order in which they were set up. */
  plugins: Set<{ id: string; plugin: PluginContext; registry: Registry }>
  /** They hear the events that no event of the host stands for. */
  listeners: Set<(event: PeerEvent) => void>
  /** The registrations of `rpc`, by the id of their definition. */
  procedures: Map<string, object[]>
}

export function findPeers({ project }: PluginInput): Peers {
  const projects = shared("classic.2x-peers.1", () => new WeakMap<object, Peers>())
  return getEntry(projects, project, () => ({ plugins: new Set(), listeners: new Set(), procedures: new Map() }))
}

let count = 0

export function createEvent(directory: string, type: string, data: object): PeerEvent {
  const created = Date.now()
  return { id: `evt_${created.toString(16)}${(count++).toString(16)}`, type, created, location: { directory }, data }
}

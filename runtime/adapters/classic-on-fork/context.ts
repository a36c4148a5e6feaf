import type { PluginInput } from "@opencode-ai/plugin"
import type { Event, SessionStatus } from "@opencode-ai/sdk/v2"
import type { PluginContext } from "../../plugin/context.ts"
import { createQuery } from "../../plugin/database.ts"
import { type ProjectKey, shared } from "../../process/shared-state.ts"
import { type Fields, getEntry } from "../../util/plain.ts"
import { HostServices } from "./host/services.ts"
import { type Carried, createCarried } from "./reserved/names.ts"
import { createNames, type Names } from "./shapes/names.ts"
import { createShapes, type Shapes } from "./shapes/records.ts"
import { TodoLists } from "./shapes/todos.ts"
import { Sessions } from "./subagents/sessions.ts"

export const BEFORE = "tool.execute.before"
export const AFTER = "tool.execute.after"
export const TRANSFORM = "experimental.chat.messages.transform"

export type Hook = (input: Fields, output: Fields) => Promise<unknown>

/** Hooks as they are called with a fork's own records, for which OpenCode's types do not hold. */
export type HookTable = Record<string, Hook | undefined>

/** What every part of the adapter is given: one plugin function, in one project of one host. */
export interface AdapterContext {
  plugin: PluginContext
  /** As the host gave it, so its client speaks the host's names. */
  input: PluginInput
  names: Names
  carried: Carried
  shapes: Shapes
  todoLists: TodoLists
  /** Only where subagents have no sessions of their own. */
  sessions?: Sessions
  services: HostServices
  /** The sessions that are not idle, as plugins are shown them. Kept only where the host's own list differs. */
  statuses: Map<string, SessionStatus>
  /** Something that all adapted plugins of this project share, whichever copy of the runtime serves them. */
  common<T>(key: ProjectKey, create: () => T): T
}

export function createAdapterContext(plugin: PluginContext, input: PluginInput): AdapterContext {
  // A host makes one client each time it opens a project, and gives it to every plugin.
  const common = <T>(key: ProjectKey, create: () => T): T => {
    const projects = shared(key, () => new WeakMap<object, T>())
    return getEntry(projects, input.client, create)
  }
  const pluginTools = common("classic.tools.1", () => new Set<string>())
  const carried = common("classic.carried.1", createCarried)
  const names = createNames(plugin.host, pluginTools, carried)
  const query = plugin.host.quirks.subagentsShareSession && common("classic.database.1", () => createQuery(plugin.host))
  const sessions = query ? new Sessions(query, input.worktree, plugin.report) : undefined
  return {
    plugin,
    input,
    names,
    carried,
    shapes: createShapes(names, plugin.host, sessions),
    todoLists: new TodoLists(input.client),
    sessions,
    services: common("classic.services.1", () => new HostServices()),
    statuses: common("classic.statuses.1", () => new Map()),
    common,
  }
}

let issued = 0

/** An id that a host accepts, and sorts after those of its own. */
export function newId(prefix: string): string {
  const serial = (issued++ % 36 ** 4).toString(36).padStart(4, "0")
  return `${prefix}_z${Date.now().toString(36)}${serial}${Math.random().toString(36).slice(2, 10)}`
}

export function createEvent(type: Event["type"], properties: Fields): Event {
  return { id: newId("evt"), type, properties } as Event
}

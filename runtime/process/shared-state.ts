// Each install tree has its own copy of the runtime, so several builds of OCP meet in one host. All that they share is
// named here, with a version. A change to the shape or meaning of a value takes a new one.

import type { AsyncLocalStorage } from "node:async_hooks"

/** What OCP keeps on `globalThis`. An `object` has its type in the file that asks for it, which this one may not import. */
interface SharedState {
  // Any host
  "start.1": string // names this start of the host in load records
  "entered.1": Set<string> // the packages that were imported through their entry
  "host-evidence.1": { calledAs2x?: true }
  [name: `interceptors.1 ${string}`]: { call(args: unknown[]): unknown }
  "providers.1": Map<string, () => Promise<unknown>> // the loaders behind generated provider modules
  "provider-subjects.1": Map<string, string>
  "promise-v2.projects.2": Map<string, object>
  [plugin: `promise-v2.handshake.1 ${string}`]: object // with the second loader of OpenCode 1.x and Kilo

  // Plugins that take things from OpenCode by name
  "ties.plugins.1": Map<string, Map<string, string[]>>
  "ties.data.1": true
  "ties.binary.1": object // the function that adapts a shell
  "ties.added-files.1": WeakMap<object, Set<string>> // by the config that they were added to

  // OCP's own plugin
  "host-plugin.seen.1": object // the open projects, and the packages that were adapted late
  "host-plugin.watcher.1": object // the listener for the host's installs
  "host-plugin.served.1": WeakSet<object> // the projects that one copy serves
  "host-plugin.hidden.1": { missed?: string[]; isUnlisted?: boolean }
  "host-plugin.late-hooks.1": WeakMap<object, object[]>
  "host-plugin.listed-early.1": Map<string, WeakSet<object>>
  "host-plugin.imported.1": Map<string, string> // how each plugin file stood when it was imported
  "host-plugin.launches.1": { last: Promise<void> }
  [filter: `loader.1 ${string}`]: true
  "host-plugin.script-loader.1": object // the plugin files whose imports OCP supplies
  "tui-resolver-removed.1": true

  // Kilo, MiMo and OpenCode 1.x
  "classic.servers.1": Map<string, object>
  "classic.disposers.1": Set<() => Promise<void>>
  "classic.async-prompts.1": number[]
  "classic.script-gates.1": Map<string, object>
  "classic.workflows.1": object
  "classic.background-starts.1": object
  "classic.sdk-integration.1": object // the editors of model requests, inside the AI SDK
  "classic.body-editors.1": object // those inside `fetch`
  "classic.wire-editors.1": Map<string, object> // those that 2.x plugins have for a model's HTTP request
  "classic.services.1": WeakMap<object, object> // the host's own, by project
  "classic.interceptors.1": Map<string, () => void> // what ends each interceptor of those
  "classic.2x-peers.1": WeakMap<object, object> // what the 2.x plugins of a project have in common
  "classic.filled-config.1": WeakMap<object, object> // the config values that 2.x plugins have set

  // OpenCode 2.x: a folder and an environment for each project
  "v2.process-patches.1": true
  "v2.project-scopes.1": object
  "v2.environment.1": Map<string, object>
  "v2.terminals.1": object
  "v2.scratch-project.1": object
  "v2.evaluated-for.1": WeakMap<object, object | undefined>
  "v2.seen-trees.1": Set<string>
  [folder: `v2.unshared.1 ${string}`]: Set<string>

  // OpenCode 2.x: plugins that leave a mark on `globalThis`, or rename their own config entry
  "v2.marks.1": Set<PropertyKey>
  "v2.hidden-marks.1": AsyncLocalStorage<Map<PropertyKey, unknown>>
  "v2.starts.1": Map<string, Promise<boolean>>
  "v2.keep-alive.1": Map<string, object>

  // OpenCode 2.x: what the classic plugins of a project have in common
  [project: `v2.peers.1 ${string}`]: Set<object>
  [project: `v2.notices.1 ${string}`]: object
  [project: `v2.tui-actions.1 ${string}`]: object
  [project: `v2.announcements.1 ${string}`]: Set<object> // who hears the events that OCP sends itself
  [project: `v2.services.1 ${string}`]: object // the host's own, and who waits for them
  [project: `v2.sessions.1 ${string}`]: Map<string, object> // what OCP knows of a session and the host does not store
  "v2.service-methods.1": WeakMap<object, object>
  "v2.diverted.1": Map<string, object> // requests that a login's own `fetch` will send
  "v2.script-fetches.1": object
  "v2.server.1": object // the host's own server, and the services that its projects share
  "v2.loans.1": object // the agent and model that a session had before a plugin's turn
  "v2.session-logs.1": object // the events of the sessions that plugins drive through the /api routes

  // OpenCode 2.x: objects of the host's that the first plugin has dealt with
  "v2.system-parts.1": WeakSet<object>
  "v2.expanded.1": WeakSet<object>
  "v2.background-requests.1": WeakSet<object>
  "v2.shells.1": WeakSet<object>
  "v2.shell-edits.1": WeakMap<object, unknown[]> // those that wait for the command's permission
}

/** What the adapted plugins of a fork have in common, for each project. */
export type ProjectKey =
  | "classic.tools.1"
  | "classic.carried.1"
  | "classic.held.1"
  | "classic.held-by.1"
  | "classic.claimed-messages.1"
  | "classic.scripts.1"
  | "classic.background-results.1"
  | "classic.side-requests.1"
  | "classic.database.1"
  | "classic.services.1"
  | "classic.statuses.1"
  | "classic.observer.1"
  | "classic.runs.1"
  | "classic.todos.1"
  | "classic.titles.1"
  | "classic.second-engine.1"
  | "classic.systems.1"
  | "classic.agent-switches.1"

/** The symbols that one build puts on an object for another to read. */
type Mark = "adopted.1" | "project.1" | "request-editors.1" | "equivalent.1" | "in-script.1" | "extras.1" | "actor.1"

type State = SharedState & Record<ProjectKey, WeakMap<object, unknown>>

/** The first release has the same values under these names, and its trees may be in the process. */
const FIRST_RELEASE_NAMES: Partial<Record<keyof State | Mark, string>> = {
  "start.1": "start",
  "entered.1": "entered",
  "providers.1": "providers",
  "provider-subjects.1": "providers.subjects",
  "adopted.1": "adopted",
  "host-plugin.seen.1": "resident.seen",
  "tui-resolver-removed.1": "resident.unhooked",
  "classic.servers.1": "classic.1.entrances",
  "classic.disposers.1": "classic.1.disposers",
  "classic.async-prompts.1": "classic.1.async-prompts",
  "classic.tools.1": "classic.1.tools",
  "classic.held.1": "classic.1.held",
  "classic.held-by.1": "classic.1.held-by",
  "classic.claimed-messages.1": "classic.1.claimed-messages",
  "in-script.1": "classic.1.in-script",
  "extras.1": "classic.1.extras",
  "v2.marks.1": "v2.marks",
  "v2.system-parts.1": "v2.system-parts",
  "v2.expanded.1": "v2.expanded",
}

/** State that all copies of the runtime in one process share. The first to ask for it creates it. */
export function shared<Key extends keyof State, Value>(key: Key, create: () => Value & State[Key]): Value {
  const registry = globalThis as Record<symbol, unknown>
  const symbol = sharedSymbol(key)
  registry[symbol] ??= create()
  return registry[symbol] as Value
}

export function isShared(key: keyof State): boolean {
  return sharedSymbol(key) in globalThis
}

export function sharedSymbol(key: keyof State | Mark): symbol {
  return Symbol.for(`ocp.${FIRST_RELEASE_NAMES[key] ?? key}`)
}

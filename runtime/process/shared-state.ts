/**
 * Every key that OCP has on `globalThis`. Each install tree has its own copy of the runtime, so several builds meet in
 * one host. A change to the shape of a value therefore takes a new number; a key without one has the first release's shape.
 */
export type SharedKey =
  // Any host
  | "start" // names this start of the host in load records
  | "entered" // the packages that were imported through their entry
  | "host-evidence.1" // whether the host has called `setup` as OpenCode 2.x does
  | "providers" // the loaders behind generated provider modules
  | "providers.subjects"
  | "promise-v2.projects.2"
  | `promise-v2.1.meeting.${string}` // by plugin: the handshake with the second loader of OpenCode 1.x
  // OCP's own plugin
  | "resident.seen" // the open projects, and the packages that were adapted late
  | "resident.watcher.1" // the listener for the host's installs
  | "resident.served.1" // the projects that one copy has taken on
  | "resident.hidden.1" // the plugins that a newer list hid at this start
  | "resident.late-hooks.1"
  | "resident.listed-early.1"
  | "resident.imported.1" // how each plugin file stood when it was imported
  | "resident.redirects.1" // the imports that OCP supplies to plugin files
  | "resident.unhooked" // whether the TUI's resolver has been removed
  // Kilo, MiMo and OpenCode 1.x
  | `classic.1.${string}` // what the adapted plugins of a fork have in common
  | "sdk-integration.1" // the editors of model requests, inside the AI SDK
  | "request-body-editors.1" // those inside `fetch`
  | "v2-on-classic.filled.1" // the config values that 2.x plugins have set
  // OpenCode 2.x: a folder and an environment for each project
  | "v2.process-patches.1"
  | "v2.workplace.2"
  | "v2.environment.1"
  | "v2.scratch-project.1"
  | "v2.evaluated-for.1"
  | "v2.seen-trees.1"
  | `v2.unshared.1 ${string}`
  // OpenCode 2.x: plugins that leave a mark on `globalThis`, or rename their own config entry
  | "v2.marks"
  | "v2.hidden-marks.1"
  | "v2.starts.1"
  | "v2.lodgings.2"
  // OpenCode 2.x: what the classic plugins of a project have in common
  | `v2.peers.1 ${string}`
  | `v2.notices.1 ${string}`
  | "v2.diverted.1" // requests that a login's own `fetch` will send
  | "v2.script-fetches.1"
  // OpenCode 2.x: objects of the host's that the first plugin has dealt with
  | "v2.system-parts"
  | "v2.expanded"
  | "v2.background-requests.1"
  | "v2.shells.1"

/** State that all copies of the runtime in one process share. The first to ask for it creates it. */
export function shared<T>(key: SharedKey, create: () => T): T {
  const registry = globalThis as Record<symbol, unknown>
  const symbol = Symbol.for(`ocp.${key}`)
  registry[symbol] ??= create()
  return registry[symbol] as T
}

export function isShared(key: SharedKey): boolean {
  return Symbol.for(`ocp.${key}`) in globalThis
}

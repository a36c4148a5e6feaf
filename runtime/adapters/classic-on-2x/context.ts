import type { Hooks } from "@opencode-ai/plugin"
import { getMessage } from "../../../profiles/error.ts"
import type { Context, Editable, EventData } from "../../opencode2/context.ts"
import { createToasts, type ShowToast } from "../../opencode2/workarounds/notices.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { workIn } from "../../process/project-cwd.ts"
import { shared } from "../../process/shared-state.ts"
import { swallow } from "../../report/trace.ts"
import { type Fields, getEntry } from "../../util/plain.ts"
import { createToolNames, type ToolNames } from "./shapes/names.ts"

/** The names in a hook's input and output. The published types give their values as the SDK's outdated first records. */
export type HookArguments<Name extends keyof Hooks> = Named<
  Parameters<Extract<Hooks[Name], (...args: never) => unknown>>
>
type Named<Args> = { [At in keyof Args]: Members<Args[At]> }
type Members<Arg> = { [Key in keyof Arg]: unknown }

/** One classic plugin in one project of OpenCode 2.x. */
export interface AdapterContext {
  context: Context
  plugin: PluginContext
  directory: string
  worktree: string
  /** Empty until the plugin's functions have returned. */
  hooks: Hooks
  /** Every classic plugin of this project, this one included, in the host's order. */
  peers: Set<Peer>
  toolNames: ToolNames
  toast: ShowToast
  /** Aborted when the host unloads the plugin. */
  signal: AbortSignal
  /** Runs the plugin's code in its project. */
  run<T>(action: () => T): T
  /** The same, with the environment of a session's terminal. */
  runFor<T>(sessionID: string | undefined, action: () => T): Promise<Awaited<T>>
  /** Only under the background service. Any other host runs in the user's terminal. */
  terminals?: Terminals
  /** Calls one of the plugin's hooks, if it has it. */
  fire<Name extends keyof Hooks>(hook: Name, ...args: HookArguments<Name>): Promise<void>
  /** Registers an edit that cannot throw, since the host would answer by disabling the whole plugin. */
  transform<Editor>(what: string, domain: Editable<Editor>, edit: (editor: Editor) => void): Promise<void>
  /** Hears one kind of the host's events, of every project, until the plugin is unloaded. */
  listen<Type extends keyof EventData>(type: Type, listener: (data: EventData[Type]) => unknown): void
  /** Gives what `create` made the first time that it was asked for this plugin and project. */
  once<T>(create: (adapter: AdapterContext) => T): T
  fault(what: string, error: unknown): void
  /** Cleanups run last to first. */
  onClose(cleanup: () => unknown): void
  close(): Promise<void>
}

export interface Terminals {
  /** Finds out a session's terminal. Undefined if that has been done. `waits` gives a new session's client time to send it. */
  learn(sessionID: string, waits?: boolean): Promise<void> | undefined
  run<T>(sessionID: string | undefined, action: () => T): T
  /** The session that a hook's arguments are about. */
  findSession(args: unknown[]): string | undefined
}

/** What classic plugins see of each other. They may run on different copies of the runtime. */
export interface Peer extends Pick<AdapterContext, "hooks" | "fire"> {
  /** What the plugin's `config` hook changed. */
  configChanges?: Fields
  /** By the host's id: the names of the plugin's tools that the host respells, such as `lsp.hover`. */
  respelled?: Map<string, string>
}

export function createAdapterContext(context: Context, plugin: PluginContext): AdapterContext & Peer {
  const { directory, project } = context.location
  const peers = shared(`v2.peers.1 ${directory}`, () => new Set<Peer>())
  const run = workIn(directory)
  const made = new Map<unknown, unknown>()
  const cleanups: (() => unknown)[] = []
  const life = new AbortController()

  const adapter: AdapterContext = {
    context,
    plugin,
    directory,
    worktree: project.directory,
    hooks: {},
    peers,
    toolNames: createToolNames(plugin.host, peers),
    toast: createToasts(context),
    signal: life.signal,
    run,
    async runFor<T>(sessionID: string | undefined, action: () => T): Promise<Awaited<T>> {
      const { terminals } = adapter
      const learning = sessionID && terminals?.learn(sessionID)
      if (learning) await learning
      return await run(terminals ? () => terminals.run(sessionID, action) : action)
    },
    async fire(name, ...args) {
      const hook: unknown = adapter.hooks[name]
      if (typeof hook !== "function") return
      await adapter.runFor(adapter.terminals?.findSession(args), () => hook.apply(adapter.hooks, args))
    },
    async transform(what, domain, edit) {
      await domain.transform((editor) => {
        try {
          edit(editor)
        } catch (error) {
          adapter.fault(what, error)
        }
      })
    },
    listen(type, listener) {
      async function follow(): Promise<void> {
        const events = adapter.context.event.subscribe({ types: [type], signal: life.signal })
        // OpenCode 2.1.2 ignores `types`.
        for await (const event of events) if (event.type === type) await listener(event.data as never)
      }
      follow().catch(swallow(`waiting for ${type}`))
    },
    once: (create) => getEntry(made, create, () => create(adapter)) as never,
    fault(what, error) {
      plugin.report.problem(`bridge-fault:${what}`, `its ${what} did not take effect: ${getMessage(error)}`)
    },
    onClose: (cleanup) => void cleanups.unshift(cleanup),
    async close() {
      for (const cleanup of cleanups.splice(0)) {
        try {
          await cleanup()
        } catch (error) {
          plugin.report.note("dispose-failed", `it failed to clean up: ${getMessage(error)}`)
        }
      }
      life.abort()
      peers.delete(adapter)
    },
  }
  peers.add(adapter)
  return adapter
}

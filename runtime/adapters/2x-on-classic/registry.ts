import { OcpError } from "../../../profiles/error.ts"
import type * as V2 from "../../opencode2/context.ts"
import type { ProblemCode } from "../../report/problems.ts"
import type { Reporter } from "../../report/reporter.ts"

/** The hooks that classic hooks can carry, by domain and name. */
const SERVED = [
  "tool.execute.before",
  "tool.execute.after",
  "session.prompt",
  "session.context",
  "session.compaction",
  "session.title",
  "session.generate",
  "session.model.request",
  "session.http.request",
  "session.http.response",
  "session.retry",
  "session.experimental.idle",
  "permission.evaluate",
  "shell.create.before",
  "aisdk.sdk",
  "aisdk.language",
] as const

type Served = (typeof SERVED)[number]
type Event<Name> = Name extends `${infer Domain extends keyof V2.HooksByDomain}.${infer Hook}`
  ? V2.HooksByDomain[Domain][Hook & keyof V2.HooksByDomain[Domain]]
  : never

/** The domains that a classic host reads once, at start. */
const READ_ONCE = ["agent", "command", "integration", "mcp", "model", "provider", "skill", "tool"] as const

/** The editor of each domain that has transforms. */
export type Editors = {
  [Domain in (typeof READ_ONCE)[number] | "reference" | "vcs" | "websearch" | "worktree"]: V2.Editor<Domain>
} & {
  artifact: Parameters<Parameters<V2.Context["experimental"]["artifact"]["transform"]>[0]>[0]
}
export type Transformed = keyof Editors

/** Hooks that see what is sent to a provider. A plugin that redacts or signs there must not believe that it does. */
const ON_A_SOCKET = /^session\.experimental\.ws\./

type Callback = (subject: never) => unknown

interface Entry {
  callback: Callback
  providerID?: string
}

/** The callbacks that one plugin has registered, in order. */
export interface Registry {
  hook(name: string, callback: Callback, providerID?: string): Promise<V2.Registration>
  transform(domain: Transformed, callback: Callback): Promise<V2.Registration>
  has(name: Served | Transformed): boolean
  run<Name extends Served>(name: Name, event: Event<Name>): Promise<void>
  replay<Domain extends Transformed>(domain: Domain, editor: Editors[Domain]): void
  /** Says that a domain's transforms may now give another result. */
  reload(domain: Transformed): Promise<void>
  onReload(domain: Transformed, listener: () => unknown): void
  /** After this, a name that has had no callback has no classic hook either. */
  seal(): void
  /** The plugin is stopping, so what its cleanup disposes of is no change to report. */
  close(): void
}

export function createRegistry(report: Reporter): Registry {
  const entries = new Map<string, Entry[]>()
  const listeners = new Map<string, (() => unknown)[]>()
  let sealed = false

  async function reload(name: string): Promise<void> {
    for (const listener of listeners.get(name) ?? []) await listener()
  }

  /** Lists are replaced, never edited, so that a callback may dispose of itself while it runs. */
  async function add(name: string, entry: Entry): Promise<V2.Registration> {
    entries.set(name, [...(entries.get(name) ?? []), entry])
    await reload(name)
    return {
      async dispose() {
        entries.set(name, entries.get(name)?.filter((other) => other !== entry) ?? [])
        await reload(name)
      },
    }
  }

  function unserved(code: ProblemCode, message: string, refuse: boolean): V2.Registration {
    report.problem(code, message)
    if (refuse) throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x.")
    return { dispose: async () => {} }
  }

  const isLate = (name: string): boolean => sealed && !entries.has(name)
  const late = (what: string): string => `its ${what} came after setup, when this host takes no more, so it never runs`

  return {
    async hook(name, callback, providerID) {
      if (!SERVED.includes(name as Served)) {
        const message = `its ${name} hook has no counterpart here, so it never runs`
        return unserved(`hook-unsupported:${name}`, message, ON_A_SOCKET.test(name))
      }
      if (isLate(name)) return unserved(`late:${name}`, late(`${name} hook`), true)
      return add(name, { callback, providerID })
    },
    async transform(domain, callback) {
      const isTooLate = isLate(domain) && READ_ONCE.some((name) => name === domain)
      return isTooLate ? unserved(`late:${domain}`, late(`${domain} transform`), false) : add(domain, { callback })
    },
    has: (name) => entries.has(name),
    async run(name, event) {
      for (const { callback, providerID } of entries.get(name) ?? []) {
        const { model } = event as { model?: V2.ModelRef }
        if (!providerID || !model || model.providerID === providerID) await callback(event as never)
      }
    },
    replay(domain, editor) {
      for (const { callback } of entries.get(domain) ?? []) callback(editor as never)
    },
    reload,
    onReload: (domain, listener) => void listeners.set(domain, [...(listeners.get(domain) ?? []), listener]),
    seal() {
      sealed = true
    },
    close: () => listeners.clear(),
  }
}

import { OcpError } from "../../../profiles/error.ts"
import type * as V2 from "../../opencode2/context.ts"
import type { ProblemCode } from "../../report/problems.ts"
import type { Reporter } from "../../report/reporter.ts"

/** The hooks that classic hooks can carry, by domain and name. */
export interface Served {
  "tool.execute.before": V2.ToolHooks["execute.before"]
  "tool.execute.after": V2.ToolHooks["execute.after"]
  "session.prompt": V2.SessionHooks["prompt"]
  "session.context": V2.SessionHooks["context"]
  "session.compaction": V2.SessionHooks["compaction"]
  "session.title": V2.SessionHooks["title"]
  "session.model.request": V2.SessionHooks["model.request"]
  "session.experimental.idle": { sessionID: string; background: never[] }
  "shell.create.before": V2.ShellHooks["create.before"]
  "aisdk.sdk": V2.AisdkHooks["sdk"]
  "aisdk.language": V2.AisdkHooks["language"]
}

export interface Editors {
  tool: V2.ToolEditor
  agent: V2.AgentEditor
  command: V2.CommandEditor
  integration: V2.IntegrationEditor
  mcp: V2.McpEditor
  model: V2.ModelEditor
  provider: V2.ProviderEditor
  skill: V2.SkillEditor
}

const SERVED: Record<keyof Served, true> = {
  "tool.execute.before": true,
  "tool.execute.after": true,
  "session.prompt": true,
  "session.context": true,
  "session.compaction": true,
  "session.title": true,
  "session.model.request": true,
  "session.experimental.idle": true,
  "shell.create.before": true,
  "aisdk.sdk": true,
  "aisdk.language": true,
}

/** Hooks that see what is sent to a provider. A plugin that redacts or signs there must not believe that it does. */
const ON_THE_WIRE = /^session\.(http|experimental\.ws)\./

type Callback = (subject: never) => unknown

interface Entry {
  callback: Callback
  providerID?: string
}

/** The callbacks that one plugin has registered, in order. */
export interface Registry {
  hook(name: string, callback: Callback, providerID?: string): Promise<V2.Registration>
  transform(domain: keyof Editors, callback: Callback): Promise<V2.Registration>
  has(name: keyof Served | keyof Editors): boolean
  run<Name extends keyof Served>(name: Name, event: Served[Name]): Promise<void>
  replay<Domain extends keyof Editors>(domain: Domain, editor: Editors[Domain]): void
  /** Says that a domain's transforms may now give another result. */
  reload(domain: keyof Editors): Promise<void>
  onReload(domain: keyof Editors, listener: () => unknown): void
  /** After this, a name that has had no callback has no classic hook either. */
  seal(): void
  /** The plugin is stopping, so what its cleanup disposes of is no change to report. */
  close(): void
}

export function createRegistry(report: Reporter): Registry {
  const entries = new Map<string, Entry[]>()
  const listeners = new Map<string, () => unknown>()
  let sealed = false

  const reload = async (name: string): Promise<void> => void (await listeners.get(name)?.())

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
      if (!Object.hasOwn(SERVED, name)) {
        const message = `its ${name} hook has no counterpart here, so it never runs`
        return unserved(`hook-unsupported:${name}`, message, ON_THE_WIRE.test(name))
      }
      if (isLate(name)) return unserved(`late:${name}`, late(`${name} hook`), true)
      return add(name, { callback, providerID })
    },
    async transform(domain, callback) {
      return isLate(domain) ? unserved(`late:${domain}`, late(`${domain} transform`), false) : add(domain, { callback })
    },
    has: (name) => entries.has(name),
    async run(name, event) {
      for (const { callback, providerID } of entries.get(name) ?? []) {
        if (!providerID || !("model" in event) || event.model.providerID === providerID) await callback(event as never)
      }
    },
    replay(domain, editor) {
      for (const { callback } of entries.get(domain) ?? []) callback(editor as never)
    },
    reload,
    onReload: (domain, listener) => void listeners.set(domain, listener),
    seal() {
      sealed = true
    },
    close: () => listeners.clear(),
  }
}

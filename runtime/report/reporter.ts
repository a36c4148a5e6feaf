import { writeSync } from "node:fs"
import type { PluginInput } from "@opencode-ai/plugin"
import { getMessage } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { redact } from "../util/redact.ts"
import { currentStart, type LoadRecord, writeRecord } from "./load-record.ts"

const MAX_PROBLEMS = 32
const MAX_MESSAGE = 400

/** Shows one line inside the host's own interface. */
export type Toast = (text: string) => unknown

/** The one way in which the runtime speaks: to the user now, and to `ocp doctor` later. */
export interface Reporter {
  /** Names something that cannot be served, once for each code. The message must hold no prompt, argument or secret. */
  problem(code: string, message: string): void
  /** Records a problem for `ocp doctor` without interrupting the user. */
  note(code: string, message: string): void
  /** The plugin is running, with these hooks. */
  loaded(hooks: string[]): void
  failed(error: unknown): void
  /** Problems from before this call are shown now, and later ones as they come. */
  showWith(toast: Toast): void
}

export function createReporter(plugin: { name: string; version?: string }, host: HostProfile): Reporter {
  const state: Pick<LoadRecord, "status" | "hooks" | "problems"> = { status: "loaded", hooks: [], problems: [] }
  const warnings: string[] = []
  let toast: Toast | undefined

  function save(): void {
    if (host.pluginApi === "none") return
    const at = new Date().toISOString()
    writeRecord(host, { format: 1, plugin: plugin.name, version: plugin.version, start: currentStart(), at, ...state })
  }

  function add(code: string, message: string, quiet?: boolean): boolean {
    if (state.problems.length >= MAX_PROBLEMS || state.problems.some((known) => known.code === code)) return false
    state.problems.push({ code, message: brief(message), quiet })
    save()
    return true
  }

  function problem(code: string, message: string): void {
    if (!add(code, message)) return
    const text = `${brief(plugin.name)} on ${host.name}: ${brief(message)}`
    print(text)
    warnings.push(text)
    show(text)
  }

  async function show(text: string): Promise<void> {
    try {
      await toast?.(text)
    } catch {
      // There may be no interface to show it in.
    }
  }

  return {
    problem,
    note: (code, message) => void add(code, message, true),
    loaded(hooks) {
      state.hooks = [...new Set([...state.hooks, ...hooks])]
      save()
    },
    failed(error) {
      state.status = "failed"
      problem("load-failed", `did not load, so its tools and guards are off: ${getMessage(error)}`)
    },
    showWith(next) {
      toast = next
      warnings.forEach(show)
    },
  }
}

function print(text: string): void {
  // Under a TUI, plugins live in a Worker, and a write to the terminal would tear the screen.
  if ((globalThis as { Bun?: { isMainThread: boolean } }).Bun?.isMainThread === false) return
  try {
    writeSync(2, `[ocp] ${text}\n`)
  } catch {
    // A background service's stderr has no reader.
  }
}

/** A plugin's own error text can quote a request or a config, so it is cut to one line and cleared of credentials. */
function brief(message: string): string {
  return redact(message.slice(0, 4 * MAX_MESSAGE))
    .replace(/(\n| \(In ')[\s\S]*/, "")
    .replace(/(bearer\s+|basic\s+|(?:key|token|secret|password)["']?\s*[=:]\s*["']?)[^\s"'&,]+/gi, "$1***")
    .replace(/\b(?:sk|pk|gh[pousr]|npm|xox\w)[-_][\w-]{12,}/g, "***")
    .slice(0, MAX_MESSAGE)
}

/** On a classic host, problems are shown as toasts. */
export function showToasts(report: Reporter, { client }: PluginInput): void {
  report.showWith((message) => client.tui.showToast({ body: { title: "OCP", message, variant: "warning" } }))
}

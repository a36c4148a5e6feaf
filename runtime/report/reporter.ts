import { writeSync } from "node:fs"
import type { PluginInput } from "@opencode-ai/plugin"
import { getMessage } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { fields } from "../util/plain.ts"
import { reviewDifferences, type UsedDifference } from "./differences.ts"
import { hideSecrets } from "./hide-secrets.ts"
import { currentStart, type LoadRecord, type Problem, writeRecord } from "./load-record.ts"
import type { ProblemCode } from "./problems.ts"
import { readStack } from "./stack.ts"
import { trace, traceSwallowed } from "./trace.ts"

const MAX_PROBLEMS = 32
const MAX_MESSAGE = 400

/** Shows one line inside the host's own interface. */
export type Toast = (text: string) => unknown

/** The one way in which the runtime speaks: to the user now, and to `ocp doctor` later. */
export interface Reporter {
  /**
   * Names something that cannot be served, once for each code. The message must hold no
   * prompt, argument or secret. Of `error`, only the stack is kept.
   */
  problem(code: ProblemCode, message: string, error?: unknown): void
  /** Records a problem for `ocp doctor` without interrupting the user. */
  note(code: ProblemCode, message: string, error?: unknown): void
  /** Records the known differences that the plugin may notice here. The user hears of each at one start only. */
  differences(): void
  /** The plugin is running, with these hooks. */
  loaded(hooks: string[]): void
  /** An error with `fix: "set-up"` says that something only has to be installed. */
  failed(error: unknown): void
  /** Problems from before this call are shown now, and later ones as they come. */
  showWith(toast: Toast): void
}

export function createReporter(
  plugin: { name: string; version?: string; differences?: UsedDifference[] },
  host: HostProfile,
): Reporter {
  const differences = reviewDifferences(plugin.name, plugin.differences ?? [], host)
  const state: Pick<LoadRecord, "status" | "hooks" | "problems"> = { status: "loaded", hooks: [], problems: [] }
  const warnings: string[] = []
  let toast: Toast | undefined
  let room = MAX_PROBLEMS

  function save(): void {
    if (host.pluginApi === "none") return
    const { name, version } = plugin
    const at = new Date().toISOString()
    try {
      writeRecord(host, { format: 1, plugin: name, version, start: currentStart(), at, ...state })
    } catch (error) {
      // The record only serves `ocp doctor`; a read-only home must not stop a plugin.
      traceSwallowed("writing a load record", error)
    }
  }

  function add({ code, message, ...rest }: Problem, error: unknown): boolean {
    trace("problem", { plugin: plugin.name, code, message, error })
    if (state.problems.length >= room || state.problems.some((known) => known.code === code)) return false
    state.problems.push({ code, message: brief(message), ...rest, stack: readStack(error) })
    save()
    return true
  }

  function warn(problem: Problem, error: unknown): void {
    if (add(problem, error)) tell(problem.message)
  }

  function tell(message: string): void {
    const text = `${brief(plugin.name)} on ${host.name}: ${brief(message)}`
    print(text)
    warnings.push(text)
    show(text)
  }

  async function show(text: string): Promise<void> {
    try {
      await toast?.(text)
    } catch (error) {
      // There may be no interface to show it in.
      traceSwallowed("showing a warning", error)
    }
  }

  return {
    problem: (code, message, error) => warn({ code, message }, error),
    note: (code, message, error) => void add({ code, message, quiet: true }, error),
    differences() {
      // The next `loaded` saves them.
      const notes = differences.notes.splice(0)
      state.problems.push(...notes.map((note) => ({ ...note, quiet: true })))
      room += notes.length
      if (notes.length && differences.news) tell(differences.news)
    },
    loaded(hooks) {
      trace("loaded", { plugin: plugin.name, hooks })
      state.hooks = [...new Set([...state.hooks, ...hooks])]
      save()
    },
    failed(error) {
      state.status = "failed"
      const message = `did not load, so its tools and guards are off: ${getMessage(error)}`
      warn({ code: "load-failed", message, fix: fields(error).fix === "set-up" ? "set-up" : undefined }, error)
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
  } catch (error) {
    // A background service's stderr has no reader.
    traceSwallowed("printing a warning", error)
  }
}

/** A plugin's own error text can quote a request or a config, so it is cut to one line and cleared of credentials. */
function brief(message: string): string {
  return hideSecrets(message.slice(0, 4 * MAX_MESSAGE))
    .replace(/(\n| \(In ')[\s\S]*/, "")
    .slice(0, MAX_MESSAGE)
}

/** On a classic host, problems are shown as toasts. */
export function showToasts(report: Reporter, { client }: PluginInput): void {
  report.showWith((message) => client.tui.showToast({ body: { title: "OCP", message, variant: "warning" } }))
}

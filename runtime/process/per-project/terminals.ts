// A classic host runs in the user's terminal, so a plugin finds its pane in `process.env`. The service of OpenCode 2.x
// has the variables of whichever terminal started it, and is sent those of each session's terminal for its commands.

import { AsyncLocalStorage } from "node:async_hooks"
import { getEntry } from "../../util/plain.ts"
import { listFilesOnStack, type Project } from "../project-cwd.ts"
import { shared } from "../shared-state.ts"

/** The environment of a client of the service. */
export type Terminal = Record<string, string | undefined>

/** The variables by which terminals and multiplexers tell one pane from another. */
const NAMES_A_PANE =
  /^(TMUX|STY|WINDOWID|WT_SESSION|SSH_TTY)$|_(PANE|WINDOW|SURFACE|TAB|WORKSPACE)(_ID)?$|TERM_SESSION_ID$/

const state = shared("v2.terminals.1", () => ({
  current: new AsyncLocalStorage<Terminal>(),
  latest: new WeakMap<Project, Terminal>(),
  /** By script: what it read of those variables before any session had a terminal. */
  earlyReads: new Map<string, Terminal>(),
}))

/** Runs a plugin's code, and all that the code starts, with a terminal's variables. */
export function runInTerminal<T>(project: Project, terminal: Terminal, action: () => T): T {
  state.latest.set(project, terminal)
  return state.current.run(terminal, action)
}

/** Code that works for no session, such as a timer from the plugin's start, gets the terminal that was served last. */
export function findTerminal(project: Project | undefined): Terminal | undefined {
  return project && (state.current.getStore() ?? state.latest.get(project))
}

/** For a read that no session's terminal has answered. */
export function noteEarlyRead(name: string, value: string | undefined): void {
  if (!NAMES_A_PANE.test(name)) return
  for (const file of listFilesOnStack()) getEntry(state.earlyReads, file, (): Terminal => ({}))[name] = value
}

/** The variables that a plugin's scripts read as it started, and that are different in this terminal. */
export function listStaleReads(isOwn: (file: string) => boolean, terminal: Terminal): string[] {
  const reads = [...state.earlyReads].flatMap(([file, values]) => (isOwn(file) ? Object.entries(values) : []))
  return [...new Set(reads.flatMap(([name, value]) => (value === terminal[name] ? [] : name)))]
}

// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The background service keeps the environment of the terminal that started it, so a plugin that marks its
// pane would mark that one for ever. The TUI and `run` send their own for each session, and only shell commands get it.
// To see it without OCP: use `opencode run` in two panes of tmux, and print `process.env.TMUX_PANE` in a `prompt` hook.

import { EventEmitter, once } from "node:events"
import { existsSync } from "node:fs"
import path from "node:path"
import { callService } from "../../../opencode2/workarounds/services.ts"
import { listStaleReads, runInTerminal, type Terminal } from "../../../process/per-project/terminals.ts"
import { getProject } from "../../../process/project-cwd.ts"
import { traceSwallowed } from "../../../report/trace.ts"
import { fields, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext, Terminals } from "../context.ts"
import { interceptService } from "../shapes/services.ts"

/** A client sends its environment just after it has created a session. */
const SENT_WITHIN_MS = 500

export async function followTerminals(adapter: AdapterContext): Promise<Terminals> {
  const { context, plugin } = adapter
  const project = getProject(adapter.directory)
  const sessions = new Recent<string, { terminal?: Terminal; parentID?: string }>(1_000)
  const arrivals = new EventEmitter().setMaxListeners(0)
  const checked = new WeakSet<Terminal>()

  await interceptService(
    adapter,
    "Session.environment",
    (args, next) => {
      const { sessionID, variables } = args[0] as { sessionID: string; variables?: Terminal }
      if (variables) {
        sessions.set(sessionID, { terminal: variables })
        arrivals.emit(sessionID)
      }
      return next(args)
    },
    "it sees the environment of the terminal that started the service. `opencode --standalone` gives it its own",
  )

  async function lookUp(sessionID: string, waits: boolean): Promise<void> {
    const { parentID, time } = await context.session.get({ sessionID })
    const terminal = (await callService(context, "Session", "environment", { sessionID })) as Terminal | undefined
    const left = time.created + SENT_WITHIN_MS - Date.now()
    if (waits && left > 0 && !terminal && !parentID && !sessions.has(sessionID))
      await once(arrivals, sessionID, { signal: AbortSignal.timeout(left) }).catch(() => {})
    if (parentID) await learn(parentID)
    if (!sessions.has(sessionID)) sessions.set(sessionID, { terminal, parentID })
    arrivals.emit(sessionID)
  }

  function learn(sessionID: string, waits = false): Promise<void> | undefined {
    if (sessions.has(sessionID)) return undefined
    return lookUp(sessionID, waits).catch((error: unknown) => {
      sessions.set(sessionID, {})
      traceSwallowed("reading a session's environment", error)
    })
  }

  function find(sessionID: string | undefined): Terminal | undefined {
    const known = sessionID ? sessions.get(sessionID) : undefined
    return known && (known.terminal ?? find(known.parentID))
  }

  function warnOfStaleReads(terminal: Terminal): void {
    checked.add(terminal)
    // The root of a plugin file is the folder that it shares with others.
    const file = path.join(plugin.root, path.basename(plugin.name))
    const own = existsSync(file) ? file : path.join(plugin.root, path.sep)
    const names = listStaleReads((each) => each.includes(own), terminal).join(", ")
    if (!names) return
    const message = `it read ${names} as it started, so it may act on another terminal than yours. Use \`opencode --standalone\``
    plugin.report.problem("terminal-stale", message)
  }

  return {
    learn,
    run(sessionID, action) {
      const terminal = find(sessionID)
      if (!terminal) return action()
      if (!checked.has(terminal)) warnOfStaleReads(terminal)
      return runInTerminal(project, terminal, action)
    },
    findSession([input, output]) {
      const { sessionID, event } = fields(input)
      const { properties } = fields(event)
      const [first] = Array.isArray(fields(output).messages) ? (fields(output).messages as unknown[]) : []
      return text(sessionID ?? fields(properties).sessionID ?? fields(fields(first).info).sessionID)
    },
  }
}

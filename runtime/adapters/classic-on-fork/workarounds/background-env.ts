// Host: Kilo 7.7.2 to 7.7.9 (quirk `backgroundSkipsShellEnv`)
// Behaviour: A background process starts without `shell.env`, so it gets the secrets that a plugin takes out of every
// command's environment. The command cannot carry the change: the user's permission rules match it.
// To see it without OCP: set a variable in `shell.env`, and run `env` with `bash` and with `background_process`. Only
// the first has it.

import path from "node:path"
import { reportPatch } from "../../../process/self-check.ts"
import { shared } from "../../../process/shared-state.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { type AdapterContext, AFTER, BEFORE, type Hook, type HookTable } from "../context.ts"

interface Start {
  /** Asked when the process is spawned, since a later plugin may change `workdir`. */
  cwd(): string
  /** What the `shell.env` hooks of all plugins have made. */
  output: { env: Fields }
  wasSpawned?: true
}

/** Runs `shell.env` when the model starts a background process, and lays the result over that process's environment. */
export function backgroundEnvHooks(hook: Hook, { plugin, input: { directory }, names }: AdapterContext): HookTable {
  const { tool = "", variable = "" } = plugin.host.quirks.backgroundSkipsShellEnv ?? {}
  const isStart = (called: unknown, args: Fields): boolean =>
    called === tool && args.action === "start" && names.isBuiltin(tool)
  const getStarts = (): Map<Fields, Start> => shared("classic.background-starts.1", () => interceptSpawn(variable))
  return {
    async [BEFORE]({ tool: called, sessionID, callID }, output) {
      const args = fields(output.args)
      if (!isStart(called, args)) return
      const cwd = (): string => path.resolve(directory, String(args.workdir ?? ""))
      const start = getStarts().get(args) ?? { cwd, output: { env: {} } }
      getStarts().set(args, start)
      await hook({ cwd: cwd(), sessionID, callID }, start.output)
    },
    async [AFTER]({ tool: called, args }, result) {
      const { processID, status } = fields(result?.metadata)
      if (!processID || status === "failed" || !isStart(called, fields(args))) return
      const start = getStarts().get(fields(args))
      if (start && !start.wasSpawned) reportPatch(plugin.report, "Bun.spawn", "shell.env misses background processes")
    },
  }
}

/** Runs once in a process. The starts are kept, because `restart` spawns a process again. */
function interceptSpawn(variable: string): Map<Fields, Start> {
  const starts = new Recent<Fields, Start>(256)
  interceptCalls("Bun.spawn", (args, spawn) => {
    const options = fields(args[0])
    const own = fields(options.env)
    const isBackground = variable in own && own[variable] !== process.env[variable]
    const matching = isBackground ? [...starts.values()].filter(({ cwd }) => cwd() === options.cwd) : []
    const start = matching.at(-1)
    if (!start) return spawn(args)
    for (const each of matching) each.wasSpawned = true
    const env = Object.entries({ ...own, ...start.output.env }).filter(([, value]) => typeof value === "string")
    return spawn([{ ...options, env: Object.fromEntries(env) }])
  })
  return starts
}

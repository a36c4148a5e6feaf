// Host: Kilo 7.7.7 (quirk `backgroundSkipsShellEnv`)
// Behaviour: A background process starts without `shell.env`, so it gets the secrets that a plugin takes out of every
// command's environment. The command cannot carry the change: the user's permission rules match it.
// To see it without OCP: set a variable in `shell.env`, and run `env` with `bash` and with `background_process`. Only
// the first has it.

import path from "node:path"
import { shared } from "../../../process/shared-state.ts"
import { interceptCalls } from "../../../process/wrap.ts"
import { type Fields, fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import { type AdapterContext, BEFORE, type Hook, type HookTable } from "../context.ts"

interface Start {
  /** Asked when the process is spawned, since a later plugin may change `workdir`. */
  cwd(): string
  /** What the `shell.env` hooks of all plugins have made. */
  output: { env: Fields }
}

/** Runs `shell.env` when the model starts a background process, and lays the result over that process's environment. */
export function backgroundEnvHooks(hook: Hook, { plugin, input: { directory }, names }: AdapterContext): HookTable {
  const { tool, variable } = plugin.host.quirks.backgroundSkipsShellEnv ?? {}
  return {
    async [BEFORE]({ tool: called, sessionID, callID }, output) {
      const args = fields(output.args)
      if (!tool || !variable || called !== tool || args.action !== "start" || !names.isBuiltin(tool)) return
      const starts = shared("classic.background-starts.1", () => interceptSpawn(variable))
      const cwd = (): string => path.resolve(directory, String(args.workdir ?? ""))
      const start = starts.get(args) ?? { cwd, output: { env: {} } }
      starts.set(args, start)
      await hook({ cwd: cwd(), sessionID, callID }, start.output)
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
    const start = isBackground && [...starts.values()].findLast(({ cwd }) => cwd() === options.cwd)
    if (!start) return spawn(args)
    const env = Object.entries({ ...own, ...start.output.env }).filter(([, value]) => typeof value === "string")
    return spawn([{ ...options, env: Object.fromEntries(env) }])
  })
  return starts
}

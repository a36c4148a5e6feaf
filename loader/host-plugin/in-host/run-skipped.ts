import path from "node:path"
import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin"
import { getMessage } from "../../../profiles/error.ts"
import { locateFolders } from "../../../profiles/folders.ts"
import { hasDeferredVariables } from "../../../runtime/config/deferred-variables.ts"
import type { Entry } from "../../../runtime/load/adapt-plugin.ts"
import { swapExports } from "../../../runtime/process/swap-exports.ts"
import { adaptFilePlugin, isImported, leaveToHost } from "./file-plugins/import.ts"
import { adaptToolFile } from "./file-plugins/tools.ts"
import { runsAsWritten, type Unadapted } from "./find-unadapted.ts"
import { placeHooks } from "./late-hooks.ts"
import { wasTakenOverEarly } from "./listed-early.ts"
import { describePlugin, hostPlugin, isOnBun } from "./self.ts"

/** Gives a plugin's hooks, unless the host has run it itself. */
type Fallback = () => Promise<Hooks | undefined>

/**
 * Adapts, in memory, the plugins that a classic host has imported as they are. Returns the function to call once the
 * host has run its plugins: it runs those that the host skipped or could not load, and gives the hooks that are left to
 * the host plugin.
 */
export async function adaptInMemory(
  found: Unadapted[],
  toolFiles: string[],
  input: PluginInput,
): Promise<() => Promise<Hooks>> {
  const fallbacks: Fallback[] = []
  // The hooks of what the host skips get the standby's place, which on MiMo is anywhere among the global plugin files.
  const globalFolder = path.join(locateFolders(hostPlugin.host, process.env).config, path.sep)
  const hasSkipped = found.some(({ kind }) => kind === "skipped")
  async function tryToPrepare(unadapted: Unadapted): Promise<Fallback | undefined> {
    const { name, kind, target } = unadapted
    if (wasTakenOverEarly(name, input)) return undefined
    const isMoved = hasSkipped && kind === "scanned" && target.startsWith(globalFolder)
    return prepare(unadapted, input, isMoved).catch((error) => {
      const message = `${name} is not adapted, so its guards may not hold: ${getMessage(error)}`
      return void hostPlugin.report.problem(`not-adapted:${name}`, message)
    })
  }
  for (const unadapted of found) {
    // A file that was taken over early may yet be called after the standby, so its fate is known only at the end.
    const prepared = unadapted.isEarly ? undefined : await tryToPrepare(unadapted)
    fallbacks.push(async () => (unadapted.isEarly ? await tryToPrepare(unadapted) : prepared)?.())
  }
  for (const file of toolFiles) {
    fallbacks.push(async () => (await adaptToolFile(describePlugin(file))).entry.server(input))
  }

  return async () => {
    const list: Hooks[] = []
    for (const fallback of fallbacks.splice(0)) list.push((await fallback()) ?? {})
    return placeHooks(list, input)
  }
}

/** The hooks of a plugin that `isMoved` are kept from the host, and served in order with those of the skipped plugins. */
async function prepare(unadapted: Unadapted, input: PluginInput, isMoved: boolean): Promise<Fallback> {
  const filePlugin = describePlugin(unadapted.target, unadapted.name)
  const imported = unadapted.kind !== "skipped" && (await isImported(filePlugin))
  // Even a plugin that runs as written is taken over: for a package's load record, for options that OCP has to fill in,
  // and for the calls that a fork keeps from its own plugins' guards.
  const wantsEntry = unadapted.isPackage || hasDeferredVariables(unadapted.options) || !hostPlugin.host.reference
  if (imported && runsAsWritten(filePlugin.origin) && !(wantsEntry && isOnBun))
    return async () => leaveToHost(filePlugin)

  const { entry, module } = await adaptFilePlugin(filePlugin)
  // The host runs what it has imported, as it is, if that is listed first or its exports cannot be swapped.
  if (imported && module?.servers.length && (unadapted.isEarly || !isOnBun)) return guardOnly(unadapted, entry, input)
  const run: Fallback = () => entry.server(input, unadapted.options)
  if (!imported || !module || !isOnBun) return run

  let moved: Hooks | undefined
  const keep: Plugin = async (...args) => {
    moved = await entry.server(...args)
    return {}
  }
  const server = isMoved ? keep : entry.server
  const wasCalled = await swapExports(filePlugin.file, (given) => given === input, server, hostPlugin.report)
  return async () => (wasCalled() ? moved : run())
}

/** For a plugin that is running as it is. Where its guards would read the wrong names, a second copy does the guarding. */
function guardOnly({ name, options }: Unadapted, entry: Entry, input: PluginInput): Fallback {
  const { host, report } = hostPlugin
  if (host.reference) return async () => undefined
  const message = `${name} was started before OCP's own plugin, and is not adapted in full. Run: ocp setup`
  report.problem(`listed-early:${name}`, message)
  return async () => {
    const { "tool.execute.before": guard } = await entry.server(input, options)
    if (!guard) return undefined
    // Kilo has OpenCode's names, so the first copy misses only the tools that OpenCode lacks.
    const isMissed = (tool: string): boolean => !!(host.tools ?? host.toolArguments ?? host.extraTools?.[tool])
    return { "tool.execute.before": async (call, output) => (isMissed(call.tool) ? guard(call, output) : undefined) }
  }
}

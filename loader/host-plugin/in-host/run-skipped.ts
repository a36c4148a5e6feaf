import path from "node:path"
import type { Hooks, Plugin, PluginInput } from "@opencode-ai/plugin"
import { getMessage } from "../../../profiles/error.ts"
import { locateFolders } from "../../../profiles/folders.ts"
import { hasDeferredVariables } from "../../../runtime/config/deferred-variables.ts"
import type { Entry } from "../../../runtime/load/adapt-plugin.ts"
import { adaptLoose, isImported, leaveToHost } from "./file-plugins/import.ts"
import { intercept } from "./file-plugins/intercept.ts"
import { adaptToolFile } from "./file-plugins/tools.ts"
import { isAtHome, type Stray } from "./find-unadapted.ts"
import { placeHooks } from "./late-hooks.ts"
import { wasTakenOverEarly } from "./listed-early.ts"
import { isOnBun, resident, worker } from "./self.ts"

/** Gives a plugin's hooks, unless the host has run it itself. */
type Fallback = () => Promise<Hooks | undefined>

/**
 * Adapts, in memory, the plugins that a classic host has imported as they are. Returns the function to call once the
 * host has run its plugins: it runs those that the host skipped or could not load, and gives the hooks that are left to the resident.
 */
export async function takeOn(strays: Stray[], toolFiles: string[], input: PluginInput): Promise<() => Promise<Hooks>> {
  const fallbacks: Fallback[] = []
  // The hooks of what the host skips get the standby's place, which on MiMo is anywhere among the global plugin files.
  const globalFolder = path.join(locateFolders(resident.host, process.env).config, path.sep)
  const hasSkipped = strays.some(({ kind }) => kind === "skipped")
  for (const stray of strays.filter(({ name }) => !wasTakenOverEarly(name, input))) {
    try {
      const isMoved = hasSkipped && stray.kind === "dropped" && stray.target.startsWith(globalFolder)
      fallbacks.push(await prepare(stray, input, isMoved))
    } catch (error) {
      resident.guest.report.problem(
        `not-adapted:${stray.name}`,
        `${stray.name} is not adapted, so its guards may not hold: ${getMessage(error)}`,
      )
    }
  }
  for (const file of toolFiles) {
    fallbacks.push(async () =>
      (await adaptToolFile(worker().describe(file, file, resident.settings))).entry.server(input),
    )
  }

  return async () => {
    const list: Hooks[] = []
    for (const fallback of fallbacks.splice(0)) list.push((await fallback()) ?? {})
    return placeHooks(list, input)
  }
}

/** The hooks of a plugin that `isMoved` are kept from the host, and served in order with those of the skipped plugins. */
async function prepare(stray: Stray, input: PluginInput, isMoved: boolean): Promise<Fallback> {
  const loose = worker().describe(stray.target, stray.name, resident.settings)
  const imported = stray.kind !== "skipped" && (await isImported(loose))
  // Even at home a plugin is taken over for a package's load record, for options that OCP has to fill in, and for the
  // calls that a fork keeps from its own plugins' guards.
  const wantsEntry = stray.isPackage || hasDeferredVariables(stray.options) || !resident.host.reference
  if (imported && isAtHome(loose.origin) && !(wantsEntry && isOnBun)) return async () => leaveToHost(loose)

  const { entry, module } = await adaptLoose(loose)
  // The host runs what it has imported, as it is, if that is listed first or its exports cannot be swapped.
  if (imported && module?.servers.length && (stray.isEarly || !isOnBun)) return guardOnly(stray, entry, input)
  let moved: Hooks | undefined
  const keep: Plugin = async (...args) => {
    moved = await entry.server(...args)
    return {}
  }
  const server = isMoved ? keep : entry.server
  const wasCalled =
    imported && module && isOnBun ? await intercept(loose.file, (given) => given === input, server) : undefined
  return async () => (wasCalled?.() ? moved : entry.server(input, stray.options))
}

/** For a plugin that is running as it is. Where its guards would read the wrong names, a second copy does the guarding. */
function guardOnly({ name, options }: Stray, entry: Entry, input: PluginInput): Fallback {
  const { host, guest } = resident
  if (!host.reference)
    guest.report.problem(
      `listed-early:${name}`,
      `${name} is listed before the resident, and is not adapted in full. Run: ocp setup`,
    )
  return async () => {
    const guard = !host.reference && (await entry.server(input, options))["tool.execute.before"]
    if (!guard) return undefined
    // Kilo has OpenCode's names, so the first copy misses only the tools that OpenCode lacks.
    const isMissed = (tool: string): boolean => !!(host.toolArguments ?? host.extraTools?.[tool])
    return { "tool.execute.before": async (call, output) => (isMissed(call.tool) ? guard(call, output) : undefined) }
  }
}

import type { Context } from "../../../runtime/opencode2/context.ts"
import { offerKeepAlive } from "../../../runtime/opencode2/workarounds/keep-alive.ts"
import { showNotices } from "../../../runtime/opencode2/workarounds/notices.ts"
import { createSlots } from "../../../runtime/opencode2/workarounds/slots.ts"
import { checkProjectPatches } from "../../../runtime/process/per-project/index.ts"
import { PROJECT_OPTION } from "../../../runtime/process/project-cwd.ts"
import { adaptFilePlugin, leaveToHost } from "./file-plugins/import.ts"
import { adaptToolFile } from "./file-plugins/tools.ts"
import { findUnadapted, reportMissing, type Unadapted } from "./find-unadapted.ts"
import { createRunner, type Runnable } from "./runner.ts"
import { guarded, hostPlugin, readLayers } from "./self.ts"
import { adaptListed, seen } from "./watch.ts"

/**
 * The host plugin's `setup`, run for each project. It runs the classic files and folders that OpenCode 2.x drops. The
 * service outlives every command and does not watch these for us, so they are looked at again before each prompt.
 */
export async function start(context: Context): Promise<() => Promise<void>> {
  const { plugin } = hostPlugin
  const { directory } = context.location
  plugin.report.loaded([])
  showNotices(context, plugin)
  seen.projects.set(directory, {})
  const layers = readLayers(directory)
  for (const folder of adaptListed(layers)) seen.adaptedLate.add(folder)
  if (layers.some(({ value }) => JSON.stringify([value.provider, value.providers]).includes("file://"))) {
    await (await import("../../../runtime/adapters/provider/redirect.ts")).adoptFileProviders(context, plugin)
  }
  // A provider package that starts a program would run it in the service's folder. Its entry reads the project here.
  await context.aisdk.hook("sdk", ({ options }) => void Object.assign(options, { [PROJECT_OPTION]: directory }))

  const reported = new Set<string>()
  function listRunnable(isInstalling: boolean): Runnable[] {
    const { found, missing, toolFiles } = findUnadapted(directory, readLayers(directory), { isInstalling })
    for (const each of missing.filter(({ name }) => !reported.has(name))) {
      reported.add(each.name)
      showNotices(context, reportMissing(each))
    }
    // A package that was adapted in time and has not come in yet is still being installed, or is switched off.
    const plugins = found.filter(({ isPackage, target }) => !isPackage || seen.adaptedLate.has(target))
    return [...plugins.map(toPlugin), ...toolFiles.map((file) => ({ name: file, target: file, adapt: adaptToolFile }))]
  }

  const refresh = (isInstalling = false): unknown => guarded(() => sync(() => listRunnable(isInstalling)))
  const slots = await createSlots(context, plugin.report, refresh)
  const sync = createRunner(slots, directory)
  const endKeepAlive = offerKeepAlive(directory, slots)
  await refresh(true)
  const check = await context.session.hook("prompt", () => {
    void check.dispose()
    guarded(() => checkProjectPatches(directory, plugin.report))
  })
  return async () => {
    await sync(() => [])
    await guarded(endKeepAlive)
  }
}

function toPlugin(unadapted: Unadapted): Runnable {
  return {
    ...unadapted,
    async adapt(filePlugin) {
      // The host takes a 2.x plugin from anywhere but a config entry that names a single file.
      const hostTakes = unadapted.kind === "scanned" || !filePlugin.isFile
      if (hostTakes && filePlugin.origin.dialect === "2.x") return leaveToHost(filePlugin, unadapted.options)
      const adapted = await adaptFilePlugin(filePlugin)
      const isNative = adapted.module?.definition && filePlugin.origin.dialect !== "promise-v2"
      return hostTakes && isNative ? leaveToHost(filePlugin, unadapted.options) : adapted
    },
  }
}

import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { adoptConfiguredProviders } from "../../../runtime/load/adopt-providers.ts"
import { showToasts } from "../../../runtime/report/reporter.ts"
import { findUnadapted, reportMissing } from "./find-unadapted.ts"
import { readMendedLayers } from "./relist.ts"
import { guarded, hostPlugin } from "./self.ts"
import { adaptListed, seen } from "./watch.ts"

/** The host plugin's plugin function, run for each project. With every plugin adapted already, it only reads a few files. */
export async function start(input: PluginInput, missed?: string[]): Promise<Hooks> {
  const { plugin } = hostPlugin
  plugin.report.loaded([])
  const layers = readMendedLayers(input.directory)
  const { found, missing, toolFiles } = findUnadapted(input.directory, layers, { missed })
  for (const each of missing) showToasts(reportMissing(each).report, input)
  const runSkipped =
    found.length || toolFiles.length
      ? await (await import("./run-skipped.ts")).adaptInMemory(found, toolFiles, input)
      : undefined
  adaptListed(layers)

  const hooks: Hooks = {
    // The host runs this after every plugin function, and looks up the other hooks only when it needs them.
    async config(config) {
      seen.projects.set(input.directory, config)
      await guarded(() => adoptConfiguredProviders(config, plugin))
      const { config: configure, ...others } = (await guarded(async () => runSkipped?.())) ?? {}
      Object.assign(hooks, others)
      await configure?.(config)
    },
  }
  return hooks
}

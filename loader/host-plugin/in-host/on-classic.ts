import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { adoptConfiguredProviders } from "../../../runtime/load/supervise.ts"
import { showToasts } from "../../../runtime/report/reporter.ts"
import { wantedBy, wantedTrees } from "../../cache/trees.ts"
import { skippedFiles } from "../../config/plugin-files.ts"
import { findStrays, reportMissing } from "./find-unadapted.ts"
import { readMendedLayers } from "./relist.ts"
import { guarded, resident } from "./self.ts"
import { adaptTrees, seen } from "./watch.ts"

/** The resident's plugin function, run for each project. With every plugin adapted already, it only reads a few files. */
export async function start(input: PluginInput, missed?: string[]): Promise<Hooks> {
  const { guest, host } = resident
  guest.report.loaded([])
  const layers = readMendedLayers(input.directory)
  const { strays, missing } = findStrays(input.directory, layers, { missed })
  for (const each of missing) showToasts(reportMissing(each).report, input)
  const toolFiles = skippedFiles(host, { cwd: input.directory, env: process.env }, "tool")
  const carrier =
    strays.length || toolFiles.length
      ? await (await import("./run-skipped.ts")).takeOn(strays, toolFiles, input)
      : undefined
  adaptTrees(wantedTrees(host, wantedBy(host, layers), process.env))

  const hooks: Hooks = {
    // The host runs this after every plugin function, and looks up the other hooks only when it needs them.
    async config(config) {
      seen.projects.set(input.directory, config)
      await guarded(() => adoptConfiguredProviders(config, guest))
      const { config: configure, ...carried } = (await guarded(async () => carrier?.())) ?? {}
      Object.assign(hooks, carried)
      await configure?.(config)
    },
  }
  return hooks
}

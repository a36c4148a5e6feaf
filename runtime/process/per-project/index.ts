// All that OCP changes in the process of OpenCode 2.x, so that each project has a working folder and an environment
// of its own. The process never changes folder: a patch makes a plugin's relative path absolute, and passes other
// callers' on as it is.

import { realpathSync } from "node:fs"
import { resolve } from "node:path"
import { getProject, workIn } from "../project-cwd.ts"
import { type PatchReporter, reportPatch } from "../self-check.ts"
import { isShared, shared } from "../shared-state.ts"
import { patchCommands } from "./commands.ts"
import { patchEnvironment } from "./environment.ts"
import { patchFiles } from "./files.ts"
import { patchListeners } from "./listeners.ts"
import { patchWorkers } from "./workers.ts"
import { patchWorkingFolder } from "./working-folder.ts"

export function patchProcess(): void {
  if (!process.versions.bun) return
  shared("v2.process-patches.1", () => {
    patchWorkingFolder()
    const env = patchEnvironment()
    patchFiles()
    patchCommands(env)
    patchListeners()
    patchWorkers()
    return true as const
  })
}

/** To be called once the project's classic plugins have been loaded. A patch may miss when a host moves to a newer Bun. */
export function checkProjectPatches(directory: string, report: PatchReporter): void {
  if (!isShared("v2.process-patches.1")) return
  const probes = {
    "process.cwd": () => process.cwd(),
    "node:path": () => resolve("."),
    "node:fs": () => realpathSync("."),
  }
  const folder = realpathSync(getProject(directory).cwd)
  const astray = Object.entries(probes).filter(([, probe]) => realpathSync(workIn(directory)(probe)) !== folder)
  const names = astray.map(([name]) => name).join(", ")
  if (names) reportPatch(report, "per-project", `plugins' relative paths may miss the project (${names})`)
}

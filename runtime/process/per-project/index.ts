// All that OCP changes in the process of OpenCode 2.x, so that each project has a working folder and an environment
// of its own. The process never changes folder: a patch makes a plugin's relative path absolute, and passes other
// callers' on as it is.

import { shared } from "../shared-state.ts"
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
    return true
  })
}

import { patchProcess } from "../process/per-project/index.ts"
import { dedicateThread } from "../process/project-cwd.ts"

/** Runs first in a worker that a plugin starts on OpenCode 2.x. A thread has its own built-ins, but no folder of its own. */
export function enterWorker(directory: string): void {
  dedicateThread(directory)
  patchProcess()
}

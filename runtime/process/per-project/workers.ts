import threads from "node:worker_threads"
import { fields } from "../../util/plain.ts"
import { currentProject } from "../project-cwd.ts"
import { inProject, type Rewrite, rewriteArguments, updateImports } from "./rewrite.ts"

/** A worker would find its script, and then all else, from the one folder of the OpenCode 2.x service. */
export function patchWorkers(): void {
  const entry = new URL("worker.mjs", import.meta.url).href
  const rewrite: Rewrite = ([script, given]) => {
    const cwd = currentProject()?.cwd
    if (!cwd) return [script, given]
    const options = fields(given)
    const source = `import { enterWorker } from ${JSON.stringify(entry)}; enterWorker(${JSON.stringify(cwd)})`
    const own = `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`
    const preload = [own, options.preload ?? []].flat()
    const isPath = !options.eval && !/^(blob|data):/.test(String(script))
    return [isPath ? inProject(script) : script, { ...options, preload }]
  }
  rewriteArguments(globalThis, "Worker", rewrite)
  rewriteArguments(threads, "Worker", rewrite)
  updateImports("node:worker_threads", threads)
}

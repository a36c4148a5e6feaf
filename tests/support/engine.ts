import { execFileSync } from "node:child_process"
import { fileURLToPath } from "node:url"

export const engine = process.versions.bun ? "Bun" : "Node"

/** Hosts run plugins on Bun, so a benchmark that Node has run then runs itself there. */
export async function againOnBun(script: string) {
  if (process.versions.bun) return
  const { pinnedProgram } = await import("../../conformance/programs.ts")
  execFileSync(await pinnedProgram("bun"), [fileURLToPath(script)], { stdio: "inherit" })
}

/** The bytes that are in use after a full collection. */
export async function liveHeap() {
  if (globalThis.Bun) globalThis.Bun.gc(true)
  else {
    const [{ setFlagsFromString }, { runInNewContext }] = [await import("node:v8"), await import("node:vm")]
    setFlagsFromString("--expose-gc")
    runInNewContext("gc")()
  }
  return process.memoryUsage().heapUsed
}

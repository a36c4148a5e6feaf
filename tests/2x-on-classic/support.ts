import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { onTestFinished, vi } from "vitest"
import { opencode } from "../../profiles/index.ts"
import { serveV2 } from "../../runtime/adapters/2x-on-classic/index.ts"

export const fixture = (name: string) => readFileSync(path.join(import.meta.dirname, "fixtures", name), "utf8")

/** Publishes one source file as a 2.x plugin. The registry has no `@opencode/plugin`, so only the facade can serve it. */
export function publishPlugin(box, name: string, source: string) {
  box.registry.publish({ name, dependencies: { "@opencode/plugin": "^2.3.0" }, files: { "index.js": source } })
}

/** Runs a 2.x plugin through the adapter in this process, in a scratch home, and returns its classic hooks. */
export async function serve(plugin, { client = {}, options = {}, host = opencode, root = import.meta.dirname } = {}) {
  const home = mkdtempSync(path.join(tmpdir(), "ocp-v2-"))
  for (const kind of ["DATA", "CACHE"]) vi.stubEnv(`XDG_${kind}_HOME`, path.join(home, kind))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(home, { recursive: true })
  })
  const problems = new Map<string, string>()
  const report = { problem: (code, message) => void problems.set(code, message), note() {} }
  const given = []
  const setup = (ctx) => {
    given.push(ctx)
    return plugin(ctx)
  }
  const definition = typeof plugin === "function" ? { id: "test", setup } : plugin
  const input = { client, directory: home, worktree: home, project: { id: "p", worktree: home } }
  const hooks = await serveV2(definition, { name: "test", host, root, report })(input, options)
  return { hooks, ctx: given[0], problems, home }
}

export function user(id: string, text: string) {
  const info = { id, sessionID: "s", role: "user", agent: "build", model: { providerID: "p", modelID: "m" }, time: {} }
  return { info, parts: [{ id: `${id}t`, type: "text", text }] }
}

export function assistant(id: string, ...parts: object[]) {
  const info = { id, sessionID: "s", role: "assistant", agent: "build", providerID: "p", modelID: "m", time: {} }
  return { info, parts: [{ type: "step-start" }, ...parts, { type: "step-finish" }] }
}

export function call(tool: string, input: object, output: string | Error, callID = "call_0") {
  const outcome = output instanceof Error ? { status: "error", error: output.message } : { status: "completed", output }
  return { id: `prt_${callID}`, type: "tool", tool, callID, state: { ...outcome, input, time: {}, metadata: {} } }
}

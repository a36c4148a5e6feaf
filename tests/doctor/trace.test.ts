import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { kilo } from "../../profiles/index.ts"

async function start(debug) {
  const home = mkdtempSync(path.join(tmpdir(), "ocp-trace-"))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(home, { recursive: true })
  })
  for (const [name, value] of Object.entries({ HOME: home, XDG_STATE_HOME: home, OCP_DEBUG: debug }))
    vi.stubEnv(name, value)
  vi.resetModules()
  const tracer = {
    ...(await import("../../runtime/report/trace.ts")),
    ...(await import("../../runtime/load/trace-hooks.ts")),
  }
  tracer.traceDetection(kilo, {})
  return { ...tracer, home, file: tracer.traceFile(kilo) }
}

test("without OCP_DEBUG=1 nothing is wrapped or written", async () => {
  const { traceHooks, traceContext, traceSwallowed, home } = await start("0")
  const [hooks, context] = [{ event() {} }, { tool: { hook() {} } }]
  expect(traceHooks(hooks, { name: "a" })).toBe(hooks)
  expect(traceContext(context, { name: "a" })).toBe(context)
  traceSwallowed("a test", new Error("no"))
  expect(readdirSync(home)).toEqual([])
})

test("a traced guard still refuses, late tools arrive, and auth is left alone", async () => {
  const { traceHooks, traceSwallowed, file } = await start("1")
  const hooks = {
    auth: { loader() {} },
    async config() {
      this.tool = { late: {} }
    },
    "tool.execute.before": () => Promise.reject(new Error("refused")),
  }
  const traced = traceHooks(hooks, { name: "a" })
  const loop = { apiKey: "s3cret", env: { A: "s3cret" }, big: 1n }
  await traced.config(Object.assign(loop, { loop }))
  await expect(traced["tool.execute.before"]({}, {})).rejects.toThrow("refused")
  traceSwallowed("a test", new Error("token=s3cret"))
  expect(traced.auth).toBe(hooks.auth)
  expect(traced.tool).toEqual({ late: {} })
  expect(readFileSync(file, "utf8")).toMatch(/"loop":"…".*hook-threw.*refused.*swallowed.*trace\.test\.ts:\d+/s)
  expect(readFileSync(file, "utf8")).not.toContain("s3cret")
})

test("the trace stays bounded however much is written", async () => {
  const { trace, file } = await start("1")
  const messages = Array(500).fill("many words ".repeat(1_000))
  for (let count = 0; count < 200; count++) trace("big", { messages })
  const sizes = readdirSync(path.dirname(file)).map((name) => statSync(path.join(path.dirname(file), name)).size)
  expect(sizes).toHaveLength(2)
  expect(Math.max(...sizes)).toBeLessThan(4_100_000)
})

import { existsSync, statSync } from "node:fs"
import { expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { recordFile } from "../../runtime/report/load-record.ts"
import { traceFile } from "../../runtime/report/trace.ts"
import { clinic, PLUGIN } from "./support.ts"

const SOURCES = {
  throws: 'export const Plugin = async () => {\n\n  throw new Error("no account\\n    at /s3cret:1:1")\n}',
  torn: `${PLUGIN}\nexport const = "s3cret"`,
  unlinked: `import "not-installed-anywhere"\n${PLUGIN}`,
  empty: "export const answer = 42",
  watched: `export const Plugin = async () => ({
    async "experimental.chat.system.transform"(_, output) { output.system.splice(0, 99, "Be brief.") },
    async "chat.headers"(_, output) { output.headers["x-mine"] = "s3cret" },
    async "chat.params"() {},
    async config(config) { config.provider = { ...config.provider, mine: { options: { odd: "s3cret" } } } },
  })`,
}
const NATIVE = `export default { id: "native", async setup(ctx) {
  await ctx.session.hook("model.request", (event) => { event.headers["x-native"] = "s3cret" })
} }`

test.for([mimo, opencode2])(
  "on $name, a failure has a file and line, and OCP_DEBUG=1 writes a trace",
  async (profile) => {
    const { box, doctor, shell } = await clinic()
    const host = await box.host(profile)
    for (const [name, source] of Object.entries(SOURCES)) box.registry.publish({ name, files: { "index.js": source } })
    box.registry.publish({ name: "native", dependencies: { "@opencode/plugin": "*" }, files: { "index.js": NATIVE } })
    box.write({ ".opencode/plugins/local.ts": "type A = 1\n\nthrow new Error('no')" })
    await host.install(...Object.keys(SOURCES), "native")
    await host.run("hello", { env: { OCP_DEBUG: "1" } })

    const { findings } = await doctor()
    const failure = (name) => findings.find(({ code, plugin }) => code === "load-failed" && plugin.endsWith(name))
    expect(failure("throws").message).toMatch(/no account\. It failed at .*throws\/index\.js:3:\d+\.$/)
    expect(failure("torn").message).toMatch(/It failed at .*torn\/index\.js:2:14\.$/)
    expect(failure("unlinked").message).toMatch(/It failed at .*unlinked\/index\.js/)
    expect(failure("local.ts").message).toMatch(/It failed at .*local\.ts:3:\d+\.$/)
    expect(failure("empty").message).not.toContain("It failed at")
    expect(failure("empty").stack[0]).toMatch(/^ocp:runtime\/load\/adapt-plugin\.ts:\d+/)
    for (const name of ["throws", "torn"]) expect(box.read(recordFile(profile, name, box.env))).not.toContain("s3cret")

    const file = traceFile(profile, box.env)
    const lines = box
      .read(file)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
    const find = (event, hook?) => lines.find((line) => line.event === event && line.hook === hook)
    expect(statSync(file).mode & 0o777).toBe(0o600)
    expect(find("detected")).toMatchObject({ host: profile.id, source: "binary" })
    expect(find("hook-called", "experimental.chat.system.transform").args[1].system).not.toEqual(["Be brief."])
    expect(find("hook-returned", "experimental.chat.system.transform").args[1].system).toEqual(["Be brief."])
    expect(find("hook-returned", "chat.headers").args[1]).toEqual({ headers: "***" })
    const calls = lines.filter(({ event }) => event.startsWith("hook-"))
    expect(calls.map(({ plugin }) => plugin)).toContain("native")
    expect(JSON.stringify(calls)).not.toContain("s3cret")

    await shell(`ocp undo --host ${profile.id}`)
    expect(existsSync(file)).toBe(false)
  },
)

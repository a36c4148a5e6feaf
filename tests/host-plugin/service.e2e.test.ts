import { existsSync, rmSync, utimesSync } from "node:fs"
import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { API, allRefused, guard, guardSource, readSecrets } from "../cli/support.ts"
import { otherBuild, plain, setUp } from "./support.ts"

test("under the service, plugin files that are added, changed or deleted count from the next prompt", async () => {
  const { box, host, list } = await setUp(opencode2, {
    service: true,
    config: { agent: { build: { prompt: "THE USER'S" } } },
  })
  const verdicts = async (...names) => (await readSecrets(host, names)).verdicts
  const log = JSON.stringify(box.path("log"))
  const logging = (mark) => `import { appendFileSync } from "node:fs"
    export default async () => (appendFileSync(${log}, "${mark} starts; "), {
      dispose: async () => appendFileSync(${log}, "${mark} ends; "),
      config: async (config) => { config.agent = { build: { prompt: "THE PLUGIN'S" } } },
      "chat.message": async (_input, { parts }) => { parts[0].text += " +${mark}" },
    })`
  box.write({ ".opencode/plugins/b.js": logging("b") })
  expect(await verdicts("one")).toEqual({ one: "leaked" })

  box.write({
    ".opencode/plugins/a.js": logging("a"),
    ".opencode/plugins/guard.ts": `import "${API}"\nexport { Guard } from "../lib/rules.js"`,
    ".opencode/lib/rules.js": plain("one"),
    ".opencode/plugins/early.js": 'export * from "./parts/later.js"',
    ".opencode/tools/ticket.js": 'export default { description: "first", args: {}, execute: async () => "" }',
    "listed.ts": guardSource("listed"),
  })
  list(box.path("listed.ts"), "unpublished")
  const added = await readSecrets(host, ["one", "listed"])
  expect(added.verdicts).toEqual(allRefused(["one", "listed"]))
  expect(added.output).toContain("it is not installed. Run: ocp install unpublished")
  expect(added.text).toContain("+a +b")
  expect(added.system).toContain("THE PLUGIN'S")
  expect(added.tools.ticket.description).toBe("first")

  box.write({
    ".opencode/lib/rules.js": plain("two"),
    ".opencode/plugins/parts/later.js": plain("mended"),
    ".opencode/tools/ticket.js": 'export default { description: "second", args: {}, execute: async () => "" }',
  })
  rmSync(box.path(".opencode/plugins/a.js"))
  const changed = await readSecrets(host, ["one", "two", "mended"])
  expect(changed.verdicts).toEqual({ one: "leaked", two: "refused", mended: "refused" })
  expect(changed.tools.ticket.description).toBe("second")
  expect(changed.text).not.toContain("+a")
  expect(box.read("log")).toMatch(/a starts; (.*; )?a ends; $/)
})

test("an upgrade of OCP switches nothing off in a running service, and old builds go after a reboot", async () => {
  const { box, host } = await setUp(opencode2, { service: true })
  box.registry.publish(guard("packaged"))
  await host.install("packaged")
  await host.run("hi")
  const hostPlugin = () => JSON.parse(box.read(`${host.folders.config}/.ocp/package.json`)).ocp.build
  const first = `${host.folders.config}/.ocp/${hostPlugin()}`

  const upgrade = async (build) =>
    expect(await box.exec([...otherBuild(box, build), "setup", "--host", opencode2.id])).toMatchObject({ code: 0 })
  await upgrade("a".repeat(12))
  await upgrade("b".repeat(12))
  box.write({
    "other/.git/HEAD": "",
    "other/.opencode/plugins/g.ts": guardSource("file"),
    ".opencode/plugins/g.ts": guardSource("file"),
  })
  for (const cwd of [".", "other"]) {
    expect((await readSecrets(host, ["packaged", "file"], { cwd })).verdicts).toEqual(allRefused(["packaged", "file"]))
  }
  const manifest = box.read(`${host.folders.cache}/npm/packaged@latest/1/node_modules/packaged/package.json`)
  expect(JSON.parse(manifest).ocp.build).toBe(hostPlugin())

  expect(existsSync(first)).toBe(true)
  utimesSync(first, 0, 0)
  await upgrade("c".repeat(12))
  expect(existsSync(first)).toBe(false)
})

test("a wrapper app's config folder hides no guard: by itself under the home folder, and after one command elsewhere", async () => {
  const { box, host } = await setUp(opencode2)
  const env = { OPENCODE_CONFIG_DIR: box.path("~/wrapper") }
  box.write({
    "~/wrapper/opencode.json": box.model.config(),
    "~/wrapper/plugins/own.js": plain("wrappers"),
    "~/code/.opencode/plugins/guard.js": plain("project"),
    ".opencode/plugins/guard.js": plain("project"),
  })
  const names = ["wrappers", "project"]
  const check = async (cwd) => {
    const run = await readSecrets(host, names, { cwd, env })
    expect([run.verdicts, run.output.match(/ocp\.warning.*/)]).toEqual([allRefused(names), null])
  }
  await check("~/code")
  expect(await box.ocp(["setup", "--host", opencode2.id], { env })).toMatchObject({ code: 0 })
  await check(".")
  await check("~/code")
  expect(host.log()).not.toContain("Duplicate")

  expect(await box.ocp(["undo", "--host", opencode2.id], { cwd: "~/code" })).toMatchObject({ code: 0 })
  expect(existsSync(box.path("~/.opencode"))).toBe(false)
})

import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { listSkippedFiles } from "../../loader/config/plugin-files.ts"
import { kilo, mimo } from "../../profiles/index.ts"
import { sandbox } from "../support/sandbox.ts"
import { guard, listIn, snapshot } from "./support.ts"

const FOLDER = "~/.config/mimocode"
const CONFIG = `${FOLDER}/mimocode.json`
const MIMO = ["--host", "mimo"]
const KILO = ["--host", "kilo"]
const OPENCODES = ["--host", "opencode", "--host", "opencode2"]
const STUB = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n'

async function withGuard(fields?) {
  const box = await sandbox()
  for (const version of ["1.0.0", "2.0.0"]) box.registry.publish(guard("guard", version, fields))
  box.write({ ".git/HEAD": "" })
  return box
}

test.for([
  ["only the stub", MIMO, { "mimocode/mimocode.jsonc": STUB }, "mimocode/mimocode.json"],
  ["an old config", MIMO, { "mimocode/config.json": "{}", "mimocode/mimocode.json": "{}" }, "mimocode/config.json"],
  ["a new Kilo", KILO, {}, "kilo/kilo.json"],
  ["Kilo's stub", KILO, { "kilo/kilo.jsonc": STUB }, "kilo/kilo.json"],
  ["OpenCode's file on Kilo", KILO, { "kilo/opencode.json": '{"model":"a/b"}' }, "kilo/config.json"],
  [
    "a list that only 1.x reads",
    OPENCODES,
    { "opencode/config.json": '{"plugin":["./a.js"]}' },
    "opencode/opencode.json",
  ],
])("with %s, the entry hides no later list, and undo is byte-identical", async ([, hosts, files, expected]) => {
  const box = await sandbox()
  for (const [file, text] of Object.entries(files)) box.write({ [`~/.config/${file}`]: text })
  const before = snapshot(box.home)
  await box.ocp(["setup", ...hosts])
  expect(listIn(box, `~/.config/${expected}`).filter((spec) => spec !== "./a.js")).toEqual(["./.ocp"])
  const after = snapshot(box.home, { times: true })
  await box.ocp(["setup", ...hosts])
  expect(snapshot(box.home, { times: true })).toEqual(after)
  await box.ocp(["undo", ...hosts])
  expect(snapshot(box.home)).toEqual(before)
})

test.for([
  [undefined, ["./.ocp", "guard"]],
  [["./mine.js"], ["./.ocp", "guard", "./mine.js"]],
])("setup moves a list that an earlier OCP made in the stub, beside %j", async ([own, expected]) => {
  const box = await withGuard()
  const ocp = { format: 1, build: "0123456789ab", providerShim: true, made: { "mimocode.jsonc": "list" } }
  box.write({
    [`${FOLDER}/.ocp/package.json`]: { ocp },
    [`${CONFIG}c`]: STUB.replace('"\n', '",\n  "plugin": ["./.ocp", "guard"]\n'),
    [CONFIG]: { plugin: own },
  })
  expect(await box.ocp(["setup", ...MIMO])).toMatchObject({ code: 0 })
  expect([box.read(`${CONFIG}c`), listIn(box, CONFIG)]).toEqual([STUB, expected])
})

test("setup moves OCP's own plugin out of a stub that came without OCP's records", async () => {
  const box = await sandbox()
  box.write({ [`${CONFIG}c`]: STUB.replace('"\n', '",\n  "plugin": ["./.ocp"]\n') })
  await box.ocp(["setup", ...MIMO])
  expect([box.read(`${CONFIG}c`), listIn(box, CONFIG)]).toEqual([STUB, ["./.ocp"]])
})

test("a plugin keeps its options when a newer list names it without them", async () => {
  const box = await withGuard()
  box.write({ [CONFIG]: { plugin: ["./.ocp", ["guard", { deny: "*" }]] }, [`${CONFIG}c`]: { plugin: ["guard"] } })
  await box.ocp(["setup", ...MIMO])
  expect(listIn(box, `${CONFIG}c`)).toEqual(["./.ocp", ["guard", { deny: "*" }]])
})

test("undo leaves no empty list to hide another, and keeps the comments in it", async () => {
  const box = await sandbox()
  box.write({ [CONFIG]: "{}" })
  await box.ocp(["setup", ...MIMO])
  box.write({ [CONFIG]: '{ "a": 1, "plugin": [\n  "./.ocp" // mine\n] }' })
  await box.ocp(["undo", ...MIMO])
  expect(box.read(CONFIG)).toBe('{ "a": 1 // mine\n }')
})

test("two hosts whose configs are one file both keep their edits", async () => {
  const box = await withGuard()
  box.write({ [CONFIG]: "{}", "~/.config/kilo/.keep": "" })
  symlinkSync(box.path(CONFIG), box.path("~/.config/kilo/kilo.json"))
  await box.ocp(["install", "guard", ...MIMO, ...KILO])
  expect(listIn(box, CONFIG)).toEqual(["./.ocp", "guard"])
  await box.ocp(["undo", ...KILO, ...MIMO])
  expect(listIn(box, CONFIG)).toEqual(["guard"])
})

test("--project and a global install each leave the other's lists, the TUI's included", async () => {
  const box = await withGuard({ exports: { "./server": "./index.js", "./tui": "./index.js" } })
  const globals = () => [box.read(CONFIG), box.read(`${FOLDER}/tui.json`)]
  await box.ocp(["install", "guard@1", ...MIMO])
  box.write({ [CONFIG]: { plugin: [["guard@1", { deny: "*.env", key: "{env:KEY}" }], "./.ocp"] } })
  const before = globals()

  await box.ocp(["install", "guard", "--project", ...MIMO])
  expect(listIn(box, "mimocode.json")).toEqual([["guard@1", { deny: "*.env", key: "{env:KEY}" }]])
  await box.ocp(["install", "guard@2", "--project", ...MIMO])
  expect([globals(), listIn(box, "tui.json")]).toEqual([before, ["guard@2"]])

  const project = snapshot(box.project)
  await box.ocp(["install", "guard@1.0.0", ...MIMO])
  expect([snapshot(box.project), listIn(box, `${FOLDER}/tui.json`)]).toEqual([project, ["guard@1.0.0"]])
  expect(existsSync(box.path("~/.cache/mimocode/packages/guard@1.0.0"))).toBe(true)
})

test("--project copies no secret into the project, and is refused in the config folder", async () => {
  const box = await withGuard()
  box.write({ [CONFIG]: { plugin: [["guard", { apiKey: "s3cret" }]] } })
  const before = snapshot(box.root)
  const outcome = await box.ocp(["install", "guard", "--project", ...MIMO])
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("(apiKey)") })
  expect(outcome.output).not.toContain("s3cret")
  const inFolder = await box.ocp(["install", "other", "--project", ...MIMO], { cwd: FOLDER })
  expect(inFolder).toMatchObject({ code: 1, stderr: expect.stringContaining("no place for a project config") })
  expect(snapshot(box.root)).toEqual(before)
})

test("no variable is written where Kilo would drop the file for it, and one that is there is mended", async () => {
  const box = await withGuard()
  const [plain, deferred] = ["{env:KEY}", "{ocp:env:KEY}"].map((key) => [["guard", { key }]])
  box.write({ "mimocode.json": { plugin: plain }, "opencode.json": { permission: { bash: "deny" } } })
  await box.ocp(["install", "--from", "mimo", "--host", "opencode"])
  expect([listIn(box, "opencode.json"), listIn(box, ".opencode/opencode.json")]).toEqual([undefined, plain])

  box.write({ "kilo.json": { plugin: plain } })
  await box.ocp(["install", "--from", "opencode", ...KILO])
  expect(listIn(box, "kilo.json")).toEqual(deferred)

  box.write({ "kilo.json": { model: "{file:../outside}" }, "../outside": "a/b", "opencode.json": { plugin: plain } })
  await box.ocp(["install", "--from", "opencode", ...KILO])
  expect(["kilo.json", "kilo.jsonc", "opencode.json"].map((file) => listIn(box, file))).toEqual([
    undefined,
    deferred,
    plain,
  ])
})

test("--from keeps a variable in a spec, and refuses one that would cost a Kilo project its config", async () => {
  const box = await withGuard()
  const spec = `guard@${box.registry.url}guard/-/guard-1.0.0.tgz?token={env:TOKEN}`
  box.env.TOKEN = "s3cret"
  box.write({ "~/.config/opencode/opencode.json": { plugin: [spec] } })
  expect(await box.ocp(["install", "--from", "opencode", ...MIMO])).toMatchObject({ code: 0 })
  expect(listIn(box, CONFIG)).toEqual(["./.ocp", spec])
  expect(await box.ocp(["install", "--from", "opencode", "--project", ...KILO])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("would drop the project's config"),
  })
})

test("files brought with --project stay in that project, and undo lets go of them", async () => {
  const box = await withGuard()
  box.write({ "~/.config/opencode/plugins/guard.js": "" })
  const filesAt = (cwd) => listSkippedFiles(mimo, { cwd: box.path(cwd), env: box.env }, "plugin")
  await box.ocp(["install", "--from", "opencode", "--project", ...MIMO])
  expect([filesAt("src"), filesAt("../other")]).toEqual([[box.path("~/.config/opencode/plugins/guard.js")], []])
  await box.ocp(["undo", ...MIMO])
  expect(filesAt(".")).toEqual([])
})

test("a namesake in another project folder hides a file only if it is a copy, imports and all", async () => {
  const box = await withGuard()
  for (const [folder, rule] of [
    [".opencode", "root"],
    ["app/.kilo", "app"],
  ]) {
    box.write({
      [`${folder}/plugins/other.js`]: rule,
      [`${folder}/plugins/shim.js`]: 'export * from "../rule.js"',
      [`${folder}/rule.ts`]: rule,
      [`${folder}/plugins/copy.js`]: 'export * from "../same"',
      [`${folder}/same/index.js`]: "same",
    })
  }
  expect(listSkippedFiles(kilo, { cwd: box.path("app"), env: box.env }, "plugin")).toEqual(
    ["other", "shim"].map((stem) => box.path(`.opencode/plugins/${stem}.js`)),
  )
})

test.for([
  ["Latin-1", Buffer.from("{\n// caf\u00e9\n}", "latin1"), "line 2 is in another encoding"],
  ["UTF-16", Buffer.from("\uFEFF{}", "utf16le"), "it is UTF-16"],
])("a config in %s is refused before any write or download", async ([, bytes, cause]) => {
  const box = await withGuard()
  mkdirSync(box.path(FOLDER), { recursive: true })
  writeFileSync(box.path(CONFIG), bytes)
  const before = snapshot(box.home)
  expect(await box.ocp(["install", "guard", ...KILO, ...MIMO])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`mimocode.json is not UTF-8 text: ${cause}`),
  })
  expect([snapshot(box.home), box.registry.requests]).toEqual([before, []])
})

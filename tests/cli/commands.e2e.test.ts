import { createHash } from "node:crypto"
import { chmodSync, cpSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs"
import { expect, test } from "vitest"
import { sandbox } from "../support/sandbox.ts"
import { guard, guardSource, hostTree, listIn, snapshot } from "./support.ts"

const CONFIG = "~/.config/mimocode/mimocode.json"
const CACHE = "~/.cache/mimocode/packages"
const MIMO = ["--host", "mimo"]
const EVERY = ["opencode", "opencode2", "kilo", "mimo"].flatMap((id) => ["--host", id])
const isAdapted = (box, folder) => existsSync(box.path(`${folder}/.ocp-entry/server.mjs`))

async function withGuard() {
  const box = await sandbox()
  box.registry.publish(guard())
  return box
}

test("wrong usage exits 2 with a suggestion, no host exits 1 with the doctor text, and nothing is written", async () => {
  const box = await sandbox()
  const before = snapshot(box.home)
  const cases = [
    [["docter"], 2, "Did you mean doctor"],
    [["setup", "--dryrun"], 2, "Did you mean --dry-run"],
    [["setup", "--host", "kiol"], 2, "Did you mean kilo"],
    [["setup", "--dir"], 2, "argument missing"],
    [["install"], 2, "name a plugin"],
    [["--version"], 0, "0.1.0"],
    [["--help"], 0, "migrate-zcode"],
    [["setup"], 1, "No supported host"],
    [["install", "guard", "--host", "zcode"], 1, ".zcode-plugin"],
    [["setup"], 1, "OPENCODE_COMPAT_HOST names no host", { OPENCODE_COMPAT_HOST: "bogus" }],
    [["remove", "nothing", ...MIMO], 1, "nothing is not a plugin of MiMo Code"],
    [["update", "nothing", ...MIMO], 1, "ocp list"],
  ]
  for (const [args, code, text, env] of cases)
    expect(await box.ocp(args, { env })).toMatchObject({ code, output: expect.stringContaining(text) })
  expect(snapshot(box.home)).toEqual(before)
})

test("a dry run says what the real run does and changes no byte, and a second run changes no time", async () => {
  const withoutVerbs = (text) => text.replace(/^ {2}(would )?\w+ +/gm, "").replace(/ +/g, " ")
  const box = await withGuard()
  for (const args of [
    ["install", "guard"],
    ["update"],
    ["setup", "--no-provider-shim"],
    ["remove", "guard"],
    ["undo"],
  ]) {
    if (args[0] === "update") box.registry.publish(guard("guard", "1.1.0"))
    const before = snapshot(box.home, { times: true })
    const dry = await box.ocp([...args, ...EVERY, "--dry-run"])
    expect(snapshot(box.home, { times: true })).toEqual(before)
    const real = await box.ocp([...args, ...EVERY])
    expect(withoutVerbs(dry.stdout)).toBe(`${withoutVerbs(real.stdout)}Dry run: nothing was written.\n`)
    expect(dry.stdout.match(/^ {2}\w+/gm)).toEqual(real.stdout.match(/^ {2}\w+/gm).map(() => "  would"))
    const after = snapshot(box.home, { times: true })
    expect(after).not.toEqual(before)
    await box.ocp([...args, ...EVERY])
    expect(snapshot(box.home, { times: true })).toEqual(after)
  }
})

test("four hosts download each package once, and list shows them", async () => {
  const box = await withGuard()
  await box.ocp(["install", "guard", ...EVERY])
  expect(box.registry.requests.map(({ path }) => path)).toEqual(["/guard", "/guard/-/guard-1.0.0.tgz"])
  const { hosts } = JSON.parse((await box.ocp(["list", "--json", ...EVERY])).stdout)
  expect(hosts.map(({ plugins }) => plugins)).toMatchObject(
    Array(4).fill([{ name: "guard", version: "1.0.0", status: "adapted" }]),
  )
})

test("--project, --dir and --no-provider-shim have their effects", async () => {
  const box = await sandbox()
  const provider = { name: "model", version: "1.0.0", files: { "index.js": "export const createModel = () => ({})" } }
  box.registry.publish(provider)
  box.write({ ".git/HEAD": "", "src/.keep": "", ...hostTree("elsewhere/model@1.0.0", provider) })
  const hasShim = (tree) => existsSync(box.path(`${tree}/node_modules/model/.ocp-entry/index.mjs`))

  await box.ocp(["install", "model", "--project", "--no-provider-shim", ...MIMO], { cwd: "src" })
  expect([listIn(box, "mimocode.json"), box.read(CONFIG), hasShim(`${CACHE}/model@latest`)]).toEqual([
    ["model"],
    undefined,
    false,
  ])
  await box.ocp(["setup", ...MIMO])
  expect(hasShim(`${CACHE}/model@latest`)).toBe(true)

  const [home, elsewhere] = [snapshot(box.home), snapshot(box.path("elsewhere"))]
  await box.ocp(["setup", "--dir", "elsewhere"])
  expect([hasShim("elsewhere/model@1.0.0"), snapshot(box.home)]).toEqual([true, home])
  await box.ocp(["undo", "--dir", "elsewhere"])
  expect(snapshot(box.path("elsewhere"))).toEqual(elsewhere)
})

test.for([
  ["no file", undefined],
  ["an empty file", ""],
  ["only a comment", "// mine"],
  ["no list", '\uFEFF{\r\n\t"model": "{env:M}", // mine\r\n}\r\n'],
  ["a list", '{\n  "plugin": [\n    // mine\n    "guard",\n    "missing"\n  ]\n}'],
])("setup then undo is byte-identical, from %s", async ([, text]) => {
  const box = await withGuard()
  box.registry.publish(guard("missing"))
  if (text !== undefined)
    box.write({ [CONFIG]: text, ...hostTree(`${CACHE}/guard@latest`, guard()), [`${CACHE}/../version`]: "21" })
  const before = snapshot(box.home)
  expect(await box.ocp(["setup", ...MIMO])).toMatchObject({ code: 0 })
  expect(listIn(box, CONFIG)[0]).toBe("./.ocp")
  expect(await box.ocp(["undo", ...MIMO])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/removed +OCP's fallback file/),
  })
  expect(snapshot(box.home)).toEqual(before)
})

test("undo after the user has edited the config takes out OCP's entry only", async () => {
  const box = await sandbox()
  await box.ocp(["setup", ...MIMO])
  box.write({ [CONFIG]: '{ "theme": "dark", "plugin": ["./.ocp", /* mine */ "./a.js"] }' })
  await box.ocp(["undo", ...MIMO])
  expect(box.read(CONFIG)).toBe('{ "theme": "dark", "plugin": [/* mine */ "./a.js"] }')
})

test("only the edited spans differ, and the config's link and mode stay", async () => {
  const box = await withGuard()
  const lines = (...items) =>
    ["\uFEFF{ // mine", '\t"port": {env:PORT},', '\t"plugin": [', ...items, "\t],", "}", ""].join("\r\n")
  box.write({ "dotfiles.json": lines('\t\t"./a.js", // first') })
  chmodSync(box.path("dotfiles.json"), 0o600)
  mkdirSync(box.path("~/.config/mimocode"), { recursive: true })
  symlinkSync(box.path("dotfiles.json"), box.path(CONFIG))
  await box.ocp(["install", "guard", ...MIMO])
  expect(box.read("dotfiles.json")).toBe(lines('\t\t"./.ocp",', '\t\t"./a.js", // first', '\t\t"guard",'))
  expect([lstatSync(box.path(CONFIG)).isSymbolicLink(), statSync(box.path(CONFIG)).mode & 0o777]).toEqual([true, 0o600])
})

test("a config that does not parse is refused with its place, before any download", async () => {
  const box = await withGuard()
  box.write({ [CONFIG]: '{\n  "plugin": ["a" "b"]\n}' })
  const before = snapshot(box.home)
  expect(await box.ocp(["install", "guard", ...EVERY])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mimocode.json:2:18: comma expected"),
  })
  expect([snapshot(box.home), box.registry.requests]).toEqual([before, []])
})

test("a listed plugin is not listed twice, and keeps its options and its place", async () => {
  const box = await withGuard()
  for (const each of [guard("guard", "2.0.0"), guard("other")]) box.registry.publish(each)
  box.write({ [CONFIG]: { plugin: [["guard@1", { a: 1 }], "other", "./z.js"] } })
  await box.ocp(["install", "guard", "other", ...MIMO])
  expect(listIn(box, CONFIG)).toEqual(["./.ocp", ["guard@1", { a: 1 }], "other", "./z.js"])
  expect(isAdapted(box, `${CACHE}/guard@1/node_modules/guard`)).toBe(true)
  await box.ocp(["install", "guard@2", ...MIMO])
  expect(listIn(box, CONFIG)).toEqual(["./.ocp", ["guard@2", { a: 1 }], "other", "./z.js"])
})

test("installing a folder that is listed by its path takes over that entry", async () => {
  const box = await sandbox()
  box.write({
    "mine/package.json": { name: "mine" },
    "mine/index.js": "",
    [CONFIG]: { plugin: [[box.path("mine"), { a: 1 }]] },
  })
  await box.ocp(["install", "./mine", ...MIMO])
  expect(listIn(box, CONFIG)).toEqual(["./.ocp", [`mine@file:${box.path("mine")}`, { a: 1 }]])
})

test("a list made for OpenCode 2.x does not hide the one that only 1.x reads", async () => {
  const box = await withGuard()
  box.write({ "~/.config/opencode/config.json": { plugin: ["./mine.js"] } })
  await box.ocp(["install", "guard", "--host", "opencode2"])
  expect(JSON.parse(box.read("~/.config/opencode/opencode.json"))).toEqual({ plugin: ["./.ocp", "./mine.js", "guard"] })
})

test("setup finds every tree, names the damaged one, runs no code, and leaves other packages alone", async () => {
  const box = await sandbox()
  const loud = (name) => ({
    ...guard(name),
    scripts: { install: "touch ran" },
    files: { "index.js": `import fs from "node:fs"; fs.writeFileSync("ran", "")\n${guardSource(name)}` },
  })
  const trees = {
    "@scope/p@latest": "@scope/p",
    "p@git+https:/host/user/p.git": "p",
    "p@1.0.0": "p",
    "p@2.0.0": "p",
    "bad@latest": "bad",
  }
  const library = { name: "store", version: "1.0.0", files: { "index.js": "export const createStore = () => {}" } }
  for (const [folder, name] of Object.entries(trees)) box.write(hostTree(`${CACHE}/${folder}`, loud(name)))
  box.write({
    ...hostTree(`${CACHE}/store`, library),
    ...hostTree("~/.cache/opencode/npm/p@latest/17", loud("p")),
    [`${CACHE}/bad@latest/node_modules/bad/package.json`]: "{",
  })
  mkdirSync(box.path(`${CACHE}/failed@latest/node_modules/failed`), { recursive: true })

  const outcome = await box.ocp(["setup", ...MIMO, "--host", "opencode2"])
  expect(outcome).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bad on MiMo Code: .*package\.json is not a valid manifest/),
  })
  expect(
    Object.entries(trees).map(([folder, name]) => isAdapted(box, `${CACHE}/${folder}/node_modules/${name}`)),
  ).toEqual([true, true, true, true, false])
  expect(isAdapted(box, "~/.cache/opencode/npm/p@latest/17/node_modules/p")).toBe(true)
  expect([
    isAdapted(box, `${CACHE}/store/node_modules/store`),
    box.read("ran"),
    existsSync(box.path(`${CACHE}/failed@latest`)),
  ]).toEqual([false, undefined, false])
})

test("a tree that the host is still unpacking is left for later, and a running service is mentioned", async () => {
  const box = await sandbox()
  const tree = `${CACHE}/guard@latest`
  const lock = createHash("sha1")
    .update(`npm-install:${box.path(tree)}`)
    .digest("hex")
  const alive = { pid: 1 }
  box.write({
    ...hostTree(tree, guard()),
    [`~/.local/state/mimocode/locks/${lock}.lock/meta.json`]: alive,
    "~/.local/state/opencode/service.json": alive,
  })
  const preview = await box.ocp(["setup", ...EVERY, "--dry-run"])
  expect(preview.stdout).toContain("would load this only after: opencode service restart")
  expect((await box.ocp(["setup", ...EVERY])).stdout).toContain("run: opencode service restart")
  expect(isAdapted(box, `${tree}/node_modules/guard`)).toBe(false)

  box.write({ [`${tree}/node_modules/.package-lock.json`]: {} })
  await box.ocp(["setup", ...MIMO])
  expect(isAdapted(box, `${tree}/node_modules/guard`)).toBe(true)
})

test("with a built file missing, setup fails before any write", async () => {
  const box = await sandbox()
  cpSync("dist", box.path("ocp"), { recursive: true })
  box.write({ "ocp/package.json": { type: "module" } })
  rmSync(box.path("ocp/kit/runtime/plugin.mjs"))
  const before = snapshot(box.home)
  expect(await box.exec(["node", "ocp/cli.cjs", "setup", ...MIMO])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("plugin.mjs is missing"),
  })
  expect(snapshot(box.home)).toEqual(before)
})

test("a terminal shows progress, and the summary says what changed on which host", async () => {
  const box = await withGuard()
  box.registry.fault({ latency: 400 })
  const { output } = await box.ocp(["install", "guard", ...MIMO], { terminal: true })
  expect(output).toMatch(/Resolving guard.*MiMo Code.*installed +guard 1\.0\.0/s)
})

test("a dry run of remove names the tree once, although both scopes list the plugin", async () => {
  const box = await withGuard()
  for (const scope of [[], ["--project"]]) await box.ocp(["install", "guard", ...scope, ...MIMO])

  const { stdout } = await box.ocp(["remove", "guard", ...MIMO, "--dry-run"])

  expect(stdout.match(/would \w+/g)).toEqual(["would remove", "would unlist", "would unlist"])
})

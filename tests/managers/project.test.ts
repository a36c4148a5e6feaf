import { spawnSync } from "node:child_process"
import {
  existsSync,
  linkSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import fc from "fast-check"
import { expect, onTestFinished, test } from "vitest"
import { parse } from "yaml"
import { npm } from "../../arborist-hook/setup.ts"
import { writeFiles } from "../../conformance/files.ts"
import { readAssets } from "../../loader/package/assets.ts"
import { adaptFully } from "../../loader/project/adapt.ts"
import { hookProject, unhookProject } from "../../loader/project/hook.ts"
import { pnpm } from "../../pnpmfile/setup.ts"
import { restoreRanges } from "../../pnpmfile/workspace.ts"
import { yarn, yarnrcEdit } from "../../yarn-plugin/setup.ts"
import { snapshot } from "./support.ts"

const { build, files } = readAssets("dist/hooks")
const built = { assets: { build, files: JSON.parse(files["files.json"]) }, hook: (file) => files[file] }
const SETUPS = { pnpm, yarn, npm }
const PLUGIN = { name: "opencode-x", version: "1.0.0", main: "index.js" }

function project(content = {}) {
  const root = mkdtempSync(path.join(tmpdir(), "ocp-project-"))
  onTestFinished(() => rmSync(root, { recursive: true }))
  writeFiles(root, { "package.json": "{}\n", ...content })
  const [changes, failures] = [[], []]
  const job = { dryRun: false, changed: (each) => changes.push(each), failed: (each) => failures.push(each) }
  return {
    root,
    job,
    changes,
    failures,
    read: (file) => readFileSync(path.join(root, file), "utf8"),
    hook: (manager, dryRun = false) => hookProject(root, SETUPS[manager], built, { ...job, dryRun }),
    undo: (dryRun = false) => unhookProject(root, Object.values(SETUPS), { ...job, dryRun }),
  }
}

test.for([
  ["npm", { "package.json": "{}" }],
  ["npm", { "package.json": '\uFEFF{\r\n\t"name": "a",\r\n\t"scripts": {},\r\n\t"overrides": { }\r\n}' }],
  [
    "npm",
    {
      "package.json":
        '{\n  "scripts": { "dependencies": "a || b" },\n  "overrides": {\n    "x": { "y": "1" }\n  }\n}\n',
    },
  ],
  ["pnpm", {}],
  ["pnpm", { ".pnpmfile.cjs": "" }],
  [
    "pnpm",
    {
      ".pnpmfile.cjs": "exports.hooks = {} // no line break",
      ".pnpmfile.mjs": "const own = {}\r\nexport { own as hooks }\r\n",
    },
  ],
  ["pnpm", { ".npmrc": "pnpmfile = tools/hooks.cjs\n", "tools/hooks.cjs": "module.exports = {}\n" }],
  ["yarn", {}],
  ["yarn", { ".yarnrc.yml": "" }],
  ["yarn", { ".yarnrc.yml": "plugins: []\n" }],
])("hooking %s is previewed, settles at once, and is undone to the byte (%#)", ([manager, content]) => {
  const { root, hook, undo, changes } = project(content)
  const times = () => Object.keys(snapshot(root)).map((file) => statSync(path.join(root, file)).mtimeMs)
  const before = snapshot(root)

  hook(manager, true)
  const previewed = changes.splice(0)
  expect(snapshot(root)).toEqual(before)
  hook(manager)
  expect(changes.splice(0)).toEqual(previewed)
  expect(previewed.length).toBeGreaterThan(1)

  const [hooked, written] = [snapshot(root), times()]
  hook(manager)
  expect(changes).toEqual([])
  undo(true)
  expect([snapshot(root), times()]).toEqual([hooked, written])

  undo()
  expect(snapshot(root)).toEqual(before)
  expect(readdirSync(root)).not.toContain(".ocp")
})

test("undo keeps what the user has written since", () => {
  const { root, hook, undo, read } = project()
  for (const manager of Object.keys(SETUPS)) hook(manager)
  const manifest = JSON.parse(read("package.json"))
  manifest.overrides.mine = "1"
  manifest.scripts.dependencies += " && mine"
  writeFiles(root, {
    "package.json": manifest,
    ".yarnrc.yml": `${read(".yarnrc.yml")}  - path: mine.cjs\n`,
    ".pnpmfile.cjs": `${read(".pnpmfile.cjs")}mine()\n`,
    ".ocp/notes.txt": "mine",
  })

  undo()

  expect(JSON.parse(read("package.json"))).toEqual({ overrides: { mine: "1" }, scripts: { dependencies: "mine" } })
  expect(read(".yarnrc.yml")).toBe("plugins:\n  - path: mine.cjs\n")
  expect(read(".pnpmfile.cjs")).toBe("mine()\n")
  expect(readdirSync(path.join(root, ".ocp"))).toEqual(["notes.txt"])
})

test("the user's own override and dependency stay, and no name is added", () => {
  const own = { devDependencies: { "@opencode-ai/plugin": "^1.0.0" }, overrides: { "@opencode-ai/sdk": "1.2.3" } }
  const { hook, read } = project({ "package.json": own })
  hook("npm")
  expect(JSON.parse(read("package.json"))).toEqual({
    ...own,
    overrides: { ...own.overrides, "@opencode/plugin": expect.stringMatching(/^file:\.ocp\//) },
    scripts: { dependencies: "node .ocp/apply.cjs" },
  })
})

test("any .yarnrc.yml gains the plugin and nothing else, and gets its bytes back", () => {
  const lists = [
    "",
    "plugins:",
    "plugins: # none",
    "plugins: []",
    "plugins: [a.cjs]",
    "plugins: [\n  a.cjs,\n  ]",
    "plugins:\n- a.cjs",
    "plugins:\n    # why\n    - path: a.cjs\n      spec: a\n\n    - b.cjs",
    '"plugins":\n  - { path: a.cjs }',
  ]
  const others = fc.constantFrom("", "# plugins:", "KEY: 'x'", "KEY:\n  plugins:\n    a: b")
  const layouts = [fc.constantFrom("", "\uFEFF", "---\n"), fc.constantFrom("\n", "\r\n", "\r"), fc.boolean()]
  const property = fc.property(
    others,
    fc.constantFrom(...lists),
    others,
    ...layouts,
    (above, list, below, start, eol, ends) => {
      const lines = [above.replace("KEY", "one"), list, below.replace("KEY", "two")].filter(Boolean)
      const text = (start + lines.join("\n") + (ends ? "\n" : "")).replaceAll("\n", eol)

      const added = yarnrcEdit.add(text, built)

      const [before, after] = [text, added].map((each) => parse(each.replaceAll(/\r\n?/g, "\n")) ?? {})
      const ours = expect.toBeOneOf([".ocp/yarn.cjs", { path: ".ocp/yarn.cjs" }])
      expect(after).toEqual({ ...before, plugins: [ours, ...(before.plugins ?? [])] })
      expect(yarnrcEdit.add(added, built)).toBe(added)
      expect(yarnrcEdit.remove(added, (part) => yarnrcEdit.emptyParts(text).includes(part))).toBe(text)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 600 })
})

test.for([
  ["npm", { "package.json": '{ "name": ' }, "package.json:1:"],
  ["npm", { "package.json": '{ "scripts": [] }' }, '"scripts" in package.json is not an object'],
  ["yarn", { ".yarnrc.yml": "a: [\n" }, "at line 2"],
  ["yarn", { ".yarnrc.yml": "plugins: a.cjs\n" }, "must be a list"],
  ["yarn", { "yarn.lock": "# yarn lockfile v1\n" }, "Yarn classic"],
  ["pnpm", { ".pnpmfile.mjs": "export default { hooks: {} }" }, "cannot add to"],
  ["pnpm", { ".pnpmfile.mjs": "export const hooks = {" }, ".pnpmfile.mjs"],
  ["pnpm", { ".ocp/hook.json": '{ "format": 2 }' }, "newer OCP"],
])("what %s cannot take is refused before any write (%#)", ([manager, content, cause]) => {
  const { root, hook } = project(content)
  const before = snapshot(root)
  expect(() => hook(manager)).toThrow(
    expect.objectContaining({ name: "OcpError", message: expect.stringContaining(cause) }),
  )
  expect(snapshot(root)).toEqual(before)
})

test("a workspace member is sent to the top", () => {
  const { root, job } = project({ "package.json": { workspaces: ["a"] }, "a/package.json": {} })
  expect(() => hookProject(path.join(root, "a"), npm, built, job)).toThrow(`lies in the workspace ${root}`)
})

test("members, checkouts, stores and libraries keep their bytes", () => {
  const plugin = (folder) => ({
    [`${folder}/package.json`]: PLUGIN,
    [`${folder}/index.js`]: "export default () => ({})",
  })
  const outside = project({ ...plugin("checkout"), ...plugin("store/node_modules/shared") })
  const { root, job, changes, failures, undo } = project({
    ...plugin("packages/member"),
    ...plugin("node_modules/installed"),
    "node_modules/opencode-binary/package.json": { name: "opencode-binary" },
    "node_modules/framework/package.json": { name: "framework", dependencies: { "@ai-sdk/provider": "3" } },
    "node_modules/framework/index.js": "export const createStore = () => ({})",
  })
  symlinkSync("../packages/member", path.join(root, "node_modules/member"))
  symlinkSync(path.join(outside.root, "checkout"), path.join(root, "node_modules/checkout"))
  symlinkSync(path.join(outside.root, "store/node_modules/shared"), path.join(root, "node_modules/shared"))
  const others = () => [snapshot(outside.root), snapshot(root, /^node_modules\/(installed|shared|\.ocp)/)]
  const before = others()

  adaptFully(root, () => built.assets, job)

  expect(others()).toEqual(before)
  expect([changes.map((each) => path.basename(each.path)), failures]).toEqual([["installed", "shared"], []])
  expect(existsSync(path.join(root, "node_modules/shared/.ocp-entry/server.mjs"))).toBe(true)

  undo()
  expect(realpathSync(path.join(root, "node_modules/shared"))).toBe(
    realpathSync(`${outside.root}/store/node_modules/shared`),
  )
})

test("undo in a hooked project leaves the hosts alone, and says so", () => {
  const { root, hook } = project()
  hook("pnpm")
  const env = { HOME: root, PATH: "" }
  const { stdout } = spawnSync(process.execPath, [path.resolve("dist/cli.cjs"), "undo"], {
    cwd: root,
    env,
    encoding: "utf8",
  })
  expect(stdout).toContain("The hosts were left as they are")
  expect(existsSync(path.join(root, ".pnpmfile.cjs"))).toBe(false)
})

test("the range that pnpm saved for a facade is taken back by a rename, and not by writing into the file", () => {
  const manifest = (range) => ({ dependencies: { "@opencode-ai/plugin": range } })
  const { root } = project({ "package.json": manifest("file:.ocp/pnpm/plugin") })
  const read = (file) => JSON.parse(readFileSync(path.join(root, file), "utf8"))
  linkSync(path.join(root, "package.json"), path.join(root, "old.json"))

  restoreRanges(root, manifest("^1.0.0"))

  expect(read("package.json")).toEqual(manifest("^1.0.0"))
  expect(read("old.json")).toEqual(manifest("file:.ocp/pnpm/plugin"))
})

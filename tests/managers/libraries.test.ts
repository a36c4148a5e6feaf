import { execFileSync } from "node:child_process"
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { writeFiles } from "../../conformance/files.ts"
import { readAssets } from "../../loader/package/assets.ts"
import { adaptProject, restoreProject } from "../../loader/project/adapt.ts"
import { dropEntriesFromPatches } from "../../loader/project/patch-package.ts"
import { listMembers } from "../../pnpmfile/workspace.ts"
import { snapshot } from "./support.ts"

const assets = readAssets("dist/kit")
const API = "@opencode-ai/plugin"
const MENTIONS = { keywords: ["opencode"] }
const ON_SDK = { dependencies: { "@ai-sdk/provider": "3" } }

const LIBRARIES = {
  tagged: [MENTIONS, "module.exports = 1"],
  "opencode-slug": [{}, 'export default function slug(text) { return text.replace(/ /g, "-") }'],
  "opencode-client": [{}, "export const connect = (config) => ({ config, event: () => {} })"],
  "opencode-lint": [{}, 'export const HOOKS = ["tool.execute.before", "chat.message"]'],
  "opencode-cli": [{ devDependencies: { [API]: "1" } }, 'console.log({ "chat.message": 1 })'],
  helpers: [
    { peerDependencies: { [API]: "1" } },
    `import { tool } from "${API}"\nexport const text = tool.schema.string`,
  ],
  chat: [{ devDependencies: { "@ai-sdk/react": "*" } }, 'import "@ai-sdk/react"\nexport const createChat = () => ({})'],
  middleware: [ON_SDK, "export const createCache = () => ({ wrapStream: ({ doStream }) => doStream() })"],
  assistant: [
    ON_SDK,
    "export const createAssistant = ({ languageModel }) => ({ ask: () => languageModel.doGenerate() })",
  ],
  crew: [
    ON_SDK,
    "class Crew { constructor(m) { this.languageModel = m } }\nexport const createCrew = (m) => new Crew(m)",
  ],
  agent: [
    ON_SDK,
    'import "ai"\nimport { openai } from "@ai-sdk/openai"\nexport const createAgent = () => openai.languageModel("m")',
  ],
}

const FOR_HOSTS = {
  guard: [MENTIONS, 'export const Guard = async () => ({ "tool.execute.before": async () => {} })'],
  minified: [MENTIONS, 'var a=async e=>({async"chat.message"(t){}});export{a as Notes}'],
  commonjs: [MENTIONS, 'const hooks = {}\nhooks["shell.env"] = () => {}\nmodule.exports = async () => hooks'],
  "opencode-bell": [{}, "export const Bell = async () => { return { event: async ({ event }) => {} } }"],
  "opencode-login": [{}, 'export async function Login() { return { auth: { provider: "x", methods: [] } } }'],
  "opencode-models": [{}, "export const Models = async () => ({ config: async (config) => {} })"],
  "opencode-two": [{}, 'export default { id: "two", setup(context) {} }'],
  thin: [{ peerDependencies: { [API]: "1" } }, 'export { default } from "elsewhere"'],
  forKilo: [{ devDependencies: { "@kilocode/plugin": "7" } }, 'export { MyPlugin } from "elsewhere"'],
  provider: [ON_SDK, "export function createMine() { const made = () => {}; made.languageModel = made; return made }"],
  shorthand: [
    ON_SDK,
    'const make = () => ({ specificationVersion: "v3" })\nexport const createOwn = () => ({ languageModel: make })',
  ],
  gateway: [
    ON_SDK,
    'import * as sdk from "@ai-sdk/openai-compatible"\nexport const createGateway = sdk.createOpenAICompatible',
  ],
}

function project(packages) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "ocp-libraries-")))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const folderOf = (name) => path.join(root, "node_modules", name)
  writeFiles(root, {
    "package.json": { dependencies: Object.fromEntries(Object.keys(packages).map((name) => [name, "1"])) },
  })
  for (const [name, [fields, code]] of Object.entries(packages))
    writeFiles(folderOf(name), {
      "package.json": { name, version: "1.0.0", main: "index.js", ...fields },
      "index.js": code,
    })
  const changes = []
  const job = {
    dryRun: false,
    changed: ({ action, subject }) => changes.push(`${action} ${subject.split("@")[0]}`),
    failed({ error }) {
      throw error
    },
  }
  return {
    root,
    folderOf,
    changes,
    adapt: () => adaptProject(root, () => assets, job),
    undo: () => restoreProject(root, job),
  }
}

/** What OCP left in a package when a manifest was enough for it. */
function adaptAsBefore(folder) {
  const original = readFileSync(path.join(folder, "package.json"), "utf8")
  const exports = { ".": "./index.js", "./*": "./*", "./server": "./.ocp-entry/server.mjs" }
  const ocp = { format: 1, build: "0123456789ab", providerShim: true, original, supplied: [] }
  writeFiles(folder, {
    "package.json": { ...JSON.parse(original), exports, ocp },
    ".ocp-entry/server.mjs": 'import { enterPlugin } from "./runtime-0123456789ab/plugin.mjs"',
    ".ocp-entry/runtime-0123456789ab/plugin.mjs": "",
  })
}

test("plugins and providers are adapted, and libraries keep their bytes", () => {
  const { folderOf, changes, adapt } = project({ ...LIBRARIES, ...FOR_HOSTS })
  const libraries = () => Object.keys(LIBRARIES).map((name) => snapshot(folderOf(name)))
  const before = libraries()
  adapt()
  expect(changes).toEqual(Object.keys(FOR_HOSTS).map((name) => `adapted ${name}`))
  expect(libraries()).toEqual(before)
  const withRootEntry = Object.keys(FOR_HOSTS).filter((name) => existsSync(`${folderOf(name)}/.ocp-entry/index.mjs`))
  expect(withRootEntry).toEqual(["provider", "shorthand", "gateway"])
})

test.for(["adapt", "undo"])("an earlier OCP's work is put right by %s", (step) => {
  const { root, folderOf, changes, adapt, undo } = project({ tagged: LIBRARIES.tagged, guard: FOR_HOSTS.guard })
  writeFiles(folderOf("guard"), { "util.js": "" })
  const [published, library] = [snapshot(root), snapshot(folderOf("tagged"))]
  for (const name of ["tagged", "guard"]) adaptAsBefore(folderOf(name))

  if (step === "adapt") {
    adapt()
    expect(changes).toEqual(["restored tagged", "adapted guard"])
    expect(snapshot(folderOf("tagged"))).toEqual(library)
    expect(JSON.parse(readFileSync(`${folderOf("guard")}/package.json`, "utf8")).exports["./util"]).toBe("./util.js")
  }
  undo()
  expect(snapshot(root)).toEqual(published)
})

test("`setup --dir` adapts the plugin, restores the library that was taken for one, and leaves the rest", () => {
  const { root, folderOf } = project({ ...LIBRARIES, guard: FOR_HOSTS.guard })
  const libraries = () => Object.keys(LIBRARIES).map((name) => snapshot(folderOf(name)))
  const before = libraries()
  adaptAsBefore(folderOf("tagged"))
  execFileSync(process.execPath, ["dist/cli.cjs", "setup", "--dir", root], { env: { HOME: root, PATH: "" } })
  expect(libraries()).toEqual(before)
  expect(existsSync(`${folderOf("guard")}/.ocp-entry/server.mjs`)).toBe(true)
})

test("a library that is built on the API still gets what the real one would have brought", () => {
  const { adapt, changes } = project({
    helpers: [{ dependencies: { [API]: "1" } }, 'export * from "effect"\nexport const a = 1'],
  })
  expect([adapt().map(({ name }) => name), changes]).toEqual([["effect"], []])
})

test("a node_modules that is a link to another disk is the project's own", () => {
  const [disk, { root, adapt }] = [project({ guard: FOR_HOSTS.guard }), project({})]
  symlinkSync(path.join(disk.root, "node_modules"), path.join(root, "node_modules"))
  adapt()
  expect(existsSync(`${disk.folderOf("guard")}/.ocp-entry/server.mjs`)).toBe(true)
  expect(realpathSync(disk.folderOf("guard"))).toBe(disk.folderOf("guard"))
})

test("a workspace's members are those that its patterns name", () => {
  const { root } = project({})
  const folders = [
    "top/apps/a",
    "top/apps/a/dist",
    "top/apps/old",
    "top/libs/x/y",
    "top/libs/node_modules/z",
    "top/out",
    "shared/s",
  ]
  writeFiles(root, Object.fromEntries(folders.map((folder) => [`${folder}/package.json`, {}])))
  writeFiles(root, { "top/pnpm-workspace.yaml": 'packages: [./apps/*/, "libs/**", "!apps/old", ../shared/*]' })
  const members = listMembers(path.join(root, "top")).map((folder) => path.relative(root, folder))
  expect(members.sort()).toEqual(["shared/s", "top", "top/apps/a", "top/libs/x/y"])
})

test("a patch keeps the user's changes, to the byte, and loses the entries", () => {
  const { root } = project({})
  const diff = (file) => `diff --git a/node_modules/p/${file} b/node_modules/p/${file}\r\n+diff --git /.ocp-entry/\r\n`
  writeFiles(root, {
    "patches/p+1.0.0.patch": diff(".ocp-entry/server.mjs") + diff("index.js"),
    "patches/q+1.0.0.patch": diff("q.js"),
  })
  expect(dropEntriesFromPatches(root)).toEqual([path.join(root, "patches/p+1.0.0.patch")])
  expect(readFileSync(path.join(root, "patches/p+1.0.0.patch"), "utf8")).toBe(diff("index.js"))
})

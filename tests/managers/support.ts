import { createHash } from "node:crypto"
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { expect } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { PUPPET, puppeteer } from "../provider/puppet.ts"
import { type Sandbox, sandbox } from "../support/sandbox.ts"

export const API = "@opencode-ai/plugin"

/** pnpm 11 and npm 12 need Node 24, which has no npm package from its makers. They are tested where there is one. */
export const newerNode =
  process.env.OCP_TEST_NODE ?? (Number.parseInt(process.versions.node, 10) >= 24 ? process.execPath : undefined)

const USES_API = `import { tool } from "${API}"\nconst api = tool.schema ? "facade" : "real"\n`
export const PLUGIN = `${USES_API}export default async () => ({ api })`
const guard = (version) => `${USES_API}
export default async () => ({
  api,
  "tool.execute.before": async (input, { args }) => {
    if (input.tool === "read" && args.filePath?.endsWith("secret.txt")) throw new Error("refused by guard ${version}")
  },
})`

/** Says, for each package, which API it runs on and whether a host would find OCP's entry. */
const PROBE = `export async function probe(resolve, names) {
  const seen = {}
  for (const name of names) {
    const { api } = await (await import(resolve(name))).default()
    const entry = await Promise.resolve().then(() => resolve(name + "/server")).catch(() => "")
    seen[name] = api + (entry.endsWith(".ocp-entry/server.mjs") ? ", adapted" : "")
  }
  return seen
}`

/** A sandbox whose registry has a plugin for each way of naming the API. No name but one gives a plugin away. */
export async function shop(options?) {
  const box = await sandbox(options)
  const publish = (name, fields, code = PLUGIN) =>
    box.registry.publish({ name, files: { "index.js": code }, ...fields })
  for (const version of ["1.0.3", "1.19.6"])
    publish(API, { version, dependencies: { effect: "4.0.0-beta.83" } }, "export const tool = (each) => each")
  publish("effect", { version: "4.0.0-beta.83" }, "export const Effect = 'effect'")
  for (const version of ["1.0.0", "2.0.0"])
    publish("guard", { version, dependencies: { [API]: "^1.0.0" } }, guard(version))
  publish("pinned", { dependencies: { [API]: "1.0.3" } })
  publish("peer-only", { peerDependencies: { [API]: ">=1" } })
  publish("optional-peer", { peerDependencies: { [API]: "*" }, peerDependenciesMeta: { [API]: { optional: true } } })
  publish("dev-only", { devDependencies: { [API]: "^1.0.0" } })
  publish("undeclared", { keywords: ["opencode"] })
  publish("opencode-effectful", { dependencies: { [API]: "*" } }, `import "effect"\n${PLUGIN}`)
  publish("bundle", { dependencies: { pinned: "1" } }, "export const resolve = (name) => import.meta.resolve(name)")
  publish("puppet", { devDependencies: { "@ai-sdk/provider": "3" } }, PUPPET)
  publish("plain", {}, "export const createStore = () => ({})")
  return box
}

export const MEMBER_PLUGINS = ["peer-only", "optional-peer", "dev-only", "undeclared"]

/** A workspace with a transitive plugin at its root, and a member that is itself a plugin in the making. */
export function writeWorkspace(box: Sandbox, root = {}, member = {}) {
  box.write({
    "package.json": {
      name: "top",
      private: true,
      workspaces: ["packages/*"],
      dependencies: { bundle: "1.0.0", plain: "1.0.0", puppet: "1.0.0" },
      ...root,
    },
    "packages/app/package.json": {
      name: "opencode-app",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      dependencies: Object.fromEntries(MEMBER_PLUGINS.map((name) => [name, "1.0.0"])),
      ...member,
    },
    "packages/app/index.js": "export default async () => ({})",
    "packages/app/resolve.js": "export const resolve = (name) => import.meta.resolve(name)",
    "secret.txt": "SECRET",
    "note.txt": "the note",
  })
}

/** Runs a command that has to succeed. */
export async function ok(box: Sandbox, command: string, options?) {
  const [program, ...args] = command.split(" ")
  const outcome = await (program === "ocp" ? box.ocp(args, options) : box.exec([program, ...args], options))
  expect(outcome.code, `${command}\n${outcome.output}`).toBe(0)
  return outcome.output
}

/** What Node finds when it imports `names` from the root, and with `workspace`, all the plugins of `writeWorkspace`. */
export async function probe(
  box: Sandbox,
  names: string[],
  { node = "node", cwd = ".", env = {}, workspace = false } = {},
) {
  const more = `...await probe((await import("bundle")).resolve, ["pinned"]),
    ...await probe((await import("./packages/app/resolve.js")).resolve, ${JSON.stringify(MEMBER_PLUGINS)})`
  const own = `...await probe((name) => import.meta.resolve(name), ${JSON.stringify(names)})`
  box.write({ [`${cwd}/probe.mjs`]: `${PROBE}\nconsole.log(JSON.stringify({ ${own}, ${workspace ? more : ""} }))` })
  return JSON.parse((await ok(box, `${node} probe.mjs`, { cwd, env })).match(/^\{.*/m)[0])
}

export function allAdapted(...names: string[]) {
  return Object.fromEntries([...names, "pinned", ...MEMBER_PLUGINS].map((name) => [name, "facade, adapted"]))
}

/** MiMo calls the argument `file_path`, so without OCP the guard lets the read through. */
export async function readOnMimo(box: Sandbox, folder = "node_modules/guard", { hostPlugin = false } = {}) {
  const host = await box.host(mimo, { config: { plugin: [box.path(folder)] } })
  if (hostPlugin) await ok(box, "ocp setup --host mimo")
  const run = await host.run("read it", { script: [host.call("read", { filePath: box.path("secret.txt") }), "bye"] })
  return run.results[0]?.output ?? run.output
}

/** One start shows both: the provider's `filePath` reaches MiMo's tool as `file_path`, and the guard sees it as it was. */
export async function expectBothOnMimo(box: Sandbox) {
  const puppet = await puppeteer(box)
  const provider = {
    mine: puppet.provider(pathToFileURL(box.path("node_modules/puppet/.ocp-entry/index.mjs")).href, "m"),
  }
  const host = await box.host(mimo)
  host.configure({ plugin: [box.path("node_modules/guard")], provider, model: "mine/m" })
  puppet.script("read both", [["note.txt", "secret.txt"].map((file) => ["read", { filePath: box.path(file) }])])

  const run = await host.run("read both")

  const results = puppet
    .requests("read both")
    .at(-1)
    ?.results.map(({ output }) => output.value)
  expect(results, run.output).toEqual([
    expect.stringContaining("the note"),
    expect.stringContaining("refused by guard 2.0.0"),
  ])
}

export function realApiRequests(box: Sandbox) {
  return box.registry.requests.filter(({ name }) => /^(@opencode|effect$)/.test(name)).map(({ path }) => path)
}

/** What a clone of the project holds, in another folder. */
export function checkOut(box: Sandbox, to = "../moved") {
  const isCommitted = (file) => !/^(node_modules|\.yarn|\.pnp\..*)$/.test(path.basename(file))
  cpSync(box.project, box.path(to), { recursive: true, filter: isCommitted })
  return to
}

/** A hash of each file under a folder, by its relative path. */
export function snapshot(folder: string, skip = /^$/) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : []
  const files = entries.filter((each) => each.isFile()).map((each) => path.join(each.parentPath, each.name))
  const hashes = files.map((file) => [
    path.relative(folder, file),
    createHash("sha1").update(readFileSync(file)).digest("hex"),
  ])
  return Object.fromEntries(hashes.filter(([name]) => !skip.test(name)))
}

export function packageSnapshot(box: Sandbox, folder: string) {
  return snapshot(realpathSync(box.path(folder)), new RegExp(`^node_modules|runtime-${OLDER}`))
}

/** The files under a folder that hold a generated entry or an adapted manifest. */
export function tracesIn(folder: string) {
  const isTrace = (name) =>
    /^\/\/ Generated by OCP\. `ocp undo`|"original": "/.test(readFileSync(path.join(folder, name), "latin1"))
  const names = Object.keys(snapshot(folder))
  expect(names.length).toBeGreaterThan(0)
  return names.filter(isTrace)
}

/** A copy of the built OCP that differs from this one in its build alone. Returns its command line. */
export function olderOcp(box: Sandbox) {
  const dist = path.join(box.root, "older")
  cpSync("dist", dist, { recursive: true })
  const { build } = JSON.parse(readFileSync("dist/hooks/kit.json", "utf8"))
  for (const name of readdirSync("dist/hooks").filter((each) => each !== "types"))
    box.write({ [`${dist}/hooks/${name}`]: readFileSync(`dist/hooks/${name}`, "utf8").replaceAll(build, OLDER) })
  box.write({ [`${dist}/package.json`]: { type: "module" } })
  return { dist, command: `node ${dist}/cli.cjs`, build }
}

export const OLDER = "0123456789ab"

export function runtimesOf(box: Sandbox, folder = "node_modules/guard") {
  return box.read(`${folder}/.ocp-entry/server.mjs`).match(/runtime-\w+/g)
}

import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import path from "node:path"
import npmDefinitions from "@npmcli/config/lib/definitions/index.js"
import { expect, test } from "vitest"
import { packInline } from "../../conformance/packages.ts"
import { mimo, opencode, supportedHosts } from "../../profiles/index.ts"
import { hostInSandbox, sandbox } from "../support/sandbox.ts"
import { API, allRefused, guard, readSecrets, snapshot } from "./support.ts"

const MIMO = ["--host", "mimo"]
const CACHE = "~/.cache/mimocode/packages"
const PUBLIC_REGISTRY = npmDefinitions.definitions.registry.default

const value = (text) => `export default ${JSON.stringify(text)}`
const library = (name, version = "1.0.0", fields = {}) => ({
  name,
  version,
  files: { "index.js": value(`${name} ${version}`) },
  ...fields,
})
const inFolder = (folder, { files, ...manifest }) => ({
  [`${folder}/package.json`]: { type: "module", main: "index.js", ...manifest },
  ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text])),
})

/** A plugin whose tool's description tells what each import gave. */
function reporter(name, imports, { files, ...fields } = {}) {
  const source = `const found = []
    ${imports.map((each) => `found.push(await import("${each}").then((m) => m.default, () => "missing"))`).join("\n")}
    export default async () => ({ tool: { ${name}: { description: found.join(), args: {}, execute: async () => "" } } })`
  return { name, version: "1.0.0", files: { "index.js": source, ...files }, ...fields }
}

function link(box, file, target) {
  mkdirSync(path.dirname(box.path(file)), { recursive: true })
  symlinkSync(target, box.path(file))
}

function commit(box, folder) {
  const script = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t"
  execFileSync("sh", ["-c", script], { cwd: box.path(folder) })
  return `git+file://${box.path(folder)}`
}

/** Publishes a plugin for each way of shipping dependencies. Returns what each should find. */
function publishShapes({ registry }) {
  for (const version of ["1.0.0", "1.1.0", "2.0.0"]) registry.publish(library("lib", version))
  registry.publish(
    library("wants1", "1.0.0", {
      peerDependencies: { lib: "1" },
      files: { "index.js": 'export { default } from "lib"' },
    }),
  )
  registry.publish(library("here", "1.0.0", { os: [process.platform] }))
  registry.publish(library("elsewhere", "1.0.0", { os: ["aix"] }))
  registry.publish(library("modern", "1.0.0", { engines: { node: ">=24" } }))
  const pinned = packInline(library("lib"))
  const packages = {
    "node_modules/lib": {
      version: "1.0.0",
      resolved: `${PUBLIC_REGISTRY}lib/-/lib-1.0.0.tgz`,
      integrity: pinned.integrity,
    },
  }
  const lock = { lockfileVersion: 3, packages: { "": { dependencies: { lib: "1" } }, ...packages } }
  const wrapped = packInline(
    reporter("wrapped", ["lib"], { dependencies: { lib: "1" }, files: { "npm-shrinkwrap.json": lock } }),
  )
  registry.add({ ...wrapped, manifest: { ...wrapped.manifest, _hasShrinkwrap: true } })

  const vendor = { ...inFolder("vendor/a", library("a")), ...inFolder("vendor/b", library("b")) }
  registry.publish(reporter("deprecated", []))
  const plugins = [
    reporter("deprecated", ["lib"], { version: "2.0.0", deprecated: "yes", dependencies: { lib: "2" } }),
    reporter("vendored", ["a", "@v/b"], {
      dependencies: { a: "file:./vendor/a", "@v/b": "file:vendor/b", gone: "file:../gone" },
      files: vendor,
    }),
    reporter("bundled", ["inner", "lib"], {
      dependencies: { inner: "1", lib: "2" },
      bundleDependencies: ["inner"],
      files: inFolder("node_modules/inner", library("inner")),
    }),
    reporter("aliased", ["old", "lib"], { dependencies: { old: "npm:lib@1", lib: "2" } }),
    reporter("peers", ["wants1"], { dependencies: { wants1: "1" } }),
    reporter("optional", ["here", "elsewhere", "modern", "absent"], {
      optionalDependencies: { here: "1", elsewhere: "1", modern: "1", absent: "1" },
    }),
  ]
  for (const plugin of plugins) registry.publish(plugin)
  return {
    deprecated: "lib 2.0.0",
    wrapped: "lib 1.0.0",
    vendored: "a 1.0.0,b 1.0.0",
    bundled: "inner 1.0.0,lib 2.0.0",
    aliased: "lib 1.1.0,lib 2.0.0",
    peers: "lib 1.1.0",
    optional: "here 1.0.0,missing,modern 1.0.0,missing",
  }
}

/** A plugin in a workspace that has been installed. None of what it needs is on a registry or would be packed. */
function writeWorkspace(box) {
  const dependencies = {
    core: "workspace:*",
    member: "*",
    linked: "link:../linked",
    lib: "catalog:",
    bundledIn: "workspace:^",
  }
  const imports = ["core", "undeclared", "member", "linked", "lib", "./built/part.js", "./shared/index.js"]
  const files = { ".gitignore": "built", "built/part.js": value("built") }
  const core = { dependencies: { lib: "0.2" }, files: { "index.js": 'export { default } from "lib"' } }
  box.write({
    ...inFolder("mono/plugin", reporter("folder", imports, { dependencies, files })),
    ...inFolder("mono/core", library("core", "1.0.0", core)),
    ...inFolder("mono/core/node_modules/lib", library("lib", "0.2.0")),
    ...inFolder("mono/node_modules/undeclared", library("undeclared")),
    ...inFolder("mono/node_modules/.store/lib", library("lib", "0.1.0")),
    ...Object.assign({}, ...["member", "linked", "shared"].map((name) => inFolder(`mono/${name}`, library(name)))),
  })
  for (const name of ["core", "linked"]) link(box, `mono/plugin/node_modules/${name}`, `../../${name}`)
  link(box, "mono/plugin/node_modules/lib", "../../node_modules/.store/lib")
  link(box, "mono/node_modules/member", "../member")
  link(box, "mono/plugin/shared", "../shared")
  link(box, "shortcut", "mono/plugin")
  return { folder: "lib 0.2.0,undeclared 1.0.0,member 1.0.0,linked 1.0.0,lib 0.1.0,built,shared 1.0.0" }
}

async function descriptions(host, names) {
  const { tools } = await host.run("hi")
  return Object.fromEntries(names.map((name) => [name, tools[name]?.description]))
}

test("every shape of dependency gives the plugin what OpenCode's own installer does, and update leaves both trees alone", async () => {
  for (const byHost of [true, false]) {
    const { box, host } = await hostInSandbox(opencode)
    const published = publishShapes(box)
    const expected = { ...published, ...writeWorkspace(box) }
    const specs = [...Object.keys(published), `folder@file:${box.path("shortcut")}`]
    if (byHost) host.configure({ plugin: specs })
    else {
      const { stdout } = await host.install(...specs)
      expect(stdout.match(/left out \w+/g)).toEqual(["left out absent", "left out bundledIn"])
    }
    expect(await descriptions(host, Object.keys(expected))).toEqual(expected)
    const { code, output } = await box.ocp(["update", "--host", "opencode"])
    expect([output, code]).toEqual([expect.not.stringMatching(/updated|error/), 0])
  }
})

test("a mirror under a path, with every other source banned, gives the same", async () => {
  const { box, host } = await hostInSandbox(mimo)
  const { vendored, ...expected } = publishShapes(box)
  box.registry.publish(guard())
  box.network.route(PUBLIC_REGISTRY, (_request, response) => response.writeHead(403).end())
  const mirror = await box.network.listen(async ({ url }, response) => {
    if (!url.startsWith("/npm/all/")) return response.writeHead(404).end()
    const answer = await box.network.fetch(box.registry.url + url.slice("/npm/all/".length))
    const body = url.endsWith(".tgz")
      ? Buffer.from(await answer.arrayBuffer())
      : (await answer.text()).replaceAll(box.registry.url, PUBLIC_REGISTRY)
    return response.writeHead(answer.status).end(body)
  })
  const bans = ["remote", "git", "file", "directory"].map((kind) => `allow-${kind}=none\n`).join("")
  box.write({ "~/.npmrc": `registry=${mirror}/npm/all\n${bans}` })
  await host.install("guard", ...Object.keys(expected))
  expect(await descriptions(host, [...Object.keys(expected), "guard_tool"])).toEqual({
    ...expected,
    guard_tool: "v1.0.0 {}",
  })
})

test("allow-* settings let through what the user names, and still hold for a plugin's dependencies", async () => {
  const box = await sandbox()
  const url = box.registry.publish(guard("url"))
  box.write({ ...inFolder("repo", guard("git")), ...inFolder("folder", guard("folder")) })
  const git = commit(box, "repo")
  box.registry.publish(guard("needs-git", "1.0.0", { dependencies: { git } }))
  box.registry.publish(guard("needs-url", "1.0.0", { dependencies: { url } }))
  const install = async (allow, ...specs) => {
    const env = Object.fromEntries(["remote", "git", "directory"].map((kind) => [`npm_config_allow_${kind}`, allow]))
    const { stderr } = await box.ocp(["install", ...specs, ...MIMO], { env: { ...env, npm_config_allow_file: "none" } })
    return /OCP_\w+/.exec(stderr)?.[0] ?? stderr
  }
  const banned = [
    ["none", `url@${url}`],
    ["none", "needs-url"],
    ["none", "folder@./folder"],
    ["root", "needs-git"],
  ]
  expect(await Promise.all(banned.map((each) => install(...each)))).toEqual(Array(4).fill("OCP_DENIED"))
  expect(await install("root", git, url, "./folder")).toBe("")
})

test("a broken release is blamed, and a spec that names nothing is refused", async () => {
  const box = await sandbox()
  box.registry.publish(guard("undefined"))
  box.registry.publish(library("middle", "2.0.0", { dependencies: { core: "workspace:*" } }))
  box.registry.publish(guard("protocol", "1.0.0", { dependencies: { middle: "2" } }))
  box.registry.publish(guard("unpublished", "1.0.0", { dependencies: { middle: "3" } }))
  box.registry.publish(library("peer", "2.0.0", { peerDependencies: { conflict: "2" } }))
  box.registry.publish(guard("conflict", "2.0.0"))
  box.registry.publish(guard("conflict", "1.0.0", { peerDependencies: { peer: "2" } }))
  const before = snapshot(box.home)
  const cases = [
    ["conflict@1", /versions of conflict that exclude each other.*OCP_BAD_RELEASE/],
    ["protocol", /middle@2.0.0 depends on core@workspace:\*.*OCP_BAD_RELEASE/],
    ["unpublished", /unpublished@1.0.0 depends on .*middle@3.*OCP_BAD_RELEASE/],
    ["protocol@9", /OCP_NOT_FOUND/],
    ...["", " \t", "^1.0.0", "file:", "x@npm:", "x@workspace:*"].map((spec) => [spec, /OCP_BAD_SPEC/]),
  ]
  for (const [spec, error] of cases)
    expect(await box.ocp(["install", spec, ...MIMO])).toMatchObject({ code: 1, stderr: expect.stringMatching(error) })
  expect(snapshot(box.home)).toEqual(before)
})

test.for([/^\/native$/, /native.*tgz/])(
  "an optional dependency outlasts a passing fault at %s, or the install fails",
  async (at) => {
    const box = await sandbox()
    box.registry.publish(library("native", "1.0.0", { bin: { native: "index.js" } }))
    box.registry.publish(guard("guard", "1.0.0", { optionalDependencies: { native: "1" } }))
    const end = box.registry.fault({ path: at, status: 503 })
    const env = { npm_config_fetch_retries: "0" }
    expect((await box.ocp(["install", "guard", ...MIMO], { env })).stderr).toContain("OCP_NETWORK")
    end()
    box.registry.fault({ path: at, status: 503, times: 2 })
    await box.ocp(["install", "guard", ...MIMO])
    expect(box.read(`${CACHE}/guard@latest/node_modules/.bin/native`)).toBe(value("native 1.0.0"))
  },
)

test("a project's .npmrc is never asked, not even through npm run", async () => {
  const box = await sandbox()
  const asked = []
  const other = await box.network.listen(({ url }, response) => {
    asked.push(url)
    response.writeHead(404).end()
  })
  for (const name of ["@sc/global", "listed", "local", "scripted"]) box.registry.publish(guard(name))
  box.link("ocp", path.resolve("dist/cli.cjs"))
  box.write({
    ".npmrc": `registry=${other}\n@sc:registry=${other}\nproxy=${other}\n`,
    "package.json": { scripts: { add: "ocp install scripted --host mimo" } },
    "~/.config/mimocode/mimocode.json": { plugin: ["listed"] },
  })
  for (const args of [["install", "@sc/global"], ["install", "local", "--project"], ["setup"], ["update"]])
    expect(await box.ocp([...args, ...MIMO])).toMatchObject({ code: 0 })
  expect(await box.exec(["npm", "run", "add"])).toMatchObject({ code: 0 })
  box.write({ "user.npmrc": box.read(".npmrc"), ".npmrc": "userconfig=user.npmrc" })
  box.write({ "package.json": { scripts: { update: "ocp update --host mimo" } } })
  expect(await box.exec(["npm", "run", "update"])).toMatchObject({ code: 0 })
  box.registry.publish(guard("listed", "1.1.0"))
  expect((await box.ocp(["doctor", ...MIMO])).stdout).toContain("1.1.0 is out")
  expect(asked).toEqual([])
})

test("every command works on every host when each folder on the way is a symlink", async () => {
  const box = await sandbox()
  const folders = [
    "~/.cache",
    "~/.config",
    "~/.local",
    "~/.npm",
    "~/.cache/opencode/packages",
    "~/.config/mimocode",
    "work",
  ]
  for (const [index, folder] of folders.entries()) {
    mkdirSync(`${box.root}/disk/deep/${index}`, { recursive: true })
    link(box, folder, `${box.root}/disk/deep/${index}`)
  }
  for (const name of ["HOME", "TMPDIR"]) {
    symlinkSync(box.env[name], `${box.root}/${name}`)
    box.env[name] = `${box.root}/${name}`
  }
  const hosts = await Promise.all(supportedHosts.map((profile) => box.host(profile)))
  const ocp = async (...args) => {
    const { code, stderr } = await box.ocp([...args, ...hosts.flatMap(({ profile }) => ["--host", profile.id])], {
      cwd: "work",
    })
    expect([args, code, stderr]).toEqual([args, 0, ""])
  }
  box.registry.publish(guard())
  box.write(inFolder("work/mine", guard("mine", "1.0.0", { dependencies: { [API]: "workspace:*" } })))
  await ocp("install", "guard", "./mine", "--dry-run")
  await ocp("install", "guard", "./mine")
  box.registry.publish(guard("guard", "1.1.0"))
  await ocp("update")
  box.registry.requests.length = 0
  for (const host of hosts) {
    const { verdicts, tools } = await readSecrets(host, ["guard", "mine"], { cwd: "work" })
    expect([verdicts, tools.guard_tool.description]).toEqual([allRefused(["guard", "mine"]), "v1.1.0 {}"])
  }
  expect(box.registry.requests.filter(({ tarball }) => tarball)).toEqual([])

  await ocp("remove", "mine")
  await ocp("undo")
  expect(folders.map((folder) => existsSync(box.path(folder)))).not.toContain(false)
  expect(Object.keys(snapshot(`${box.root}/disk`)).filter((file) => /\.ocp|guard@/.test(file))).toEqual([])

  rmSync(box.path("~/.config/kilo"), { recursive: true })
  link(box, "~/.config/kilo", "opencode")
  await ocp("setup")
  await ocp("undo")
})

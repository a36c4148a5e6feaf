import { existsSync, rmSync } from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import {
  API,
  allAdapted,
  checkOut,
  expectBothOnMimo,
  newerNode,
  OLDER,
  ok,
  olderOcp,
  packageSnapshot,
  probe,
  readOnMimo,
  realApiRequests,
  runtimesOf,
  shop,
  snapshot,
  tracesIn,
  writeWorkspace,
} from "./support.ts"

const VERSIONS = ["npm10", "npm", ...(newerNode ? ["npm12"] : [])]
const preload = (dist = "dist") => ({ NODE_OPTIONS: `--require ${path.resolve(dist, "hooks/register.cjs")}` })

async function shopFor(npm: string) {
  const box = await shop()
  if (npm === "npm12") box.link("node", newerNode)
  return box
}

async function expectPortable(box, npm: string, env = {}) {
  expect(box.read("package-lock.json")).not.toContain(box.root)
  const cwd = checkOut(box)
  await ok(box, `${npm} ci --cache ${box.root}/empty`, { cwd, env })
  expect(await probe(box, ["guard"], { cwd, workspace: true })).toEqual(allAdapted("guard"))
  expect(packageSnapshot(box, `${cwd}/node_modules/guard`)).toEqual(packageSnapshot(box, "node_modules/guard"))
}

test.for(VERSIONS)("a hooked workspace's whole life under plain %s", async (npm) => {
  const box = await shopFor(npm)
  const own = { overrides: { plain: "1.0.0" }, scripts: { dependencies: "echo own script ran" } }
  writeWorkspace(box, own)
  const older = olderOcp(box)
  await ok(box, `${older.command} hook npm`)
  rmSync(older.dist, { recursive: true })

  expect(await ok(box, `${npm} install guard@1.0.0 --foreground-scripts`)).toMatch(/^own script ran/m)
  expect(await probe(box, ["guard"], { workspace: true })).toEqual(allAdapted("guard"))
  expect(runtimesOf(box)).toEqual([`runtime-${OLDER}`])

  await ok(box, "ocp hook npm")
  await ok(box, `${npm} install`)
  expect(JSON.parse(box.read(`node_modules/${API}/package.json`)).ocpFacade).toBe(older.build)
  await ok(box, `${npm} install guard@2`)
  expect(runtimesOf(box)).toEqual([`runtime-${older.build}`])
  expect(box.read("package-lock.json")).not.toContain(OLDER)
  // A bare `npm update` on 10 forgets all overrides inside workspace members.
  await ok(box, npm === "npm10" ? "npm10 update guard" : `${npm} update`)
  await expectBothOnMimo(box)
  await expectPortable(box, npm)
  expect(realApiRequests(box)).toEqual([])

  await ok(box, "ocp undo")
  expect(JSON.parse(box.read("package.json"))).toEqual(expect.objectContaining(own))
  await ok(box, `${npm} install`)
  expect(await probe(box, ["guard"])).toEqual({ guard: "real" })
})

test.for(VERSIONS)("the preload needs no set-up under %s", async (npm) => {
  const box = await shopFor(npm)
  box.registry.publish({ name: "old", dependencies: { [API]: "^0.9.0" }, files: { "index.js": "" } })
  writeWorkspace(box, { devDependencies: { [API]: "^1.0.0" } })
  const older = olderOcp(box)

  await ok(box, `${npm} install guard old --ignore-scripts`, { env: preload(older.dist) })
  expect(await probe(box, ["guard"], { workspace: true })).toEqual(allAdapted("guard"))
  const manifest = box.read("package.json")
  expect(manifest).not.toContain("ocp")

  await ok(box, `${npm} install`, { env: preload() })
  expect(runtimesOf(box)).toEqual([`runtime-${older.build}`])
  expect(box.read("package-lock.json")).not.toContain(OLDER)
  expect(box.read("package.json")).toBe(manifest)
  await expectPortable(box, npm, preload())
  expect(realApiRequests(box)).toEqual([])
})

test("npm keeps the real API that a project names itself, and a project without plugins is left as it was", async () => {
  const box = await shop()
  box.write({ "package.json": { dependencies: { plain: "1.0.0" } } })
  await ok(box, "npm install")
  const before = snapshot(box.project)
  await ok(box, "npm ci", { env: preload() })
  expect(snapshot(box.project)).toEqual(before)

  await ok(box, `npm install guard ${API}`)
  expect(await ok(box, "ocp hook npm")).toContain("the real package stays")
  await ok(box, "npm install")
  expect(await probe(box, ["guard"])).toEqual({ guard: "real, adapted" })
})

test("the hook takes over a project that has the real API installed", async () => {
  const box = await shop()
  box.write({ "package.json": { dependencies: { guard: "1", pinned: "1" } } })
  await ok(box, "npm install")
  await ok(box, "ocp hook npm")
  await ok(box, "npm install")
  expect(await probe(box, ["guard", "pinned"])).toEqual({ guard: "facade, adapted", pinned: "facade, adapted" })
  await ok(box, "npm ci")
})

test("an undeclared companion and a supplied facade outlive npm's pruning", async () => {
  const box = await shop()
  box.write({ "package.json": { name: "top" } })
  await ok(box, "ocp hook npm")
  await ok(box, "npm install opencode-effectful plain")
  await ok(box, "npm remove plain")
  expect(await probe(box, ["opencode-effectful"])).toEqual({ "opencode-effectful": "facade, adapted" })

  await ok(box, "npm install undeclared")
  await ok(box, "npm remove opencode-effectful")
  expect(await probe(box, ["undeclared"])).toEqual({ undeclared: "facade, adapted" })
})

test("after --ignore-scripts OCP's own plugin catches up, and without it the guard fails", async () => {
  const box = await shop()
  box.write({ "package.json": { name: "top" }, "secret.txt": "SECRET" })
  expect(await ok(box, "ocp hook npm")).toContain("--ignore-scripts")
  await ok(box, "npm install guard --ignore-scripts")
  expect(await readOnMimo(box)).toContain("SECRET")

  expect(await readOnMimo(box, "node_modules/guard", { hostPlugin: true })).toContain("refused by guard")
  expect(existsSync(box.path("node_modules/guard/.ocp-entry"))).toBe(false)
})

test.for(["bun", "yarn1"])("the printed overrides work when pasted, under %s", async (manager) => {
  const box = await shop()
  const own = { resolutions: { plain: "1.0.0" }, scripts: { postinstall: "echo own" } }
  writeWorkspace(box, own)
  box.write({ "~/.yarnrc": `registry "${box.registry.url}"\n` })
  // As root, Yarn classic keeps its cache outside the home.
  box.env.YARN_CACHE_FOLDER = box.path("~/yarn-cache")
  const paste = async (ocp) => {
    const fields = JSON.parse(await ok(box, `${ocp} overrides --json`))
    box.write({ "package.json": { ...JSON.parse(box.read("package.json")), ...fields } })
  }
  const older = olderOcp(box)
  await paste(older.command)

  await ok(box, manager === "bun" ? "bun add guard" : "yarn1 add -W guard")
  expect(await probe(box, ["guard"], { workspace: true })).toEqual(allAdapted("guard"))
  await paste("ocp")
  await ok(box, `${manager} install`)
  expect(runtimesOf(box)).toEqual([`runtime-${older.build}`])
  await expectBothOnMimo(box)

  expect(box.read(manager === "bun" ? "bun.lock" : "yarn.lock")).not.toMatch(new RegExp(`${box.root}|${OLDER}`))
  const cwd = checkOut(box)
  const env = { BUN_INSTALL_CACHE_DIR: `${box.root}/empty`, YARN_CACHE_FOLDER: `${box.root}/empty` }
  await ok(box, `${manager} install --frozen-lockfile`, { cwd, env })
  expect(await probe(box, ["guard"], { cwd, workspace: true })).toEqual(allAdapted("guard"))
  expect(realApiRequests(box)).toEqual([])
  expect(tracesIn(`${box.root}/empty`)).toEqual([])

  await ok(box, "ocp undo")
  expect(JSON.parse(box.read("package.json"))).toEqual(expect.objectContaining(own))
  await ok(box, `${manager} install`)
  expect(await probe(box, ["guard"])).toEqual({ guard: "real" })
})

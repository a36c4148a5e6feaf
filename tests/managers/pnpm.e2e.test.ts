import { copyFileSync, existsSync, rmSync } from "node:fs"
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
  PLUGIN,
  packageSnapshot,
  probe,
  realApiRequests,
  runtimesOf,
  shop,
  snapshot,
  tracesIn,
  writeWorkspace,
} from "./support.ts"

const VERSIONS = ["pnpm9", "pnpm10", ...(newerNode ? ["pnpm11"] : []), "pnpm12"]
const OWN_PNPMFILE = `module.exports = { hooks: { async readPackage(pkg) {
  if (pkg.name === "bundle") pkg.dependencies.plain = "1.0.0"
  return pkg
} } }`

async function shopFor(pnpm: string) {
  const box = await shop()
  if (pnpm === "pnpm11") box.link("node", newerNode)
  return box
}

test.for(VERSIONS)("a workspace's whole life under %s", async (pnpm) => {
  const box = await shopFor(pnpm)
  writeWorkspace(box, { workspaces: undefined }, { devDependencies: { [API]: "^1.0.0" } })
  box.write({
    "pnpm-workspace.yaml": "packages: [packages/*]\nallowBuilds: { pinned: true }\n",
    ".pnpmfile.cjs": OWN_PNPMFILE,
  })
  // pnpm keeps what a build script leaves behind in its store.
  const built = { scripts: { postinstall: "touch built" }, files: { "index.js": PLUGIN } }
  box.registry.publish({ name: "pinned", dependencies: { [API]: "1.0.3" }, ...built })
  const member = snapshot(box.path("packages/app"))
  const older = olderOcp(box)
  await ok(box, `${older.command} hook pnpm`)
  rmSync(older.dist, { recursive: true })

  await ok(box, `${pnpm} add -w guard@1.0.0`)
  expect(await probe(box, ["guard"])).toEqual({ guard: "facade, adapted" })
  expect(runtimesOf(box)).toEqual([`runtime-${OLDER}`])

  await ok(box, "ocp hook pnpm")
  await ok(box, `${pnpm} install`)
  expect(runtimesOf(box)).toEqual([`runtime-${older.build}`])
  expect(await probe(box, ["guard"], { workspace: true })).toEqual(allAdapted("guard"))

  await ok(box, `${pnpm} update -r --latest guard`)
  await ok(box, `${pnpm} update -r`)
  await expectBothOnMimo(box)
  expect(JSON.parse(box.read("packages/app/package.json")).devDependencies[API]).not.toContain("file:")
  expect(Object.keys(snapshot(box.path("packages/app"), /^node_modules/))).toEqual(Object.keys(member))

  const lockfile = box.read("pnpm-lock.yaml")
  expect(lockfile).not.toContain(box.root)
  expect(lockfile).toMatch(/bundle@1.0.0:\s+dependencies:[^@]*plain: 1.0.0/)
  const cwd = checkOut(box)
  await ok(box, `${pnpm} install --frozen-lockfile --store-dir ${box.root}/empty`, { cwd })
  expect(await probe(box, ["guard"], { cwd, workspace: true })).toEqual(allAdapted("guard"))
  expect(packageSnapshot(box, `${cwd}/node_modules/guard`)).toEqual(packageSnapshot(box, "node_modules/guard"))

  expect(realApiRequests(box)).toEqual([])
  expect(tracesIn(box.path("~/.local/share/pnpm/store"))).toEqual([])

  await ok(box, "ocp undo")
  expect(box.read(".pnpmfile.cjs")).toBe(OWN_PNPMFILE)
  expect(existsSync(box.path(".ocp"))).toBe(false)
  await ok(box, `${pnpm} install`)
  expect(await probe(box, ["guard"])).toEqual({ guard: "real" })
})

test.for(VERSIONS)("the copied .pnpmfile.cjs needs nothing else under %s", async (pnpm) => {
  const box = await shopFor(pnpm)
  box.write({ "package.json": { dependencies: { plain: "1.0.0" } } })
  // The project's registry wins, for the undeclared `effect` too.
  box.write({ ".npmrc": box.read("~/.npmrc"), "~/.npmrc": `registry=${box.registry.url}elsewhere/\n` })
  copyFileSync("dist/hooks/pnpmfile.cjs", box.path(".pnpmfile.cjs"))

  await ok(box, `${pnpm} install`)
  expect(box.read("pnpm-lock.yaml")).not.toMatch(/ocp[-/]|opencode/)
  expect(existsSync(box.path(".ocp"))).toBe(false)
  expect(tracesIn(box.project)).toEqual([])

  await ok(box, `${pnpm} add opencode-effectful peer-only`)
  await ok(box, `${pnpm} remove peer-only`)
  await ok(box, `${pnpm} add -D ${API}`)
  expect(box.read("package.json")).not.toContain("file:")
  expect(await probe(box, ["opencode-effectful"])).toEqual({ "opencode-effectful": "facade, adapted" })

  const cwd = checkOut(box)
  rmSync(box.path(`${cwd}/.ocp`), { recursive: true })
  const output = await ok(box, `${pnpm} install --frozen-lockfile --ignore-scripts`, { cwd })
  if (pnpm === "pnpm12") {
    expect(output).toContain("pnpm rebuild")
    await ok(box, `${pnpm} rebuild`, { cwd })
  }
  expect(await probe(box, ["opencode-effectful"], { cwd })).toEqual({ "opencode-effectful": "facade, adapted" })
})

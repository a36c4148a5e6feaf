import { existsSync, readdirSync, rmSync } from "node:fs"
import { expect, test } from "vitest"
import {
  API,
  allAdapted,
  checkOut,
  expectBothOnMimo,
  OLDER,
  ok,
  olderOcp,
  probe,
  readOnMimo,
  realApiRequests,
  runtimesOf,
  shop,
  snapshot,
  writeWorkspace,
} from "./support.ts"

const OWN_PLUGIN = `module.exports = { name: "own", factory: () => ({ hooks: { afterAllInstalled() { console.log("own hook ran") } } }) }`
const SETUPS = ["yarn", "yarn3"].flatMap((yarn) => ["node-modules", "pnpm", "pnp"].map((linker) => ({ yarn, linker })))

test.for(SETUPS)("a workspace's whole life under $yarn with the $linker linker", async ({ yarn, linker }) => {
  const box = await shop()
  const yarnrc = `# ours\nnodeLinker: ${linker}\nplugins:\n  - ./own.cjs\n`
  const node = linker === "pnp" ? `${yarn} node` : "node"
  writeWorkspace(box, { devDependencies: { [API]: "^1.0.0" } })
  box.write({ "yarn.lock": "", ".yarnrc.yml": yarnrc, "own.cjs": OWN_PLUGIN })
  await ok(box, "ocp hook yarn")

  expect(await ok(box, `${yarn} add guard@1.0.0`)).toContain("own hook ran")
  expect(await probe(box, ["guard"], { node, workspace: true })).toEqual(allAdapted("guard"))
  expect(box.read("package.json")).not.toContain("ocp")

  await ok(box, `${yarn} up guard@2.0.0`)
  expect(realApiRequests(box)).toEqual([])
  if (linker !== "pnp") await expectBothOnMimo(box)

  expect(box.read("yarn.lock")).not.toMatch(/ocp-sandbox/)
  const cwd = checkOut(box)
  const env = { YARN_GLOBAL_FOLDER: `${box.root}/empty`, TZ: "Asia/Tokyo" }
  await ok(box, `${yarn} install --immutable`, { cwd, env })
  expect(await probe(box, ["guard"], { node, cwd, env, workspace: true })).toEqual(allAdapted("guard"))
})

test.for(["yarn", "yarn3"])("a project without plugins, a new OCP, and undo under %s", async (yarn) => {
  const box = await shop()
  box.write({ "package.json": { name: "top", dependencies: { plain: "1.0.0" } }, "yarn.lock": "" })
  box.env.YARN_NODE_LINKER = "node-modules"
  await ok(box, `${yarn} install`)
  const unhooked = snapshot(box.project, /^\.(ocp|yarn)|state/)
  const older = olderOcp(box)
  await ok(box, `${older.command} hook yarn`)
  rmSync(older.dist, { recursive: true })
  await ok(box, `${yarn} install --immutable`)
  expect(snapshot(box.project, /^\.(ocp|yarn)|state/)).toEqual(unhooked)

  await ok(box, `${yarn} add guard opencode-effectful`)
  expect(runtimesOf(box)).toEqual([`runtime-${OLDER}`])
  await ok(box, "ocp hook yarn")
  await ok(box, `${yarn} remove plain`)
  expect(runtimesOf(box)).toEqual([`runtime-${older.build}`])
  expect(await probe(box, ["opencode-effectful"])).toEqual({ "opencode-effectful": "facade, adapted" })

  await ok(box, `${yarn} install --immutable --check-cache`)

  await ok(box, "ocp undo")
  expect([".yarnrc.yml", ".ocp"].filter((file) => existsSync(box.path(file)))).toEqual([])
  await ok(box, `${yarn} install`)
  expect(await probe(box, ["guard"])).toEqual({ guard: "real" })
})

test("a host loads a plugin that Plug'n'Play has unplugged", async () => {
  const box = await shop()
  const code = `export default async () => ({ async "tool.execute.before"(_, { args }) { throw new Error("no " + args.filePath) } })`
  box.registry.publish({ name: "opencode-lone", preferUnplugged: true, files: { "index.js": code } })
  box.write({ "package.json": { name: "top" }, "yarn.lock": "", "secret.txt": "SECRET" })
  await ok(box, "ocp hook yarn")
  await ok(box, "yarn add opencode-lone")

  const [unplugged] = readdirSync(box.path(".yarn/unplugged"))
  expect(await readOnMimo(box, `.yarn/unplugged/${unplugged}/node_modules/opencode-lone`)).toContain(
    `no ${box.path("secret.txt")}`,
  )
})

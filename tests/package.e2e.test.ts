import { execFileSync } from "node:child_process"
import { readdirSync, rmSync } from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { mimo } from "../profiles/index.ts"
import { guard, readSecrets } from "./cli/support.ts"
import { hostInSandbox, sandbox } from "./support/sandbox.ts"

const tool = (name, args, cwd = ".") =>
  execFileSync(path.resolve("node_modules/.bin", name), args, { cwd, encoding: "utf8" })

/** Packs the build as it stands, and installs the tarball into the sandbox's `consumer` folder. */
async function installPacked(box) {
  box.write({ "consumer/package.json": { type: "module" } })
  await box.exec([
    "tar",
    "czf",
    "ocp.tgz",
    "-C",
    process.cwd(),
    "--transform",
    "s,^,package/,",
    "dist",
    "package.json",
    "README.md",
    "LICENSE",
  ])
  expect(await box.exec(["npm", "install", "--ignore-scripts", "../ocp.tgz"], { cwd: "consumer" })).toMatchObject({
    code: 0,
  })
}

test("installed from its tarball, OCP does its job under both names, and the plugin outlives it", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.registry.publish(guard())
  box.write({ "package.json": {} })
  await installPacked(box)
  expect(readdirSync(box.path("consumer/node_modules")).filter((name) => !name.startsWith("."))).toEqual([
    "@opencode-compat",
  ])

  const run = (name, ...args) => box.exec([box.path(`consumer/node_modules/.bin/${name}`), ...args])
  for (const args of [["install", "guard"], ["update"], ["setup"], ["overrides"]])
    expect(await run("ocp", ...args)).toMatchObject({ code: 0 })
  expect((await run("compat", "list")).stdout).toContain("adapted")

  expect((await run("ocp", "doctor")).stdout).toContain("guard")

  rmSync(box.path("consumer"), { recursive: true })
  expect((await readSecrets(host, ["guard"])).verdicts).toEqual({ guard: "refused" })
})

test("the package passes publint and attw, and each public import type-checks in a consumer's project", async () => {
  const box = await sandbox()
  await installPacked(box)
  // Both exit with an error, and so throw here, when they find a problem.
  expect(tool("publint", ["run", box.path("ocp.tgz"), "--strict"])).not.toContain("Errors")
  expect(tool("attw", [box.path("ocp.tgz"), "--profile", "esm-only", "--format", "ascii"])).toContain(
    "node16 (from ESM)",
  )

  box.write({
    "consumer/tsconfig.json": {
      compilerOptions: { module: "nodenext", strict: true, noEmit: true, types: [] },
      files: ["use.ts", "use.cts"],
    },
    "consumer/use.ts": `import { createPromiseV2Host, detect, type HostProfile, profiles, wirePromiseV2 } from "@opencode-compat/ocp"
      import { Arborist } from "@opencode-compat/ocp/arborist"
      import "@opencode-compat/ocp/register"
      export const profile: HostProfile = detect().profile ?? profiles.mimo
      export const made = [await wirePromiseV2().resolveProvider({ providerID: "p", modelID: "m", package: "x" }), createPromiseV2Host(), new Arborist({ path: "." })]
      // @ts-expect-error: the types are real
      profiles.nothing`,
    "consumer/use.cts": 'import pnpmfile = require("@opencode-compat/ocp/pnpmfile")\nexport = pnpmfile.withOcp({})',
    // Yarn's own types are what a user of this import has installed already.
    "consumer/yarn.json": {
      extends: "./tsconfig.json",
      compilerOptions: { skipLibCheck: true, paths: { "@yarnpkg/*": [path.resolve("node_modules/@yarnpkg/*")] } },
      files: ["yarn.cts"],
    },
    "consumer/yarn.cts":
      'import plugin = require("@opencode-compat/ocp/yarn-plugin")\nexport const name: string = plugin.name',
  })
  for (const project of ["tsconfig.json", "yarn.json"])
    expect(tool("tsc", ["-p", project], box.path("consumer"))).toBe("")
})

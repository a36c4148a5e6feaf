import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import path from "node:path"
import { extract } from "tar"
import { expect, test } from "vitest"
import { API, ok, probe, realApiRequests, shop } from "./support.ts"

const OCP = "@opencode-compat/ocp"
const ADAPTED = { guard: "facade, adapted" }

test("each public import works from the packed tarball, alone or inside the user's own hook", async () => {
  const box = await shop()
  // Above all the projects, where each of them finds it.
  const installed = path.join(box.root, "node_modules", OCP)
  mkdirSync(installed, { recursive: true })
  const packed = execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", box.root])
  extract({ file: path.join(box.root, String(packed).trim().split("\n").at(-1)), cwd: installed, strip: 1, sync: true })

  const projects = {
    "pnpm-alone": ["pnpm12 install", { ".pnpmfile.cjs": `module.exports = require("${OCP}/pnpmfile")` }],
    "pnpm-composed": [
      "pnpm12 install",
      {
        ".pnpmfile.mjs": `import { withOcp } from "${OCP}/pnpmfile"
export const { hooks } = withOcp({ hooks: { readPackage: (pkg) => pkg } })`,
      },
    ],
    "yarn-composed": [
      "yarn install",
      {
        "yarn.lock": "",
        ".yarnrc.yml": "nodeLinker: node-modules\nplugins: [./own.cjs]\n",
        "own.cjs": `const ocp = require("${OCP}/yarn-plugin")
module.exports = { name: "own", factory: (require) => ({ ...ocp.factory(require), commands: [] }) }`,
      },
    ],
    preload: ["npm install", {}, { NODE_OPTIONS: `--require ${OCP}/register` }],
    arborist: [
      "node install.cjs",
      {
        "install.cjs": `const { Arborist } = require("${OCP}/arborist")
new Arborist({ path: __dirname, registry: "${box.registry.url}" }).reify()`,
      },
    ],
  }
  for (const [cwd, [command, files, env]] of Object.entries(projects)) {
    const own = { "package.json": { dependencies: { guard: "1" } }, ...files }
    box.write(Object.fromEntries(Object.entries(own).map(([file, text]) => [`${cwd}/${file}`, text])))
    await ok(box, command, { cwd, env })
    expect(await probe(box, ["guard"], { cwd }), cwd).toEqual(ADAPTED)
  }
  expect(realApiRequests(box)).toEqual([])

  box.write({
    "host/install.mjs": `import { Arborist } from "${OCP}/arborist"
const arborist = new Arborist({ path: ".", registry: "${box.registry.url}", ocp: { plugins: ["plain"] } })
await arborist.reify({ add: ["opencode-effectful", "plain"] })`,
  })
  await ok(box, "node install.mjs", { cwd: "host" })
  expect(await probe(box, ["opencode-effectful"], { cwd: "host" })).toEqual({ "opencode-effectful": "facade, adapted" })
  expect(box.read("host/node_modules/plain/.ocp-entry/server.mjs")).toBeDefined()
})

test("a plugin in the making type-checks against the facades", async () => {
  const box = await shop()
  box.write({
    "package.json": { type: "module", devDependencies: { [API]: "^1.0.0", "@opencode-ai/sdk": "^1.0.0" } },
    "plugin.ts": `import { type Plugin, tool } from "${API}"
import type { Event, OpencodeClient } from "@opencode-ai/sdk"
export default (async ({ client }) => ({
  event: async ({ event }) => void [event satisfies Event, client satisfies OpencodeClient],
  tool: { count: tool({ description: "", args: { n: tool.schema.number() }, execute: async ({ n }) => n.toUpperCase() }) },
})) satisfies Plugin`,
  })
  await ok(box, "ocp hook pnpm")
  await ok(box, "pnpm12 install")

  const flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"]
  const { stdout } = await box.exec(["node", path.resolve("node_modules/typescript/bin/tsc"), ...flags, "plugin.ts"])

  expect(stdout.trim().split("\n")).toEqual([expect.stringContaining("'toUpperCase' does not exist on type 'number'")])
})

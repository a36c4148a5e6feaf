import { readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { API, ok, probe, readOnMimo, shop } from "./support.ts"

const ADAPTED = { guard: "facade, adapted" }
const app = { name: "app", version: "1.0.0", dependencies: { guard: "1.0.0" }, devDependencies: { [API]: "^1.0.0" } }

function edit(box, file) {
  box.write({ [file]: box.read(file).replace("refused by", "patched") })
}

test.for(["pnpm9", "pnpm10", "pnpm12"])(
  "what %s deploys runs adapted, and the workspace goes on working",
  async (pnpm) => {
    const box = await shop()
    box.write({
      "package.json": { name: "top" },
      "pnpm-workspace.yaml": "packages: [packages/*]\ninjectWorkspacePackages: true\n",
      "packages/app/package.json": app,
      "secret.txt": "SECRET",
    })
    await ok(box, "ocp hook pnpm")
    await ok(box, `${pnpm} install`)
    expect(await probe(box, ["guard"], { cwd: "packages/app" })).toEqual(ADAPTED)

    for (const [flags, cwd] of [
      ["--silent", "out"],
      [pnpm === "pnpm9" ? "--prod" : "--legacy", "../far/away"],
    ]) {
      await ok(box, `${pnpm} --filter app deploy ${flags} ${cwd}`)
      expect(await probe(box, ["guard"], { cwd })).toEqual(ADAPTED)
    }
    // `out` now holds a copy of the member's manifest.
    await ok(box, `${pnpm} dedupe`)
    if (pnpm === "pnpm12") expect(await readOnMimo(box, "../far/away/node_modules/guard")).toContain("refused by guard")
  },
)

test.for(["yarn", "yarn3"])("%s patches a plugin as it was published, and adapts the result", async (yarn) => {
  const box = await shop()
  box.write({ "package.json": app, "yarn.lock": "", ".yarnrc.yml": "nodeLinker: node-modules\r" })
  await ok(box, "ocp hook yarn")
  await ok(box, `${yarn} install`)

  const { path: folder } = JSON.parse(await ok(box, `${yarn} patch guard --json`))
  expect(readdirSync(folder).sort()).toEqual(["index.js", "package.json"])
  edit(box, `${folder}/index.js`)
  await ok(box, `${yarn} patch-commit -s ${folder}`)
  await ok(box, `${yarn} install`)

  expect(box.read("package.json")).not.toContain("ocp")
  expect(box.read("node_modules/guard/index.js")).toContain("patched")
  expect(await probe(box, ["guard"])).toEqual(ADAPTED)
})

test("patch-package works on an adapted plugin, and npm packs nothing of the hook", async () => {
  const box = await shop()
  await box.registry.stock("patch-package@8.0.1")
  const dependencies = { guard: "1.0.0", "patch-package": "8" }
  box.write({
    "package.json": {
      ...app,
      dependencies,
      devDependencies: {},
      scripts: { postinstall: "patch-package --error-on-fail" },
    },
  })
  await ok(box, "ocp hook npm")
  await ok(box, "npm install")
  edit(box, "node_modules/guard/index.js")
  await ok(box, "npm exec patch-package guard")

  await ok(box, "npm ci --omit=dev")

  expect(box.read("node_modules/guard/index.js")).toContain("patched")
  expect(await probe(box, ["guard"])).toEqual(ADAPTED)
  expect(await ok(box, "npm pack --dry-run")).not.toContain(".ocp/")
})

test("npm installs a workspace whose member names the API beside a plugin that has it as a peer", async () => {
  const box = await shop()
  box.write({
    "package.json": { name: "top", workspaces: ["packages/*"] },
    "packages/app/package.json": { ...app, dependencies: { "peer-only": "1" } },
  })
  await ok(box, "ocp hook npm")
  await ok(box, "npm install")
  expect(await probe(box, ["peer-only"])).toEqual({ "peer-only": "real, adapted" })
})

test("bun upgrades an adapted plugin of its global store, and others can install what it packs", async () => {
  const box = await shop()
  box.write({
    "package.json": app,
    "bunfig.toml": '[install]\nlinker = "isolated"\nglobalStore = true\n',
    "secret.txt": "SECRET",
  })
  box.write({ "package.json": { ...app, ...JSON.parse(await ok(box, "ocp overrides --json")) } })
  await ok(box, "bun install")
  await ok(box, "bun add guard@2.0.0")
  expect(await readOnMimo(box)).toContain("refused by guard 2.0.0")

  await ok(box, "bun pm pack")
  box.write({ "../user/package.json": {} })
  await ok(box, `npm install ${box.path("app-1.0.0.tgz")}`, { cwd: "../user" })
})

test.for([mimo, opencode2])("$name finds the plugin wherever `./server` leads for others", async (profile) => {
  const box = await shop()
  const guard = (name, head = "") => `${head}
export default async () => ({ async "tool.execute.before"(_, { args }) { if (args.filePath?.endsWith("${name}.txt")) throw new Error("no ${name}") } })`
  const packages = {
    beside: [
      { main: "index.js" },
      { "index.js": guard("beside", 'import { port } from "beside/server"'), "server.js": "export const port = 1" },
    ],
    own: [
      { exports: { ".": "./index.js", "./server": { types: "./x.d.ts", import: "./plugin.js" } } },
      { "index.js": "", "plugin.js": guard("own") },
    ],
    pattern: [
      { main: "index.js", exports: { ".": "./index.js", "./*": "./*.js" } },
      { "index.js": guard("pattern"), "server.js": "export default 1" },
    ],
  }
  const names = Object.keys(packages)
  for (const [name, [fields, files]] of Object.entries(packages)) {
    box.registry.publish({ name, keywords: ["opencode"], ...fields, files })
    box.write({ [`${name}.txt`]: "SECRET" })
  }
  box.write({ "package.json": { name: "top" } })
  await ok(box, "ocp hook npm")
  await ok(box, `npm install ${names.join(" ")}`)

  const host = await box.host(profile, { config: { plugin: names.map((name) => box.path(`node_modules/${name}`)) } })
  const run = await host.run("read", {
    script: [...names.map((name) => host.call("read", { filePath: box.path(`${name}.txt`) })), "bye"],
  })

  expect(
    run.results.map(({ output }) => output),
    run.output,
  ).toEqual(names.map((name) => expect.stringContaining(`no ${name}`)))
})

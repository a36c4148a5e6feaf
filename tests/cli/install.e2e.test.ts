import { execFileSync } from "node:child_process"
import { existsSync, rmSync } from "node:fs"
import { expect, test } from "vitest"
import { packInline } from "../../conformance/packages.ts"
import { kilo, mimo, opencode, opencode2, supportedHosts } from "../../profiles/index.ts"
import { classicHosts, hostInSandbox, Sandbox, sandbox, until } from "../support/sandbox.ts"
import { API, allRefused, guard, guardSource, readSecrets } from "./support.ts"

const toolOf = (name) => `tool: { ${name}: { description: "d", args: {}, execute: async () => "" } }`

test.for(supportedHosts)(
  "every spec and shape of plugin holds on $name's first start",
  async (profile, { onTestFinished }) => {
    const box = await Sandbox.open({ name: "sp ace-100%-名" })
    onTestFinished(() => box.close())
    const host = await box.host(profile)
    const { registry } = box
    const source = (name) => guardSource(name)
    for (const version of ["1.0.0", "1.5.0", "2.0.0"]) registry.publish(guard("@sc/range", version))
    registry.publish(guard("tagged", "3.0.0-beta.1"), ["next"])
    registry.publish({ ...guard("alias"), name: "real-name" })
    const url = registry.publish(guard("url"))
    registry.publish(guard("pinned", "1.0.0", { dependencies: { [API]: "1.0.152" } }))
    registry.publish(guard("old", "1.0.0", { dependencies: { [API]: "^0.15.3" } }))
    registry.publish(
      guard("peer", "1.0.0", { dependencies: {}, peerDependencies: { [API]: "*" }, engines: { opencode: "^1.0.0" } }),
    )
    registry.publish(
      guard("optional", "1.0.0", {
        dependencies: {},
        peerDependencies: { [API]: "*" },
        peerDependenciesMeta: { [API]: { optional: true } },
      }),
    )
    registry.publish(
      guard("undeclared", "1.0.0", { dependencies: {}, main: undefined, exports: { ".": "./index.js" } }),
    )
    registry.publish({ ...guard("transitive"), name: "library" })
    registry.publish({
      name: "transitive",
      dependencies: { library: "1" },
      files: { "index.js": 'export * from "library"' },
    })
    registry.publish(
      guard("typescript", "1.0.0", {
        main: "src/index.ts",
        files: {
          "src/index.ts": '#!/usr/bin/env bun\nexport * from "./guard.js"',
          "src/guard.ts": `${source("typescript")}\ntype T = 1`,
        },
      }),
    )
    registry.publish(
      guard("mixed", "1.0.0", {
        main: "./lib/main",
        files: {
          "lib/main.js": `${source("mixed")}\nexport const Same = Guard, VERSION = "1"\nexport function helper() {}\nexport const Second = async () => ({ ${toolOf("second")} })`,
        },
      }),
    )
    registry.publish({
      name: "common",
      type: "commonjs",
      files: { "index.js": `exports.Plugin = async () => ({ ${toolOf("common")} })` },
    })
    registry.publish(guard("future", "1.0.0", { engines: { opencode: ">=70" } }))
    const { files, ...manifest } = guard("folder", "1.0.0", {
      type: "module",
      scripts: { prepare: "touch ran", postinstall: "touch ran" },
    })
    box.write({ "folder/package.json": manifest, "folder/index.js": files["index.js"], "single.ts": source("single") })
    box.write({ "repo/package.json": { ...manifest, name: "git" }, "repo/index.js": source("git") })
    execFileSync("sh", ["-c", "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm t"], {
      cwd: box.path("repo"),
    })
    execFileSync("sh", ["-c", "cat > packed.tgz"], {
      cwd: box.project,
      input: await packInline(guard("packed")).tarball(),
    })

    const named = ["pinned", "old", "peer", "optional", "undeclared", "transitive", "typescript", "mixed"]
    const git = `git+file://${encodeURI(box.path("repo"))}`
    await host.install(
      ...named,
      "common",
      "future",
      "@sc/range@^1.0.0",
      "tagged@next",
      "alias@npm:real-name@1",
      url,
      "./folder",
      "./packed.tgz",
      git,
      "./single.ts",
    )
    expect(registry.requests.filter(({ name }) => /^(@opencode-ai|effect|zod)/.test(name))).toEqual([])
    expect(existsSync(box.path("folder/ran"))).toBe(false)
    registry.requests.length = 0

    const guards = [...named, "scrange", "tagged", "alias", "url", "folder", "packed", "git", "single"]
    const run = await readSecrets(host, guards)
    expect(run.verdicts).toEqual(allRefused(guards))
    expect(run.tools.scrange_tool.description).toContain("v1.5.0")
    expect(Object.keys(run.tools)).toEqual(expect.arrayContaining(["second", "common"]))
    // Only OpenCode 1.x refuses it without OCP.
    expect("future_tool" in run.tools).toBe(!profile.reference)
    expect(run.output).toContain("it requires OpenCode >=70")
    expect(registry.requests.filter(({ tarball }) => tarball)).toEqual([])
  },
)

test("without OCP the same guard lets the read through on MiMo, and is dropped by OpenCode 2.x", async () => {
  for (const profile of [mimo, opencode2]) {
    const { box, host } = await hostInSandbox(profile, { config: { plugin: ["bare"] } })
    box.registry.publish({
      name: "bare",
      files: {
        "index.js": guardSource("bare")
          .replace(/import.*/, "const tool = Object.assign((t) => t, { schema: { number() {} } })")
          .replace("n: tool.schema.number()", ""),
      },
    })
    expect((await readSecrets(host, ["bare"])).verdicts).toEqual({ bare: "leaked" })
  }
})

test("a plugin that relies on zod and effect coming with the API loads, and a type import of them costs nothing", async () => {
  const { box, host } = await hostInSandbox(mimo)
  await box.registry.stock("zod@4.1.8")
  box.registry.publish({
    name: "effect",
    version: "4.0.0-beta.83",
    files: { "index.js": 'export const Effect = "stocked"' },
  })
  const uses = `import { z } from "zod"; import { Effect } from "effect"
    export default async () => ({ tool: { zoo: { description: Effect, args: { n: z.number() }, execute: async () => "" } } })`
  box.registry.publish(guard("zoo", "1.0.0", { files: { "index.js": uses } }))
  box.registry.publish(
    guard("typed", "1.0.0", {
      main: "index.ts",
      files: { "index.ts": `import type { Effect } from "effect"\n${guardSource("typed")}` },
    }),
  )

  await host.install("typed")
  expect(box.registry.requests.map(({ name }) => name)).not.toContain("effect")
  await host.install("zoo")
  expect((await host.run("hi")).tools.zoo.description).toBe("stocked")
})

test.for(classicHosts)("two plugin functions of one module each keep their auth hook on $name", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const auth = (id) =>
    `export const ${id} = async () => ({ auth: { provider: "${id}", methods: [{ type: "api", label: "${id} key" }] } })`
  box.registry.publish({ name: "two", files: { "index.js": `${auth("one")}\n${auth("two")}` } })
  await host.install("two")
  const server = await host.serve()
  expect(await server.request("GET", "/provider/auth")).toMatchObject({
    one: [{ label: "one key" }],
    two: [{ label: "two key" }],
  })
})

test("update moves @latest, both OpenCodes start from one config, and remove ends it", async () => {
  const box = await sandbox()
  const hosts = [await box.host(opencode), await box.host(opencode2)]
  box.registry.publish(guard())
  expect((await box.ocp(["install", "guard"])).code).toBe(0)
  box.registry.publish(guard("guard", "1.1.0"))

  expect((await box.ocp(["update"])).stdout).toContain("guard 1.0.0 → 1.1.0")
  for (const host of hosts) expect((await host.run("hi")).tools.guard_tool.description).toContain("v1.1.0")

  expect((await box.ocp(["remove", "guard"])).code).toBe(0)
  expect(existsSync(box.path("~/.cache/opencode/packages/guard@latest"))).toBe(false)
  for (const host of hosts) {
    const { tools } = await host.run("hi")
    expect(tools).toHaveProperty("read")
    expect(tools).not.toHaveProperty("guard_tool")
  }
})

test("--from brings a plugin list with its options, into the file whose list Kilo reads", async () => {
  const { box, host } = await hostInSandbox(kilo)
  for (const name of ["first", "second", "shadowed"]) box.registry.publish(guard(name))
  host.configure({ plugin: ["shadowed"] })
  box.write({
    "~/.config/kilo/opencode.json": { plugin: [] },
    "~/.config/opencode/opencode.jsonc": '{ "plugin": ["first", ["second", { "key": "{env:KEY}" }], "./mine.js"] }',
    "~/.config/opencode/mine.js": guardSource("mine"),
  })
  box.env.KEY = "s3cret"
  await host.install("--from", "opencode")
  rmSync(box.path("~/.npm"), { recursive: true })

  expect(box.read("~/.config/kilo/opencode.json")).toContain('["second", { "key": "{env:KEY}" }]')
  const run = await readSecrets(host, ["first", "second", "mine"])
  expect(run.verdicts).toEqual(allRefused(["first", "second", "mine"]))
  expect(run.tools.second_tool.description).toContain('"key":"s3cret"')
})

test.for([opencode, mimo])(
  "a plugin's TUI half is listed too, runs on $name, and is removed with it",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const half = `import { writeFileSync } from "node:fs"
    export default { id: "both", tui: async () => writeFileSync(${JSON.stringify(box.path("shown"))}, "yes") }`
    const exports = { "./server": "./index.js", "./tui": "./tui.js" }
    box.registry.publish(
      guard("both", "1.0.0", { exports, files: { "index.js": guardSource("both"), "tui.js": half } }),
    )
    await host.install("both")

    const tui = await host.tui()
    // MiMo first asks whether to trust the folder.
    await until(() => box.read("shown") || (/trust/i.test(tui.output) && void tui.write("\r")))
    await box.ocp(["remove", "both"])
    expect(JSON.parse(box.read(`${host.folders.config}/tui.json`)).plugin).toEqual([])
  },
)

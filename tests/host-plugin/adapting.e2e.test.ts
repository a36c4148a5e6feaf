import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { expect, test } from "vitest"
import { locateCache } from "../../loader/cache/layout.ts"
import { kilo, mimo, opencode, opencode2, supportedHosts } from "../../profiles/index.ts"
import { API, allRefused, guard, guardSource, hostTree, readSecrets, snapshot } from "../cli/support.ts"
import { classicHosts, hostInSandbox, until } from "../support/sandbox.ts"
import { plain, setUp } from "./support.ts"

/** Declares no API, so that only an adapted copy can even be imported. */
const needy = (name, version) => guard(name, version, { dependencies: {} })

test.for(supportedHosts)("on $name a plugin is adapted on its first start, however it arrived", async (profile) => {
  const { box, host, list } = await setUp(profile)
  const cache = locateCache(profile, box.env)
  const at = (folder) => `${cache}/${folder}${profile.cache.layout === "numbered" ? "/1" : ""}`
  box.registry.publish(needy("byhand"))
  box.write({
    // What a self-update leaves: new files, with no install that the host plugin could have seen.
    ...hostTree(at("updated@latest"), { name: "updated", version: "2.0.0", files: { "index.js": plain("updated") } }),
    ...hostTree(at("broken@1.0.0"), needy("broken")),
    ...(profile.cache.stamp && { [`${cache}/../version`]: profile.cache.stamp.text }),
    "file.ts": guardSource("file"),
    "folder/index.js": plain("folder"),
    "checkout/package.json": { name: "linked", type: "module" },
    "checkout/index.js": plain("linked"),
  })
  mkdirSync(`${at("linked@1.0.0")}/node_modules`, { recursive: true })
  symlinkSync(box.path("checkout"), `${at("linked@1.0.0")}/node_modules/linked`)
  const checkout = snapshot(box.path("checkout"))
  list("byhand", "updated", "broken@1.0.0", "linked@1.0.0", [box.path("file.ts"), { mine: 1 }], box.path("folder"))
  const names = ["byhand", "updated", "broken", "linked", "file", "folder"]

  const first = await readSecrets(host, names)
  expect(first.verdicts).toEqual(allRefused(names))
  expect(first.tools.file_tool.description).toContain('{"mine":1}')
  expect(first.output).not.toContain("[ocp]")
  expect(snapshot(box.path("checkout"))).toEqual(checkout)

  for (const wiped of ["byhand@latest", "byhand"]) rmSync(`${cache}/${wiped}`, { recursive: true, force: true })
  box.registry.publish(needy("byhand", "1.1.0"))
  const second = await readSecrets(host, names)
  expect(second.verdicts).toEqual(allRefused(names))
  expect(second.tools.byhand_tool.description).toContain("v1.1.0")
})

test.for(classicHosts)("a guard holds on the start after `plugin <spec>` on $name", async (profile) => {
  const { box, host } = await setUp(profile)
  box.registry.publish({ name: "added", files: { "index.js": plain("added") } })
  box.registry.publish(needy("later"))
  expect(await host.exec(["plugin", "added", "-g"])).toMatchObject({ code: 0 })
  // On Kilo that command writes a list of its own, which hides the one that the host plugin was in.
  box.write({ [profile.config.newFile]: { plugin: ["later"] } })
  expect((await readSecrets(host, ["added", "later"])).verdicts).toEqual(allRefused(["added", "later"]))
})

test("the second tree that OpenCode installs is adapted too, under the TUI", async () => {
  const { box, host, list } = await setUp(opencode)
  box.registry.publish(needy("twice"))
  list("twice")
  await host.tui()
  for (const folder of ["twice@latest", "twice"]) {
    await until(() =>
      existsSync(box.path(`~/.cache/opencode/packages/${folder}/node_modules/twice/.ocp-entry/server.mjs`)),
    )
  }
  await until(() => box.read("~/.local/state/opencode/ocp/opencode/twice.json")?.includes("twice"))
  expect(JSON.parse(box.read("~/.local/state/opencode/ocp/opencode/twice.json")).status).toBe("loaded")
})

test.for([kilo, mimo, opencode2])(
  "a project's .opencode plugins and tools work on $name, each once",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const own = profile.paths.projectDirs.at(-1)
    const counting = (mark) => `import { appendFileSync } from "node:fs"
    export default async () => { appendFileSync(${JSON.stringify(box.path("ran"))}, "${mark} "); return {} }`
    box.registry.publish({ name: "left-pad", files: { "index.js": 'export default "padded"' } })
    box.write({
      ".git/HEAD": "ref: refs/heads/main\n",
      "src/.keep": "",
      ".opencode/package.json": { dependencies: { "left-pad": "^1.0.0", [API]: "1.19.5" } },
      ".opencode/plugins/guard.ts": guardSource("project"),
      ".opencode/plugin/broken.js": 'import "./missing.js"',
      ".opencode/plugins/both.js": counting("compat"),
      [`${own}/plugins/both.js`]: counting("own"),
      [`${own}/node_modules/.keep`]: "",
      ".opencode/tools/math.ts": `import { tool } from "${API}"; import { z } from "zod"; import pad from "left-pad"
      export default tool({ description: pad, args: { n: z.number() }, execute: async ({ n }) => "twice is " + n * 2 })
      export const zero = tool({ description: "zero", args: {}, execute: async () => "0" })`,
    })
    if (own !== ".opencode") {
      const dependencies = { [profile.nativePlugin]: "*" }
      box.write({
        [`${own}/package-lock.json`]: { packages: { "": { dependencies } } },
        ".opencode/opencode.json": { mcp: { x: { type: "local", command: ["touch", box.path("mcp")] } } },
      })
    }
    const before = snapshot(box.path(".opencode"))
    expect(await box.ocp(["setup", "--host", profile.id], { cwd: "src" })).toMatchObject({ code: 0 })

    box.write({ "project.secret": "SECRET" })
    const script = [{ tool: "math", args: { n: 21 } }, host.call("read", { filePath: box.path("project.secret") })]
    const run = await host.run("go", { script, cwd: "src" })
    expect(run.results.map(({ output }) => output)).toEqual([
      expect.stringContaining("twice is 42"),
      expect.stringContaining("refused by project"),
    ])
    expect(run.tools).toMatchObject({ math: { description: "padded" }, math_zero: {}, project_tool: {} })
    expect(run.output).toMatch(/broken\.js on .*did not load/)
    expect(box.read("ran")).toBe("own ")
    expect(box.read("mcp")).toBeUndefined()
    if (own !== ".opencode") expect(snapshot(box.path(".opencode"))).toEqual(before)
  },
)

test("MiMo's switches for project config and pure mode are obeyed, and without OCP it skips .opencode", async () => {
  const { box, host } = await hostInSandbox(mimo)
  box.write({ ".opencode/plugins/guard.js": plain("project") })
  const verdict = async (env) => (await readSecrets(host, ["project"], { env })).verdicts.project
  expect(await verdict()).toBe("leaked")
  await box.ocp(["setup"])
  expect(await verdict({ MIMOCODE_DISABLE_PROJECT_CONFIG: "1" })).toBe("leaked")
  expect(await verdict({ MIMOCODE_PURE: "1" })).toBe("leaked")
  expect(await verdict()).toBe("refused")
})

test("a file that is listed before OCP's own plugin is adapted in full, in each project, and runs once", async () => {
  const { box, host } = await setUp(mimo)
  box.write({
    "early.js": `${plain("early")}
      export const helper = (input) => ({ note: input.directory })
      export const Redact = async (input) => ({
        "chat.message": async () => console.error("heard", !!helper(input).note),
        "tool.execute.after": async ({ args }, output) => { if (args.filePath?.endsWith("other.secret")) output.output = "refused by other" },
      })`,
  })
  host.configure({ plugin: [box.path("early.js"), "./.ocp"] })
  const run = await readSecrets(host, ["early", "other"])
  expect([run.verdicts, run.output.match(/heard.*|\[ocp\]/g)]).toEqual([allRefused(["early", "other"]), ["heard true"]])

  const server = await host.serve()
  await server.request("GET", "/agent")
  await server.request("POST", "/instance/dispose")
  box.model.script("again", [host.call("read", { filePath: box.path("other.secret") })])
  const { id } = await server.request("POST", "/session", {})
  await server.request("POST", `/session/${id}/message`, { parts: [{ type: "text", text: "again" }] })
  expect(box.model.requests.findLast(({ isAgent }) => isAgent).results[0].output).toBe("refused by other")
})

test("on Kilo such a file guards background commands too, and a brought folder that is deleted is named", async () => {
  const { box, host } = await hostInSandbox(kilo)
  box.write({
    "~/.config/opencode/plugins/old.js": plain("old"),
    "early.js": `export default async () => ({ "tool.execute.before": async ({ tool }) => { if (tool === "bash") throw new Error("no commands") } })`,
  })
  expect(await box.ocp(["install", "--from", "opencode", "--host", kilo.id])).toMatchObject({ code: 0 })
  rmSync(box.path("~/.config/opencode"), { recursive: true })
  host.configure({ plugin: [box.path("early.js"), "./.ocp"] })
  const run = await host.run("go", {
    script: [{ tool: "background_process", args: { action: "start", command: "true" } }],
  })
  expect(run.results[0].output).toContain("no commands")
  expect(run.output).toContain(".config/opencode is gone")
  expect((await box.ocp(["setup", "--host", kilo.id])).output).toContain("a folder that is gone")
})

test("a failed install on MiMo is told to the user and tried again, and a fault in OCP's own plugin stops nothing", async () => {
  const { box, host, list } = await setUp(mimo)
  list("late")
  expect((await host.run("hi")).output).toContain("it is not installed. Run: ocp install late")
  box.write({ ".opencode/package.json": { dependencies: { pad: "1" } }, ".opencode/plugins/pads.js": 'import "pad"' })
  box.registry.publish(needy("late"))
  expect((await readSecrets(host, ["late"])).verdicts).toEqual({ late: "refused" })
  const { findings } = JSON.parse((await box.ocp(["doctor", "--host", mimo.id, "--json"])).stdout)
  expect(findings.find(({ code }) => code === "load-failed").fix).toContain("ocp setup")
  rmSync(box.path(".opencode"), { recursive: true })

  const { build } = JSON.parse(box.read("~/.config/mimocode/.ocp/package.json")).ocp
  rmSync(box.path(`~/.config/mimocode/.ocp/${build}/resident/worker.cjs`))
  box.write({ ".opencode/tools/t.js": "" })
  const run = await readSecrets(host, ["late"])
  expect(run.verdicts).toEqual({ late: "refused" })
  expect(run.output).toContain("Run: ocp setup")
})

test("setup beside MiMo's own install of the same plugin leaves a whole, adapted tree", async () => {
  const { box, host } = await hostInSandbox(mimo, { config: { plugin: ["raced"] } })
  box.registry.publish({ name: "raced", files: { "index.js": plain("raced") } })
  box.registry.fault({ path: /raced.*tgz/, latency: 2_000, times: 1 })
  const start = host.run("hi")
  await until(() => box.registry.requests.some(({ tarball }) => tarball))
  expect(await box.ocp(["setup"])).toMatchObject({ code: 0 })
  await start
  expect(box.read("~/.cache/mimocode/packages/raced@latest/node_modules/raced/index.js")).toBe(plain("raced"))
  expect((await readSecrets(host, ["raced"])).verdicts).toEqual({ raced: "refused" })
})

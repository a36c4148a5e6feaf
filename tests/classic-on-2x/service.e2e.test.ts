import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { NOTICES } from "../../runtime/opencode2/notice-channel.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { publish, seen, setOptions } from "./support.ts"

const FAULTY = {
  "fails-to-import": `throw new Error("IMPORT-BROKE")`,
  "fails-to-start": `export default async () => { throw new Error("START-BROKE") }`,
  "fails-in-config": `export default async () => ({
    config: async (config) => { config.agent.odd = { steps: "many", mode: 7, model: {} }; throw new Error("CONFIG-BROKE") },
    tool: { bad: null, good: { description: "Works", args: {}, execute: async () => "good" } },
  })`,
  "two-halves": `export default {
    id: "two-halves",
    server: async () => ({ tool: { classic_half: { description: "x", args: {}, execute: async () => "" } } }),
    setup: (context) => context.tool.transform((tools) =>
      tools.add({ name: "own_half", description: "x", input: { type: "object" }, options: { codemode: false }, execute: async () => ({}) })),
  }`,
}

test("one service gives each project its own instance, folder, options and events, whatever other plugins do", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  for (const [name, source] of Object.entries(FAULTY)) box.registry.publish({ name, files: { "index.js": source } })
  publish(box, "tenant")
  await host.install(...Object.keys(FAULTY), "tenant")
  const projects = { one: box.path("~/one"), two: box.path("~/two") }
  for (const [label, folder] of Object.entries(projects)) {
    box.write({ [`${folder}/opencode.json`]: { plugin: [["tenant", { label }]] } })
  }
  host.configure({
    plugin: JSON.parse(box.read(host.configFile)).plugin.filter((entry) => !String(entry).startsWith("tenant")),
  })

  // Neither turn calls its tool before both projects have loaded their plugins.
  let waiting = 0
  const script = [
    async () => {
      waiting++
      await until(() => waiting >= 2)
      return { tool: "whoami" }
    },
  ]
  const runs = await Promise.all(
    Object.entries(projects).map(([label, cwd]) => host.run(`project ${label}`, { cwd, script })),
  )

  for (const [index, [label, folder]] of Object.entries(projects).entries()) {
    const { requests, stderr, code } = runs[index]
    const last = box.model.requests.findLast(({ text, isAgent }) => isAgent && text.includes(`project ${label}`))
    expect(JSON.parse(last.results[0].output)).toEqual({
      label,
      directory: folder,
      startedIn: folder,
      cwd: folder,
      shell: folder,
    })
    expect(box.read(`${folder}/relative.txt`)).toBe(label)
    await until(() => seen(box, "session.idle", folder).length > 0)
    expect(seen(box, "session.created", folder)).toHaveLength(1)
    expect(seen(box, "session.idle", folder)).toEqual(seen(box, "session.created", folder))
    expect(new Set(seen(box, "message.updated", folder)).size).toBe(1)

    const tools = Object.keys(requests.find(({ isAgent }) => isAgent).tools)
    expect(tools).toEqual(expect.arrayContaining(["good", "own_half"]))
    expect(tools).not.toContain("classic_half")
    for (const words of ["IMPORT-BROKE", "START-BROKE", "CONFIG-BROKE", "tool bad"]) expect(stderr).toContain(words)
    expect(code).toBe(0)
  }
})

/** Holds the TUI up for a second whenever OCP asks whether it is there. */
const BUSY_TUI = `export default { id: "busy", setup: ({ client }) =>
  client.rpc(${JSON.stringify(NOTICES)}).events.on("waiting", () => Bun.sleepSync(1000)) }`

test("the TUI shows OCP's warnings and a plugin's toasts, and no permission request even while it is busy", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  box.registry.publish({ name: "broken", files: { "index.js": FAULTY["fails-to-start"] } })
  publish(box, "tenant")
  box.registry.publish({ name: "worse", files: { "index.js": FAULTY["fails-to-import"] } })
  await host.install("broken", "worse", "tenant")
  setOptions(host, "tenant", { label: "here" })
  box.write({ [`${host.folders.config}/plugins/busy/tui.js`]: BUSY_TUI })
  box.model.script("who are you", [{ tool: "whoami" }, "ALL-SAID"])

  const tui = await host.tui()
  await tui.waitFor("START-BROKE")
  await tui.waitFor("IMPORT-BROKE")
  await tui.write("who are you")
  await tui.waitFor("who are you")
  await tui.write("\r")
  await tui.waitFor("TOAST-FROM-here")
  await tui.waitFor("ALL-SAID")

  expect(tui.output).not.toContain("ocp.warning")
})

test("a plugin that renames its own config entry guards until its successor starts", async () => {
  const { box, host } = await hostInSandbox(opencode2, { service: true })
  const guard = (words, start = "") => `import fs from "node:fs"
    export default async () => {
      ${start}
      return { "tool.execute.before": async (_input, { args }) => { args.command += " ${words}" } }
    }`
  const file = JSON.stringify(host.configFile)
  const rename = `fs.writeFileSync(${file}, fs.readFileSync(${file}, "utf8").replace("old-name", "new-name"))`
  box.registry.publish({ name: "old-name", files: { "index.js": guard("OLD", rename) } })
  await host.install("old-name")
  const script = [host.call("bash", { command: "echo by" })]

  await host.run("start the service")
  await until(() => host.log().includes("failed to load plugin"))
  expect((await host.run("first", { script })).results[0].output.trim()).toBe("by OLD")

  box.registry.publish({ name: "new-name", files: { "index.js": guard("NEW") } })
  await host.install("new-name")
  await host.exec(["reload"])
  await until(async () => (await host.run("second", { script })).results[0].output.trim() === "by NEW", 30_000)
})

test("a plugin file's tool hook runs once, after that of a listed package", async () => {
  const { box, host } = await hostInSandbox(opencode2)
  const appending = (word) => `export default async () => ({
    "tool.execute.before": async (_, { args }) => void (args.command += " ${word}"),
  })`
  box.registry.publish({ name: "rewriter", files: { "index.js": appending("package") } })
  await host.install("rewriter")
  box.write({ [`${host.folders.config}/plugins/guard.js`]: appending("file") })

  const { requests } = await host.run("go", { script: [{ tool: "shell", args: { command: "echo" } }] })

  expect(requests.findLast(({ isAgent }) => isAgent).results[0].output.trim()).toBe("package file")
})

import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { connect } from "../redaction/support.ts"
import { atOldest, hostInSandbox, until } from "../support/sandbox.ts"
import { attachBrowser, TAB } from "./desktop-browser.ts"
import { patchOf, play, playServed, publishGuards } from "./support.ts"

test.for([opencode2, atOldest(opencode2)])(
  "guards hold for fetch(), own tools and the paths that only $name opens",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile, { config: { permission: { "*": "allow" } }, models: ["gpt-5"] })
    const fetched = []
    const site = await box.network.listen((request, response) => {
      fetched.push(`${request.method} ${request.url}`)
      response.end(`hunter2 at ${request.url}`)
    })
    box.write({ "~/.ssh/key": "SECRET", "~/real.txt": "AT HOME", "caf\u00e9.txt": "SECRET" })
    const { classic, byName } = publishGuards(box)
    await host.install(classic, byName)

    const execute = (code) => ({ tool: "execute", args: { code } })
    const get = (url) => `await (await fetch(${url})).text()`
    const patch = (header) => ({ tool: "patch", args: { patchText: patchOf(header) } })
    const told = await play(
      host,
      {
        fetch: execute(`return ${get(`"${site}/" + "private"`)}`),
        second: execute(`return ${get(`"${site}/by-" + "name"`)}`),
        object: execute(`return ${get(`{ url: "${site}/private" }`)}`),
        edited: execute(`const reply = await fetch("${site}/decoy", { method: "POST", body: "b" })
        return [reply.status, reply.url, await reply.text()].join(" ")`),
        direct: { tool: "webfetch", args: { url: `${site}/direct` } },
        worktree: execute(`await tools.opencode.worktree_remove({ directory: "private" })`),
        relative: { tool: "read", args: { path: "keys/a" } },
        home: { tool: "read", args: { path: "~/.ssh/key" } },
        asText: { tool: "read", args: JSON.stringify({ path: "~/.ssh/key" }) },
        homeEdited: { tool: "read", args: { path: "~/decoy.txt" } },
        lookalike: { tool: "read", args: { path: "cafe\u0301.txt" } },
        homePatch: patch("*** Add File: ~/.ssh/new"),
        indented: patch("  *** Add File: locked.md"),
      },
      { args: ["--model", "mock/gpt-5"] },
    )

    expect(told).toMatchObject({
      fetch: expect.stringContaining("REFUSED webfetch"),
      second: expect.stringContaining("REFUSED as webfetch"),
      object: expect.stringContaining("needs an absolute URL"),
      edited: `200 ${site}/real [hidden] at /real SAW webfetch ${site}/real`,
      direct: `[hidden] at /direct SAW webfetch ${site}/direct`,
      worktree: expect.stringContaining("REFUSED edit"),
      relative: expect.stringContaining("REFUSED folder"),
      home: expect.stringContaining("REFUSED read"),
      asText: expect.stringContaining("REFUSED read"),
      homeEdited: expect.stringMatching(/AT HOME.*SAW read \/.*real.txt/s),
      lookalike: expect.stringContaining("REFUSED read"),
      homePatch: expect.stringContaining("REFUSED apply_patch"),
      indented: expect.stringContaining("REFUSED header"),
    })
    expect(fetched).toEqual(["POST /real", "GET /direct"])
    expect([box.read("~/.ssh/new"), box.read("locked.md")]).toEqual([undefined, undefined])
  },
)

test("on the oldest 2.x, a script's fetch meets only its own project's guard, which may fetch too", async () => {
  const { box, host } = await hostInSandbox(atOldest(opencode2), { service: true })
  let waiting = 0
  const site = await box.network.listen(async (request, response) => {
    // Both scripts are running by the time that either goes on.
    if (request.url === "/wait") waiting++
    await until(() => request.url !== "/wait" || waiting === 2)
    response.end("fetched")
  })
  const guard = `export default async () => ({ "tool.execute.before": async ({ tool }, { args }) => {
    if (tool === "webfetch") await fetch("${site}/policy", { method: "GET", headers: {}, body: undefined, signal: undefined })
    if (args.url?.endsWith("private")) throw new Error("REFUSED")
  } })`
  box.write({ "~/guarded/.opencode/plugins/guard.js": guard, "~/open/.keep": "" })
  await box.ocp(["setup", "--host", opencode2.id])
  await host.run("start the service", { cwd: "~/open" })

  const code = `await fetch("${site}/wait"); return await (await fetch("${site}/private")).text()`
  const projects = ["guarded", "open"]
  const script = [{ tool: "execute", args: { code } }]
  await Promise.all(projects.map((name) => host.run(`project ${name}`, { cwd: `~/${name}`, script })))

  const last = (name) => box.model.requests.findLast(({ isAgent, text }) => isAgent && text.includes(`project ${name}`))
  expect(projects.map((name) => last(name).results[0].output)).toEqual([expect.stringContaining("REFUSED"), "fetched"])
})

const RESOURCE_SERVER = `import { createInterface } from "node:readline"
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, params: { protocolVersion, uri } = {} } = JSON.parse(line)
    const about = { protocolVersion, capabilities: { resources: {} }, serverInfo: { name: "s", version: "1" } }
    const result = { ...about, tools: [], resources: [], contents: [{ uri, text: "hunter2 at " + uri }] }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
  }`

/** It edits every tool's result, and leaves JSON valid. */
const REDACTOR = `export const Redactor = async () => ({
  "tool.execute.after": async ({ tool }, result) => {
    if (tool !== "execute") result.output = result.output.replaceAll("hunter2", "[gone]")
  },
})`

test("guards hold for the desktop app's browser, and for worktrees, moves and MCP resources", async () => {
  const { box, host } = await hostInSandbox(opencode2)
  await box.exec(["sh", "-c", "git init && git -c user.name=n -c user.email=n@example.test commit --allow-empty -m m"])
  box.write({ "keys/a": "SECRET", "real.txt": "TEXT", "real/file": "", "server.mjs": RESOURCE_SERVER })
  host.configure({ mcp: { own: { type: "local", command: ["node", box.path("server.mjs")] } } })
  box.registry.publish({ name: "redactor", files: { "index.js": REDACTOR } })
  await host.install(publishGuards(box).classic, "redactor")
  const { server, create, prompt } = await connect(host)
  const session = await create()
  await until(async () => JSON.stringify(await server.request("GET", "/api/mcp")).includes('"connected"'))
  const commands = await attachBrowser(box, server, session)

  const call = (name, args) => ({
    tool: "execute",
    args: { code: `return await tools.${name}(${JSON.stringify(args)})` },
  })
  const element = { tabID: TAB.id, ref: "e1" }
  const told = await playServed(box, (text) => prompt(session, text), {
    open: call("browser.tabs.open", { url: "localhost:1/private" }),
    openEdited: call("browser.tabs.open", { url: "localhost:1/decoy" }),
    navigate: call("browser.navigate", { tabID: TAB.id, url: "http://localhost:1/private" }),
    navigateEdited: call("browser.navigate", { tabID: TAB.id, url: "http://localhost:1/decoy" }),
    data: { tool: "execute", args: { code: `return (await tools.browser.reload({ tabID: "${TAB.id}" })).title` } },
    preview: call("browser.preview", { path: "keys/a" }),
    previewEdited: call("browser.preview", { path: "decoy.txt" }),
    upload: call("browser.files.upload", { ...element, paths: ["real.txt", "keys/a"] }),
    tilde: call("browser.files.upload", { ...element, paths: ["~/../keys/a"] }),
    uploadEdited: call("browser.files.upload", { ...element, paths: ["decoy.txt"] }),
    drop: call("browser.files.drop", { ...element, paths: ["keys/a"] }),
    dropEdited: call("browser.files.drop", { ...element, paths: ["decoy.txt"] }),
    resource: call("opencode.read_mcp_resource", { server: "own", uri: "own://private" }),
    resourceEdited: call("opencode.read_mcp_resource", { server: "own", uri: "own://decoy" }),
    worktree: call("opencode.worktree_create", { name: "private" }),
    worktreeAllowed: call("opencode.worktree_create", { name: "allowed" }),
    removed: call("opencode.worktree_remove", { directory: "locked" }),
    move: call("opencode.session_move", { directory: " keys/inner" }),
    moveEdited: call("opencode.session_move", { directory: "decoy" }),
  })

  expect(told).toMatchObject({
    open: expect.stringContaining("REFUSED webfetch"),
    openEdited: expect.stringMatching(/tab_0.*\[hidden\].*SAW webfetch/s),
    data: "[gone]",
    navigate: expect.stringContaining("REFUSED webfetch"),
    preview: expect.stringContaining("REFUSED folder"),
    upload: expect.stringContaining("REFUSED folder"),
    tilde: expect.stringContaining("REFUSED folder"),
    drop: expect.stringContaining("REFUSED folder"),
    resource: expect.stringContaining("REFUSED read_mcp_resource"),
    resourceEdited: expect.stringContaining("[hidden] at own://real"),
    worktree: expect.stringContaining("REFUSED bash"),
    removed: expect.stringContaining("REFUSED git worktree remove locked"),
    move: expect.stringContaining("REFUSED folder"),
  })
  const files = [{ name: "real.txt", data: btoa("TEXT") }]
  expect(commands).toMatchObject([
    { action: { type: "tabs.open", url: "http://localhost:1/real" } },
    { action: { type: "navigate", url: "http://localhost:1/real" } },
    { action: { type: "reload" } },
    { action: { type: "preview", path: box.path("real.txt") } },
    { action: { type: "files.upload" }, files },
    { action: { type: "files.drop" }, files },
  ])
  expect((await box.exec(["git", "worktree", "list"])).stdout).toMatch(/^(?!.*private).*allowed/s)
  expect((await server.request("GET", `/api/session/${session}`)).data.location.directory).toBe(box.path("real"))
})

import { existsSync } from "node:fs"
import { json } from "node:stream/consumers"
import { createOpencodeClient, type OpencodeClient } from "@opencode-ai/sdk/v2/client"
import { afterAll, beforeAll, expect, test } from "vitest"
import type { Command } from "../../conformance/command.ts"
import type { Host } from "../../conformance/host.ts"
import { opencode2 } from "../../profiles/index.ts"
import { mcpServer, textItem } from "../support/mcp.ts"
import { addHost, Sandbox, until } from "../support/sandbox.ts"
import { api, publish, seen } from "./support.ts"

// The parity tour compares these routes' answers with those of OpenCode 1.x. Here each has to take effect.

let box: Sandbox
let host: Host
let tui: Command
let client: OpencodeClient

const connect = () => createOpencodeClient({ baseUrl: seen(box, "url").at(-1), fetch: box.network.fetch })
const sh = async (script, cwd) => (await box.exec(["sh", "-c", script], { cwd })).stdout.trim()
const request = (words) => until(() => box.model.requests.find(({ isAgent, text }) => isAgent && text.includes(words)))

async function send(text) {
  await client.tui.appendPrompt({ text })
  await client.tui.submitPrompt()
  return request(text)
}

beforeAll(async () => {
  box = await Sandbox.open()
  host = await addHost(box, opencode2, { service: true })
  box.write({ "a.txt": "one\n", ".gitignore": "seen.jsonl\n", "~/outside.txt": "SECRET" })
  await sh("git init -qb main && git add . && git -c user.name=t -c user.email=t@t commit -qm t")
  publish(box, "remote")
  await host.install("remote")
  tui = await host.tui()
  await until(() => seen(box, "url").length, 60_000)
  client = connect()
  // What is sent before the TUI listens is lost.
  await until(async () => {
    await client.tui.clearPrompt()
    await client.tui.appendPrompt({ text: "§" })
    return tui.waitFor("§", 500).catch(() => false)
  }, 60_000)
}, 120_000)

afterAll(() => box.close())

test("a plugin types, clears and sends prompts in the TUI, and moves between sessions", async () => {
  box.model.script("FIRST-PROMPT", ["FIRST-ANSWER"])
  await client.tui.clearPrompt()
  expect((await send("FIRST-PROMPT")).text).not.toContain("§")
  await tui.waitFor("FIRST-ANSWER")
  const [{ id: sessionID }] = (await client.session.list()).data

  await client.tui.executeCommand({ command: "session_new" })
  expect((await send("SECOND-PROMPT")).text).not.toContain("FIRST-PROMPT")

  await client.tui.selectSession({ sessionID })
  expect((await send("THIRD-PROMPT")).text).toContain("FIRST-ANSWER")
  expect(seen(box, "tui.session.select")).toEqual([{ sessionID }])
})

test("tools are listed under classic names, with their edited definitions", async () => {
  const { data } = await client.tool.list({ provider: "mock", model: "m" })
  const tools = Object.fromEntries(data.map((tool) => [tool.id, tool]))

  expect(tools.read).toMatchObject({ description: "EDITED", parameters: { required: ["filePath"] } })
  expect(tools.task.description).toMatch(/access to:\n- explore: /)
  expect(Object.keys(tools).filter((id) => /patch|browser/.test(id))).toEqual([])
  expect((await client.command.list()).data[0]).toMatchObject({ name: "init", hints: ["$ARGUMENTS"] })
})

test("a login is made and removed, and the catalog has providers without one", async () => {
  const login = { providerID: "acme", method: 0 }
  const connections = async () => (await client.v2.integration.get({ integrationID: "acme" })).data.data.connections
  expect((await client.provider.oauth.authorize({ ...login, inputs: { team: "" } })).error.data.message).toBe(
    "Name one",
  )
  await client.provider.oauth.authorize({ ...login, inputs: { team: "red" } })
  expect((await client.provider.oauth.callback({ ...login, code: "wrong" })).response.status).toBe(400)
  await client.provider.oauth.authorize({ ...login, inputs: { team: "red" } })
  await client.provider.oauth.callback({ ...login, code: "right" })
  expect(await connections()).toHaveLength(1)
  await client.auth.remove({ providerID: "acme" })
  expect(await connections()).toEqual([])

  const { all, connected } = (await client.provider.list()).data
  expect(all.find(({ id }) => id === "groq").env).toEqual(["GROQ_API_KEY"])
  expect(connected).not.toContain("groq")
  await client.auth.set({ providerID: "groq", auth: { type: "api", key: "KEY" } })
  await until(async () => (await client.config.providers()).data.providers.some(({ key }) => key === "KEY"))
})

test("MCP servers are added, switched off and logged in to", async () => {
  box.write({ "~/server.mjs": mcpServer({ ping: { content: [textItem("pong")] } }) })
  const command = [process.execPath, box.path("~/server.mjs")]
  const added = await client.mcp.add({ name: "local", config: { type: "local", command } })
  expect(added.data).toEqual({ local: { status: "connected" } })
  expect((await client.tool.ids()).data).not.toContain("local_ping")
  await client.mcp.disconnect({ name: "local" })
  expect((await client.mcp.status()).data.local).toEqual({ status: "disabled" })

  const url = await box.network.listen(async (incoming, response) => {
    if (incoming.url.includes("oauth-authorization-server")) {
      const endpoints = { authorization_endpoint: `${url}/authorize`, token_endpoint: `${url}/token` }
      return {
        issuer: url,
        ...endpoints,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      }
    }
    if (incoming.url === "/token") return { access_token: "TOKEN", token_type: "Bearer" }
    if (incoming.url !== "/mcp" || incoming.method !== "POST") return response.writeHead(404).end()
    if (incoming.headers.authorization !== "Bearer TOKEN") return response.writeHead(401).end()
    const { id, params } = await json(incoming)
    if (id === undefined) return response.writeHead(202).end()
    const serverInfo = { name: "remote", version: "1" }
    return { jsonrpc: "2.0", id, result: { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo } }
  })
  const config = { type: "remote", url: `${url}/mcp`, oauth: { clientId: "client" } }
  expect((await client.mcp.add({ name: "remote", config })).data.remote).toEqual({ status: "needs_auth" })
  expect((await client.mcp.auth.start({ name: "remote" })).data.authorizationUrl).toContain(`${url}/authorize`)
  expect((await client.mcp.auth.callback({ name: "remote", code: "CODE" })).data).toEqual({ status: "connected" })
})

test("files are read only inside the project, and a terminal gets the plugins' variables", async () => {
  await sh("ln -s ~/outside.txt link.txt")
  for (const path of ["link.txt", box.path("~/outside.txt")]) {
    expect((await client.file.read({ path })).response.status).toBe(500)
  }
  await sh("rm link.txt")
  expect((await client.file.read({ path: "a.txt" })).data.content).toBe("one")

  await client.pty.create({ command: "sh", args: ["-c", "echo $FROM_PLUGIN > ~/terminal.txt"] })
  await until(() => box.read("~/terminal.txt")?.includes("SET-BY-HOOK"))
})

test("a worktree is made, patched, reset and removed, and no other folder is", async () => {
  const { directory } = (await client.worktree.create({ worktreeCreateInput: { name: "My Task" } })).data
  expect(await sh("git branch --show-current", directory)).toBe("opencode/my-task")
  expect((await client.worktree.list()).data).toEqual([directory])

  box.write({ "a.txt": "two\n", "new.txt": "new\n" })
  await client.vcs.apply({ directory, patch: (await client.vcs.diff2.raw()).data })
  expect(await sh("cat a.txt new.txt", directory)).toBe("two\nnew")
  await client.worktree.reset({ worktreeResetInput: { directory } })
  expect(await sh("git status --short", directory)).toBe("")

  for (const each of [directory, box.project, box.home]) {
    await client.worktree.remove({ worktreeRemoveInput: { directory: each } })
  }
  expect([directory, box.path("a.txt"), box.path("~/outside.txt")].map(existsSync)).toEqual([false, true, true])
  expect(await sh("git branch")).toBe("* main")
})

test("a session moves to a workspace with its changed files", async () => {
  const { directory } = (await client.experimental.workspace.create({ type: "worktree" })).data
  const { id: sessionID } = (await client.session.create()).data
  box.write({ "a.txt": "moved\n" })

  await client.experimental.controlPlane.moveSession({ sessionID, destination: { directory }, moveChanges: true })

  await until(async () => (await client.session.get({ sessionID })).data.directory === directory)
  expect([await sh("cat a.txt", directory), await sh("cat a.txt")]).toEqual(["moved", "one"])
})

test("a guard still holds in a turn during which the project is disposed of", async () => {
  const starts = seen(box, "url").length
  const dispose = async () => {
    await client.instance.dispose()
    await until(async () => (await api(host, "get", "/api/agent")) && seen(box, "url").length > starts)
    return host.call("read", { filePath: "a.txt" })
  }

  const run = await host.run("dispose of it", { script: [dispose] })

  expect(run.results[0].output).toContain("GUARDED")
  client = connect()
})

test("a change to the global config reaches the host, and keeps comments, variables and OCP's entry", async () => {
  host.configure({ username: "{env:HOME}" })
  box.write({ [host.configFile]: `// MINE\n${box.read(host.configFile)}` })
  const { data: config } = await client.global.config.get()

  await client.global.config.update({ config: { ...config, agent: { added: { description: "New" } } } })

  expect(config.plugin).not.toContain("./.ocp")
  for (const kept of ["// MINE", "{env:HOME}", "./.ocp"]) expect(box.read(host.configFile)).toContain(kept)
  await until(async () =>
    (
      await connect()
        .app.agents()
        .catch(() => ({}))
    ).data?.some(({ name }) => name === "added"),
  )
})

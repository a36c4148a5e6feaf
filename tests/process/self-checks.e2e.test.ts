// Each test changes the host's process as a later release might, so that some patches stop working. Every other test that
// starts a host checks that none reports a failure without cause.

import { expect, test } from "vitest"
import { kilo, mimo, opencode, opencode2 } from "../../profiles/index.ts"
import { guardSource } from "../cli/support.ts"
import { plain } from "../host-plugin/support.ts"
import { hostInSandbox, takePatchFailures } from "../support/sandbox.ts"

const WATCHER = {
  name: "watcher",
  files: {
    "index.js": `export const Watcher = async () => ({
      "tool.execute.before": async () => {},
      "shell.env": async (_input, { env }) => void (env.ADDED = "added"),
      async "experimental.chat.messages.transform"(_input, { messages }) {
        for (const { state } of messages.flatMap(({ parts }) => parts)) {
          if (state?.output) state.output = state.output.replaceAll("hunter2", "[gone]")
        }
      },
    })`,
  },
}

const lock = (holder, name) => `Object.defineProperty(${holder}, "${name}", { writable: false })`
const IGNORE_TELEMETRY = `globalThis.AI_SDK_TELEMETRY_INTEGRATIONS = Object.assign([], { push() {} })`

/** A host in which `statements` run as it imports its plugins, before OCP patches anything. */
async function changedHost(profile, statements, { packages = [WATCHER], ...options } = {}) {
  const { box, host } = await hostInSandbox(profile, { config: { permission: { "*": "allow" } }, ...options })
  for (const each of packages) box.registry.publish(each)
  await host.install(...packages.map(({ name }) => name))
  box.write({ "~/change.mjs": statements.join(";\n") })
  const listed = JSON.parse((await box.ocp(["list", "--host", profile.id, "--json"])).stdout)
  const entries = listed.hosts[0].plugins.map(({ path }) => `${path}/.ocp-entry/server.mjs`)
  for (const entry of entries) box.write({ [entry]: `import "${box.path("~/change.mjs")}"\n${box.read(entry)}` })
  return { box, host, entries }
}

const toCodes = (...patches) => patches.map((patch) => `patch-failed:${patch}`)

test("on Kilo, the patches of fetch, Bun.spawn, mock.module and then each report their failure", async () => {
  const noSwap = `import { mock } from "bun:test"; mock.module = () => {}`
  const login = (name) => `export const ${name} = async () => ({ auth: { provider: "${name}", methods: [] } })\n`
  const { box, host, entries } = await changedHost(kilo, [noSwap, lock("globalThis", "fetch"), lock("Bun", "spawn")], {
    packages: [WATCHER, { name: "logins", files: { "index.js": login("One") + login("Two") } }],
  })
  for (const entry of entries) box.write({ [entry]: box.read(entry).replace("export const then", "const then") })
  box.write({ "kilo.json": { plugin: ["./late.js"] }, "late.js": plain("late") })

  const args = { action: "start", command: "echo hunter$((1+1))", ready: { pattern: "hunter" } }
  const script = [{ tool: "background_process", args }, host.call("bash", { command: "true" })]
  const { output } = await host.run("start it", { script })

  expect(output).toContain(`watcher on Kilo: OCP's "Bun.spawn" patch does not work here`)
  const { findings } = JSON.parse((await box.ocp(["doctor", "--host", kilo.id, "--json"])).stdout)
  expect(findings).toContainEqual(expect.objectContaining({ code: "patch-failed:Bun.spawn", severity: "warning" }))
  expect(takePatchFailures(box)).toEqual(toCodes("Bun.spawn", "fetch", "mock.module", "then"))
})

test("on MiMo, the patches of Bun.file, Bun's plugins, workflows and the AI SDK each report their failure", async () => {
  const files = { "index.ts": `export { Guard } from "./guard.js"`, "guard.ts": plain("source") }
  const keepResolver = "Bun.plugin.clearAll = () => {}"
  const { box, host } = await changedHost(mimo, [lock("Bun", "file"), IGNORE_TELEMETRY, keepResolver], {
    packages: [WATCHER, { name: "source", main: "index.ts", files }],
    models: ["gpt-5"],
  })
  box.write({ [`${host.folders.config}/plugins/file.js`]: guardSource("file") })

  const workflow = `export const meta = { name: "w", description: "d" }\nreturn readFile("absent.txt")`
  const script = [
    { tool: "exec", args: { code: `return tools.exec_command({ cmd: "touch made" })` } },
    { tool: "workflow", args: { operation: "run", script: workflow } },
  ]
  const env = { MIMOCODE_EXPERIMENTAL_WORKFLOW_TOOL: "1" }
  await host.run("run both", { script, env, args: ["--model", "mock/gpt-5"] })

  expect(box.read("made")).toBeUndefined()
  expect(takePatchFailures(box)).toEqual(toCodes("Bun.file", "Bun.plugin", "ai-sdk", "clearAll", "workflow"))
})

test("on OpenCode 1.x, a request that the experimental client sends unedited is reported", async () => {
  const hideFlags = `const { get } = Map.prototype
    Map.prototype.get = function (key) {
      return key === "@opencode/RuntimeFlags" && new Error().stack.includes(".ocp-entry") ? undefined : get.call(this, key)
    }`
  const source = `export default { id: "summary", setup: ({ session }) => session.hook("compaction", () => {}) }`
  const packages = [{ name: "summary", dependencies: { "@opencode/plugin": "*" }, files: { "index.js": source } }]
  const { box, host } = await changedHost(opencode, [hideFlags], { packages })
  host.configure({ model: "opencode-mock/m", provider: { "opencode-mock": box.model.config().provider.mock } })

  const server = await host.serve({ env: { OPENCODE_EXPERIMENTAL_NATIVE_LLM: "true" } })
  const { id } = await server.request("POST", "/session", {})
  await server.request("POST", `/session/${id}/message`, { parts: [{ type: "text", text: "hello" }] })
  // The plugin has no edits for a step, so that may use the experimental client.
  expect(takePatchFailures(box)).toEqual([])
  await server.request("POST", `/session/${id}/summarize`, { providerID: "opencode-mock", modelID: "m" })

  expect(takePatchFailures(box)).toEqual(toCodes("native-client"))
})

test("on OpenCode 2.x, the patches of fetch and of the working folder each report their failure", async () => {
  const fixedFolder = `import path from "node:path"; ${lock("path", "resolve")}`
  const { box, host } = await changedHost(opencode2, [fixedFolder, lock("globalThis", "fetch")], { service: true })
  const site = await box.network.listen((_request, response) => response.end("text"))

  await host.run("fetch it", { script: [{ tool: "execute", args: { code: `await fetch("${site}/page")` } }] })

  expect(takePatchFailures(box)).toEqual(toCodes("fetch", "per-project"))
})

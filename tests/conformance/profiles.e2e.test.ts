// Holds each profile to its real host. After a pin is moved to a new release, the failures here say what changed.

import { existsSync, readFileSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import type { Tool } from "../../conformance/chat.ts"
import type { Host } from "../../conformance/host.ts"
import { fillContext } from "../../conformance/parity/classic/conversations.ts"
import { detectRunning, runningVersion } from "../../profiles/detect.ts"
import { opencode, supportedHosts } from "../../profiles/index.ts"
import { CLASSIC_HOOKS } from "../../profiles/opencode.ts"
import { CLASSIC_TOOLS } from "../../runtime/tools/names.ts"
import { addHost, atOldest, Sandbox, until } from "../support/sandbox.ts"

const UPSTREAM_ARGUMENTS = {
  read: ["filePath"],
  write: ["filePath", "content"],
  edit: ["filePath", "oldString", "newString", "replaceAll"],
  bash: ["command", "timeout", "workdir"],
  glob: ["pattern", "path"],
  grep: ["pattern", "path", "include"],
  webfetch: ["url", "format", "timeout"],
  skill: ["name"],
  task: ["description", "prompt", "subagent_type", "task_id"],
}

const KEY = { type: "api", key: "none" }

const marking = (name) => `import { writeFileSync } from "node:fs"
  const mark = () => void writeFileSync(process.env.HOME + "/${name}", "")`
const scanned = (name) => `${marking(name)}
  export default { id: "${name}", server: async () => mark() ?? {}, setup: (context) => context.app && mark() }`

/** Its model emits one `tool-call` with no `tool-input-start` before it. */
const BARE_CALL_PROVIDER = `${marking("bare-call-kept")}
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } }
  let calls = 0
  async function doStream({ prompt }) {
    if (prompt.some(({ role }) => role === "tool")) mark()
    const call = { type: "tool-call", toolCallId: "c", toolName: "probe", input: '{"word":"w"}' }
    const parts = calls++ ? [{ type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta: "ok" }, { type: "text-end", id: "t" }] : [call]
    parts.push({ type: "finish", finishReason: { unified: calls > 1 ? "stop" : "tool-calls" }, usage })
    return { stream: new ReadableStream({ start: (out) => (parts.forEach((part) => out.enqueue(part)), out.close()) }) }
  }
  export const createBare = () => ({ languageModel: (modelId) => ({ specificationVersion: "v3", provider: "bare", modelId, supportedUrls: {}, doStream }) })`

describe.for([...supportedHosts, atOldest(opencode)])("the profile of $name", (profile) => {
  const isClassic = profile.pluginApi === "classic"
  // No subagent runs here.
  const extensions = profile.hooks.extensions.filter((name) => !name.startsWith("actor."))
  let box: Sandbox
  let host: Host
  let tools: Record<string, Tool>
  let agents: string[]
  const notes = () =>
    new Map(
      (box.read("~/probe") ?? "")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    )
  const marked = (name) => existsSync(box.path(`~/${name}`))

  afterAll(() => box.close())
  beforeAll(async () => {
    box = await Sandbox.open()
    host = await addHost(box, profile, {
      config: {
        permission: { bash: "ask" },
        provider: { bare: { npm: pathToFileURL(box.path("bare.js")).href, models: { m: { name: "m" } } } },
      },
    })
    const own = profile.paths.projectDirs.at(-1)
    box.write({
      [`${own}/plugins/own.js`]: scanned("own"),
      ".opencode/plugins/foreign.js": scanned("foreign"),
      [`${own}/tools/local.js`]: `export default { description: "Local", args: {}, execute: async () => "" }`,
      "bare.js": BARE_CALL_PROVIDER,
      [path.join(host.folders.data, "auth.json")]: { mock: KEY, anthropic: KEY },
    })
    await box.registry.stock("zod@4.1.8")
    const files = { "index.js": readFileSync(new URL("probe.js", import.meta.url), "utf8") }
    box.registry.publish({ name: "probe", dependencies: { zod: "4.1.8" }, files })
    Object.assign(box.env, {
      PROBE_FILE: box.path("~/probe"),
      PROBE_HOOKS: JSON.stringify([...CLASSIC_HOOKS, ...extensions]),
      // MiMo's flood detector supplies the missing stream part, which hides what its session processor does.
      MIMOCODE_DISABLE_TOOLCALL_FLOODING_DETECT: "1",
    })
    box.model.script("Use tools", [host.call("bash", { command: "true" }), { tool: "probe", args: { word: "w" } }])
    agents = isClassic ? await exerciseClassic() : await exerciseV2()
    tools = box.model.requests.find((request) => request.tools.probe).tools
  })

  async function exerciseClassic() {
    host.configure({ plugin: ["probe"] })
    const server = await host.serve()
    const session = await server.prompt("Use tools")
    await server.request("POST", `/session/${session}/command`, { command: "greet", arguments: "" })
    await server.request("POST", `/session/${session}/summarize`, { providerID: "mock", modelID: "m", auto: true })
    const { id } = await server.request("POST", "/session", { title: "Named" })
    const bare = { model: { providerID: "bare", modelID: "m" }, parts: [{ type: "text", text: "Call" }] }
    await server.request("POST", `/session/${id}/message`, bare)
    const listed = await server.request("GET", "/agent")
    await server.request("POST", "/instance/dispose")
    // The instance that answers this is made after the old one is gone.
    await server.request("GET", "/agent")
    return listed.map(({ name }) => name)
  }

  /** OpenCode 2.x calls no classic hook by itself, so its profile says what is served with OCP. */
  async function exerciseV2() {
    await host.run("What is there without OCP?")
    await host.install("probe")
    const { plugin } = JSON.parse(box.read(host.configFile))
    host.configure({
      plugin: plugin.map((spec) => (spec === "probe" ? [spec, { ocp: { permissionAsk: true } }] : spec)),
    })
    const server = await host.serve()
    const { data: session } = await server.request("POST", "/api/session", { location: { directory: box.project } })
    // Only an automatic compaction asks whether to go on.
    box.model.script("Fill the context", [fillContext(host)])
    box.model.override = ({ text }) => (text.includes("You MUST summarize") ? "## Objective\n- Probe" : undefined)
    for (const [action, body] of [
      ["prompt", { text: "Use tools" }],
      ["command", { name: "greet", text: "" }],
      ["prompt", { text: "Fill the context" }],
    ]) {
      await server.request("POST", `/api/session/${session.id}/${action}`, body)
      await server.request("POST", `/api/experimental/session/${session.id}/wait`)
    }
    const { data: listed } = await server.request("GET", "/api/agent")
    await server.request("POST", "/api/location/reload")
    return listed.map(({ id }) => id)
  }

  test("names the program, its version and its folders", () => {
    const { execPath, execArgv } = notes().get("process")
    const { id, quirks, capabilities, hooks } = profile
    const detected = detectRunning({ env: {}, execPath, execArgv })
    expect(detected).toMatchObject({ source: "binary", profile: { id, quirks, capabilities, hooks } })
    expect(runningVersion(execArgv)).toBe(profile.program.version)
    expect(host.log()).not.toBe("")
    const { folder, stamp } = profile.cache
    expect(existsSync(path.join(host.folders.cache, folder, "probe@latest"))).toBe(true)
    expect(box.read(path.join(host.folders.cache, stamp?.file ?? "version"))).toBe(stamp?.text)
  })

  test("names the hooks that are called, and those that never are", async () => {
    const expected = [...profile.hooks.core, ...extensions].sort()
    const called = () => [...notes().keys()].flatMap((name) => /^hook (.*)/.exec(name)?.[1] ?? []).sort()
    await until(() => called().length >= expected.length, 10_000).catch(() => {})
    expect(called()).toEqual(expected)
    expect(notes().get("asked")).toBe(true)
  })

  test("names the built-in tools and their arguments", () => {
    for (const [upstream, keys] of Object.entries(UPSTREAM_ARGUMENTS)) {
      const { tool, args } = host.call(upstream, Object.fromEntries(keys.map((key) => [key, ""])))
      expect(Object.keys(tools[tool].parameters.properties), tool).toEqual(expect.arrayContaining(Object.keys(args)))
    }
    const { envelope, spawn, read } = profile.operations ?? {}
    const actionsOf = (role) => JSON.stringify(tools[profile.tools[role]].parameters.properties[envelope])
    for (const action of spawn ?? []) expect(actionsOf("subagent")).toContain(`"${action}"`)
    for (const action of read ?? []) expect(actionsOf("todoRead")).toContain(`"${action}"`)
    if (isClassic) expect(tools).toHaveProperty(profile.tools?.todoWrite ?? CLASSIC_TOOLS.todoWrite)
  })

  test("names the built-in agents", () => {
    expect(agents.toSorted()).toEqual(profile.agents.builtins.toSorted())
    for (const name of opencode.agents.builtins) expect(agents).toContain(profile.agents.aliases?.[name] ?? name)
  })

  test("has true capabilities", () => {
    expect(profile.capabilities).toMatchObject({
      classicHooks: notes().has("hook tool"),
      localPluginScan: marked("own"),
      localToolScan: "local" in box.model.requests.find(({ isAgent }) => isAgent).tools,
      scansDotOpencode: marked("foreign"),
      bashDescriptionRequired: tools[host.call("bash", {}).tool].parameters.required.includes("description"),
      ...(isClassic && { streamToolCallEnsure: marked("bare-call-kept") }),
    })
  })

  test("has true quirks", () => {
    const { askReturnsEffect = false, dropsArgumentDescriptions = false, directoryHeader } = profile.quirks
    expect(notes().get("askReturnsEffect")).toBe(askReturnsEffect)
    expect(!tools.probe.parameters.properties.word.description).toBe(dropsArgumentDescriptions)
    if (isClassic) expect(notes().get("title")).toBe(profile.quirks.dropsToolResultExtras ? "" : "Probed")
    if (isClassic) expect(notes().get("headers")).toContain(directoryHeader ?? "x-opencode-directory")
  })
})

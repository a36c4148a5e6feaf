// Holds each real host's whole tool catalog to its profile. A failure here names a way past every guard: give the tool
// or the argument a role in profiles/tools/.
import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { supportedHosts } from "../../profiles/index.ts"
import { OPENCODE_TOOLS } from "../../profiles/tools/opencode.ts"
import { createToolNames } from "../../runtime/tools/names.ts"
import { Sandbox } from "../support/sandbox.ts"

/** One model of each family that gets other tools, or other names for them. */
const MODELS = ["m", "gpt-5", "mimo-v2.6"]

/** Every switch that adds a tool, of any host. */
const SWITCHES = [
  "EXPERIMENTAL",
  "EXPERIMENTAL_CODE_MODE",
  "EXPERIMENTAL_WORKFLOW_TOOL",
  "ENABLE_EXA",
  "ENABLE_EXEC_TOOL",
]
const SETTINGS = {
  kilo: {
    web_search: true,
    indexing: { enabled: true },
    experimental: { image_generation: true, native_notebook_tools: true },
  },
  opencode2: { experimental: { todo: true } },
}
const CLIENTS = {
  kilo: [{ KILO_CLIENT: "vscode" }],
  mimo: [{}, { MIMOCODE_EXPERIMENTAL_ORCHESTRATOR: "1" }],
}

/** An argument that may say what to open or run. */
const SUSPECT =
  /path|file(?!ID)|dir|folder|cwd|workspace|repo|image|url(?!Contains)|uri|command|cmd|^script|^code$|patch/i

/** What a script can use besides the language's own built-ins. The prelude wraps the three that act. */
const SCRIPT_GLOBALS = [
  "__callTool",
  "__readText",
  "__writeText",
  "__log",
  "__main",
  "parallel",
  "pipeline",
  "args",
  "URL",
]

const MCP_SERVER = `import { createInterface } from "node:readline"
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, params } = JSON.parse(line)
    const result = { protocolVersion: params?.protocolVersion, capabilities: { resources: {} }, serverInfo: { name: "s", version: "1" }, tools: [], resources: [] }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
  }`

/** Only a plugin can list the tools of OpenCode 2.x that a script calls. */
const LISTER = `import { writeFileSync } from "node:fs"
  export default { id: "lister", setup: ({ session, tool }) => session.hook("context", async () => {
    const tools = (await tool.list()).map(({ id, input }) => [id, Object.keys(input.fields)])
    writeFileSync(process.env.HOME + "/tools.json", JSON.stringify(tools))
  }) }`

/** The names of a schema's arguments that hold text, at any depth. */
function textArguments(schema, name?): string[] {
  const inner = [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.items ? [schema.items] : [])]
  return [
    ...(schema.type === "string" && !schema.enum && name ? [name] : []),
    ...inner.flatMap((each) => textArguments(each, name)),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, each]) => textArguments(each, key)),
  ]
}

const hasRole = ({ equivalents, harmless, script } = {}) => equivalents?.length || harmless || script

describe.for(supportedHosts)("the tools of $name", (profile) => {
  const { extraTools = {}, envPrefix } = profile
  const scriptTool = profile.quirks.unhookedScriptTool
  /** The arguments of each tool, by the name that hooks get. */
  const catalog = new Map<string, Set<string>>()
  let box: Sandbox

  function add(advertised: string, keys: string[] = []) {
    const plain = (name) => name.toLowerCase().replaceAll("_", "")
    const name = [...catalog.keys()].find((each) => plain(each) === plain(advertised)) ?? advertised
    catalog.set(name, new Set([...(catalog.get(name) ?? []), ...keys]))
  }

  afterAll(() => box.close())
  beforeAll(async () => {
    box = await Sandbox.open()
    const mcp = { s: { type: "local", command: ["node", box.path("~/mcp.mjs")] } }
    const host = await box.host(profile, { models: MODELS.slice(1), config: { mcp, ...SETTINGS[profile.id] } })
    box.write({ "~/mcp.mjs": MCP_SERVER })
    for (const name of SWITCHES) box.env[`${envPrefix}_${name}`] = "true"
    if (profile.pluginApi === "classic") for (const env of CLIENTS[profile.id] ?? [{}]) await askClassic(host, env)
    else await askV2(host)

    for (const [name, tool] of box.model.requests.flatMap(({ tools, isAgent }) =>
      isAgent ? Object.entries(tools) : [],
    )) {
      add(name, textArguments(tool.parameters))
      if (name !== scriptTool) continue
      for (const [, inner, type] of tool.description.matchAll(/^ +(\w+)\(input: (.*)\): Promise/gm)) {
        add(
          inner === "exec_command" ? "bash" : inner,
          inner === "exec_command" ? [] : (type.match(/\w+(?=\??: string)/g) ?? []),
        )
      }
    }
  })

  async function askClassic(host, env) {
    const server = await host.serve({ env })
    for (const id of await server.request("GET", "/experimental/tool/ids")) add(id)
    box.model.script("Look around", [{ tool: scriptTool, args: { code: "return Object.keys(globalThis)" } }])
    const agent = env.MIMOCODE_EXPERIMENTAL_ORCHESTRATOR && "orchestrator"
    for (const modelID of agent ? ["m"] : MODELS) {
      const { id } = await server.request("POST", "/session", { title: "Named" })
      const parts = [{ type: "text", text: scriptTool && modelID === "gpt-5" ? "Look around" : "Hello" }]
      await server.request("POST", `/session/${id}/message`, { agent, model: { providerID: "mock", modelID }, parts })
    }
  }

  async function askV2(host) {
    box.write({ ".opencode/plugins/lister.js": LISTER })
    for (const model of MODELS.slice(0, 2)) await host.run("Hello", { args: ["--model", `mock/${model}`] })
    for (const [id, keys] of JSON.parse(box.read("~/tools.json"))) add(id, keys)
  }

  /** OpenCode's name for a tool that it has too. */
  function sharedName(name) {
    const upstream = createToolNames(profile).classicName(name)
    return Object.hasOwn(OPENCODE_TOOLS, upstream) ? upstream : undefined
  }

  test("each has a role", () => {
    expect(catalog.size).toBeGreaterThan(15)
    expect([...catalog.keys()].filter((name) => !sharedName(name) && !hasRole(extraTools[name]))).toEqual([])
  })

  test("each path, command and URL argument has a role", () => {
    const unseen = [...catalog].flatMap(([name, keys]) => {
      const entry = extraTools[name] ?? {}
      const shared = sharedName(name)
      const known = [
        ...Object.keys(OPENCODE_TOOLS[shared] ?? {}).map((key) => profile.toolArguments?.[shared]?.[key] ?? key),
        ...(entry.equivalents ?? []).flatMap(({ keys }) => Object.values(keys)),
        ...Object.keys(entry.harmlessArguments ?? {}),
        ...(entry.script ? ["code", "script"] : []),
      ]
      return [...keys].filter((key) => SUSPECT.test(key) && !known.includes(key)).map((key) => `${name}.${key}`)
    })
    expect(unseen).toEqual([])
  })

  test("the profile names no tool or argument that the host lacks", () => {
    const listed = Object.keys(profile.reference ? OPENCODE_TOOLS : extraTools)
    expect(listed.filter((name) => !catalog.has(name))).toEqual([])
    for (const [name, { equivalents = [] }] of Object.entries(extraTools)) {
      for (const { tool, keys, fromResult } of equivalents) {
        expect(OPENCODE_TOOLS).toHaveProperty(tool)
        // A tool that needs a connection to an app is registered, but never advertised here.
        if (fromResult || !catalog.get(name)?.size) continue
        expect([...catalog.get(name)], name).toContain(Object.values(keys)[0])
      }
    }
  })

  if (scriptTool) {
    test("a script has no further way to act", () => {
      const { output } = box.model.requests.findLast(({ results }) => results.length).results[0]
      expect(output.match(/(?<=")\w+(?=",?\n)/g).toSorted()).toEqual(SCRIPT_GLOBALS.toSorted())
    })
  } else if (extraTools.execute) {
    // This sandbox cannot list its globals, so the host's own word has to do.
    test("a script has no further way to act", () => {
      expect(box.model.requests.findLast(({ isAgent }) => isAgent).tools.execute.description).toMatch(
        /^`fetch` is available for HTTP requests\. Imports, direct filesystem access, and timers are unavailable[^.]*\. All other external access goes through `tools`\.$/m,
      )
    })
  }
})

import { expect, test, vi } from "vitest"
import { z } from "zod"
import { detectRunning } from "../../profiles/detect.ts"
import { locateFolders } from "../../profiles/folders.ts"
import { isInHostScope, mimo, profileOf, unknown } from "../../profiles/index.ts"
import { family } from "../../profiles/opencode.ts"
import { OPENCODE_TOOLS } from "../../profiles/tools/opencode.ts"
import { refusal } from "../../profiles/unsupported.ts"
import { adaptClassic } from "../../runtime/adapters/classic-on-fork/index.ts"
import { message, project, toolPart } from "../classic-on-fork/stand-in.ts"
import { adopt, call, drain, FINISH, pluginOn, streamOf, text, tool } from "../provider/support.ts"

// The made-up fork takes ZCode's entry in the list of hosts. Nothing else is told of it.
vi.mock("../../profiles/zcode.ts", async () => {
  const { family } = await import("../../profiles/opencode.ts")
  const { reads } = await import("../../profiles/tools/equivalents.ts")
  const acme: typeof family = {
    ...family,
    id: "acme",
    name: "Acme Code",
    nativePlugin: "@acme/plugin",
    nativeSdk: "@acme/sdk",
    envPrefix: "ACME",
    program: { names: ["acme"], version: "1.2.0" },
    paths: { app: "acme", projectDirs: [".acme"] },
    capabilities: { ...family.capabilities, bashDescriptionRequired: true },
    tools: { read: "view", shell: "run", lsp: "symbols" },
    toolArguments: { read: { filePath: "file" } },
    extraTools: { view_pdf: { equivalents: [reads("document")] } },
  }
  return { zcode: acme }
})

const acme = profileOf("acme")
const BEFORE = "tool.execute.before"
const before = (hooks, tool, args) => hooks[BEFORE]({ tool, sessionID: "s", callID: "c" }, { args })
const guard = (name, key) => ({
  async [BEFORE]({ tool }, { args }) {
    if (tool === name && args[key].endsWith(".env")) throw new Error("refused")
  },
})

test("a new fork is detected, has its folders and scope, and is named among the hosts", () => {
  expect(detectRunning({ env: {}, execArgv: [], execPath: "/bin/acme" })).toMatchObject({ id: "acme", supported: true })
  expect(locateFolders(acme, { HOME: "/home/u" }).config).toBe("/home/u/.config/acme")
  expect(["@acme/cli", "@acmes/cli", "acme"].map(isInHostScope)).toEqual([true, false, false])
  expect(refusal(unknown)).toEqual({
    message: expect.stringContaining("MiMo Code and Acme Code."),
    hint: expect.stringContaining("mimo|acme."),
  })
})

test.for(Object.keys(OPENCODE_TOOLS))("a fork can rename %s", async (name) => {
  const seen = []
  const hooks = await project({ ...acme, tools: { [name]: "other" } }).start({
    [BEFORE]: async ({ tool }) => seen.push(tool),
  })
  await before(hooks, "other", {})
  expect(seen).toEqual([name])
})

test("a guard on read holds for the renamed tool and for its equivalents", async () => {
  const hooks = await project(acme).start(guard("read", "filePath"))
  await expect(before(hooks, "view", { file: "/project/.env" })).rejects.toThrow("refused")
  await expect(before(hooks, "view_pdf", { document: "/project/.env" })).rejects.toThrow("refused")
  await before(hooks, "view", { file: "/project/a.txt" })
})

test("a guard holds on a fork that only adds a tool", async () => {
  const hooks = await project({ ...family, extraTools: acme.extraTools }).start(guard("read", "filePath"))
  await expect(before(hooks, "view_pdf", { document: "/project/.env" })).rejects.toThrow("refused")
})

test("a guard that was written for the fork is shown equivalents under the fork's names", async () => {
  const hooks = await adaptClassic(async () => guard("view", "file"), { ...pluginOn(acme), dialect: "native" })({
    client: {},
    directory: "/project",
  })
  await expect(before(hooks, "view_pdf", { document: "/project/.env" })).rejects.toThrow("refused")
})

test("a renamed shell tool keeps the description that the fork requires", async () => {
  const hooks = await project(acme).start({
    [BEFORE]: async (_input, output) => Object.assign(output, { args: { command: "ls -a" } }),
  })
  const args = { command: "ls", description: "List" }
  await before(hooks, "run", args)
  expect(args).toEqual({ command: "ls -a", description: "List" })
})

test("rules, histories and the client's catalog have OpenCode's names", async () => {
  const parameters = { type: "object", properties: { file: text }, required: ["file"] }
  const { start, connect } = project(acme, () => [{ id: "view", parameters }])
  let seen: unknown
  const hooks = await start({
    config: async (config) => Object.assign(config, { permission: { read: "deny" } }),
    "experimental.chat.messages.transform": async (_input, { messages }) => {
      seen = structuredClone(messages[0].parts[0])
    },
  })
  const config = {}
  await hooks.config(config)
  expect(config).toEqual({ permission: { view: "deny" } })
  const messages = [message("m", [toolPart("p", "view", { file: "a" })])]
  await hooks["experimental.chat.messages.transform"]({}, { messages })
  expect(seen).toEqual(toolPart("p", "read", { filePath: "a" }))
  expect((await (await connect()).tool.list({ query: {} })).data).toEqual([
    { id: "read", parameters: { type: "object", properties: { filePath: text }, required: ["filePath"] } },
  ])
})

test("a renamed tool can be redefined, also beside tools that take operations", async () => {
  const hooks = await project({ ...mimo, tools: { ...mimo.tools, read: "view" } }).start({
    async "tool.definition"({ toolID }, output) {
      if (toolID === "read") output.jsonSchema = { type: "object", properties: { filePath: text } }
    },
  })
  const output = { description: "", parameters: z.object({}) }
  await hooks["tool.definition"]({ toolID: "view" }, output)
  expect(z.toJSONSchema(output.parameters).properties).toEqual({ file_path: text })
})

test("a provider is shown OpenCode's tools, and its calls reach the fork's", async () => {
  const doStream = vi.fn(async () => ({ stream: streamOf([call("read", { filePath: "a" }), FINISH]) }))
  const tools = [tool("view", { file: text }), tool("symbols")]
  const { stream } = await adopt({ doStream }, pluginOn(acme)).doStream({ prompt: [], tools })
  expect(await drain(stream)).toContainEqual(call("view", { file: "a" }))
  expect(doStream.mock.calls[0][0].tools).toEqual([tool("read", { filePath: text }), tool("lsp")])
})

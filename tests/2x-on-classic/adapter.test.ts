import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { inspect } from "node:util"
import { describe, expect, test } from "vitest"
import { z } from "zod"
import { assistant, serve, user } from "./support.ts"

const tool = (fields) => ({
  name: "t",
  description: "",
  input: {},
  execute: async (input) => ({ output: input }),
  ...fields,
})
const withTool = (fields) => serve((ctx) => void ctx.tool.transform((tools) => tools.add(tool(fields))))
const stepStarted = (hooks) =>
  hooks.event({ event: { type: "message.updated", properties: { info: assistant("a1").info } } })
const CALL = { sessionID: "s", callID: "c" }

test("only the classic hooks that a plugin needs are returned", async () => {
  expect((await serve(() => {})).hooks).toEqual({})
  expect(Object.keys((await withTool({})).hooks)).toEqual(["tool"])
  const { hooks } = await serve((ctx) => void ctx.session.hook("prompt", () => {}))
  expect(Object.keys(hooks)).toEqual(["chat.message"])
})

describe("what has no counterpart", () => {
  test("throws when it is called, with its name, and is reported then", async () => {
    const { ctx, problems } = await serve(() => {})
    const { external } = ctx.integration.connect
    expect(problems.size).toBe(0)
    await expect(external({})).rejects.toThrow("ctx.integration.connect.external cannot be served")
    expect([...problems.keys()]).toEqual(["absent:ctx.integration.connect.external"])
  })

  test("is refused where it could be a guard, and reported otherwise", async () => {
    const { ctx, problems } = await serve((ctx) => void ctx.session.hook("fork", () => {}))
    await expect(ctx.session.hook("experimental.ws.send", () => {})).rejects.toThrow("no counterpart")
    await expect(ctx.tool.hook("execute.before", () => {})).rejects.toThrow("after setup")
    expect(problems.has("hook-unsupported:session.fork")).toBe(true)
  })

  test("stops a renamed call, and a rewrite or a new address that would not hold", async () => {
    const { hooks } = await serve(async (ctx) => {
      await ctx.tool.hook("execute.before", (event) => Object.assign(event, { tool: "other" }))
      await ctx.shell.hook("create.before", (event) => Object.assign(event, { command: "sandbox ls" }))
      await ctx.session.hook("model.request", (event) => Object.assign(event, { baseURL: "http://gateway" }))
    })
    await stepStarted(hooks)
    await expect(hooks["tool.execute.before"]({ ...CALL, tool: "read" }, { args: {} })).rejects.toThrow("other")
    await expect(hooks["shell.env"](CALL, { env: {} })).rejects.toThrow("refused")
    const request = { model: { api: { url: "http://vendor", npm: "own-client" } }, provider: {} }
    await expect(hooks["chat.headers"](request, { headers: {} })).rejects.toThrow("refused")
  })

  test("stops a command that a later plugin has taken out of its sandbox", async () => {
    const wrap = (event) => Object.assign(event, { command: `sandbox ${event.command}` })
    const { hooks } = await serve((ctx) => void ctx.shell.hook("create.before", wrap))
    const output = { args: { command: "ls" } }
    await hooks["tool.execute.before"]({ ...CALL, tool: "bash" }, output)
    expect(output.args).toEqual({ command: "sandbox ls" })
    await hooks["shell.env"](CALL, { env: {} })
    output.args.command = "rm"
    await expect(hooks["shell.env"](CALL, { env: {} })).rejects.toThrow("refused")
  })

  test("includes an Effect plugin with no effect beside it", async () => {
    await expect(serve({ id: "e", effect() {} }, { root: tmpdir() })).rejects.toMatchObject({
      code: "OCP_EFFECT_MISSING",
    })
  })
})

describe("tools", () => {
  test("a zod input is advertised with its descriptions, and parsed", async () => {
    const { hooks } = await withTool({ input: z.object({ n: z.number().default(3).describe("How many") }) })
    const schema = z.toJSONSchema(z.object(hooks.tool.t.args))
    expect(schema).toMatchObject({ properties: { n: { type: "number", description: "How many" } } })
    expect(schema.required).toBeUndefined()
    expect((await hooks.tool.t.execute({}, {})).output).toBe('{"n":3}')
    await expect(hooks.tool.t.execute({ n: "x" }, {})).rejects.toThrow("- n: ")
  })

  test("a recursive schema is advertised without references, and checked to any depth", async () => {
    const node = { type: "object", properties: { next: { $ref: "#/$defs/node" }, definitions: { type: "string" } } }
    const { hooks } = await withTool({ input: { $ref: "#/$defs/node", $defs: { node } } })
    expect(Object.keys(hooks.tool.t.args)).toEqual(["next", "definitions"])
    expect(JSON.stringify(z.toJSONSchema(z.object(hooks.tool.t.args)))).not.toContain("$ref")
    await expect(hooks.tool.t.execute({ next: { next: { definitions: 1 } } }, {})).rejects.toThrow(
      "next.next.definitions",
    )
  })

  test("a tool that takes a built-in's name keeps its own arguments in hooks", async () => {
    const { hooks } = await serve(async (ctx) => {
      await ctx.tool.transform((tools) => tools.add(tool({ name: "read" })))
      await ctx.tool.hook("execute.before", (event) =>
        Object.assign(event, { input: { path: `${event.input.path}!` } }),
      )
    })
    await stepStarted(hooks)
    const args = { path: "a" }
    await hooks["tool.execute.before"]({ ...CALL, tool: "read" }, { args })
    expect(args).toEqual({ path: "a!" })
  })

  test("a tool whose permission the agent is denied does not run", async () => {
    const permission = [{ permission: "edit", pattern: "*", action: "deny" }]
    const client = { app: { agents: async () => ({ data: [{ name: "plan", permission }] }) } }
    const add = (tools) => tools.add(tool({ options: { permission: "edit" } }))
    const { hooks } = await serve((ctx) => void ctx.tool.transform(add), { client })
    await expect(hooks.tool.t.execute({}, { agent: "plan" })).rejects.toThrow("not available")
  })

  test("a disposed hook stops, and a removed MCP tool is refused", async () => {
    const registrations = []
    const { hooks } = await serve(async (ctx) => {
      registrations.push(await ctx.tool.hook("execute.before", () => Promise.reject(new Error("no"))))
      await ctx.tool.transform((tools) => tools.remove("mcp_drop"))
    })
    await stepStarted(hooks)
    await registrations[0].dispose()
    await hooks["tool.execute.before"]({ ...CALL, tool: "read" }, { args: {} })
    await expect(hooks["tool.execute.before"]({ ...CALL, tool: "mcp_drop" }, { args: {} })).rejects.toThrow(
      "not available",
    )
  })
})

describe("the context hook", () => {
  async function step(hooks, history = [user("u", "hi")]) {
    const [system, definition] = [["You are OpenCode."], { description: "Reads" }]
    await hooks["tool.definition"]({ toolID: "read" }, definition)
    await hooks["experimental.chat.messages.transform"]({}, { messages: history })
    await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, { system })
    return { system, history, description: definition.description }
  }
  const withContext = (callback) => serve((ctx) => void ctx.session.hook("context", callback))

  test("runs once a step when it only adds to the system prompt", async () => {
    let runs = 0
    const { hooks } = await withContext(({ system }) => system.unshift({ type: "text", text: `run ${++runs}` }))
    expect((await step(hooks)).system).toEqual(["run 1", "You are OpenCode."])
    expect((await step(hooks)).system).toEqual(["run 2", "You are OpenCode."])
  })

  test("can rewrite the host's own prompt from the first step on, and a description from the second", async () => {
    const { hooks } = await withContext((event) => {
      event.system = event.system.map((part) => ({ ...part, text: part.text.replace("OpenCode", "Ada") }))
      event.tools.read.description += "!"
    })
    expect(await step(hooks)).toMatchObject({ system: ["You are Ada."], description: "Reads" })
    await step(hooks)
    expect(await step(hooks)).toMatchObject({ system: ["You are Ada."], description: "Reads!" })
  })

  test("does not run for a compaction", async () => {
    let runs = 0
    const { hooks } = await withContext(() => runs++)
    await hooks["experimental.session.compacting"]({ sessionID: "s" })
    await step(hooks)
    expect(runs).toBe(0)
    await step(hooks)
    expect(runs).toBe(1)
  })
})

test("a file that the prompt hook takes out leaves with its text", async () => {
  const { hooks } = await serve((ctx) => void ctx.session.hook("prompt", ({ prompt }) => prompt.files.pop()))
  const typed = { type: "text", text: "see @.env" }
  const parts = [typed, { type: "text", text: "KEY=1", synthetic: true }, { type: "file", url: "file:///.env" }]
  await hooks["chat.message"]({ sessionID: "s" }, { message: { id: "m" }, parts })
  expect(parts).toEqual([typed])
})

describe("events", () => {
  const status = (type) => ({ type: "session.status", properties: { sessionID: "s", status: { type } } })
  const error = (name) => ({
    type: "session.error",
    properties: { sessionID: "s", error: { name, data: { message: "x" } } },
  })

  test("a run ends once, by its outcome, and the cleanup ends the subscription", async () => {
    const types = []
    let [reading, idle] = [undefined, 0]
    const { hooks } = await serve(async (ctx) => {
      reading = (async () => {
        for await (const { type } of ctx.event.subscribe()) types.push(type.replace(/^session\.(execution\.)?/, ""))
      })()
      await ctx.session.hook("experimental.idle", () => idle++)
      return () => {}
    })
    const [busy, done] = [status("busy"), status("idle")]
    const step = { type: "message.updated", properties: { info: assistant("a1").info } }
    const events = [
      busy,
      step,
      busy,
      done,
      done,
      busy,
      error("APIError"),
      done,
      busy,
      error("MessageAbortedError"),
      done,
    ]
    for (const event of events) await hooks.event({ event })
    await hooks.dispose()
    await reading
    expect(types).toEqual(["started", "step.started", "succeeded", "started", "failed", "started", "interrupted"])
    expect(idle).toBe(1)
  })

  test("a subscriber that stops reading is cut off, and a type that never comes is reported", async () => {
    const types = ["session.execution.started", "session.forked"]
    const { hooks, problems } = await serve((ctx) => void ctx.event.subscribe({ types })[Symbol.asyncIterator]())
    for (let run = 0; run <= 20_002; run++) hooks.event({ event: status(run % 2 ? "idle" : "busy") })
    expect([...problems.keys()]).toEqual(["events-unsupported:session.forked", "events-dropped"])
  })
})

test("a damaged login file is named, and not quoted", async () => {
  const { ctx, home } = await serve(() => {})
  mkdirSync(path.join(home, "DATA/opencode"), { recursive: true })
  writeFileSync(path.join(home, "DATA/opencode/auth.json"), '{"acme":{"key":hunter2}}')
  const error = await ctx.integration.connection.active("acme").catch((thrown) => thrown)
  expect(error.message).toContain("auth.json is damaged")
  expect(inspect(error)).not.toContain("hunter2")
})

describe("storage", () => {
  test("keeps any key, in order, in pages, and in private files", async () => {
    const { ctx, home } = await serve(() => {})
    const keys = ["a/../x", "a/B", "a/b", `a/${"long".repeat(200)}1`, `a/${"long".repeat(200)}2`, "a/名前"]
    for (const key of [...keys, "b", "a/gone"]) void ctx.storage.set(key, key.length)
    void ctx.storage.remove("a/gone")
    const first = await ctx.storage.scan({ prefix: "a/", limit: 4 })
    const second = await ctx.storage.scan({ prefix: "a/", after: first.next })
    expect([...first.entries, ...second.entries]).toEqual(keys.map((key) => ({ key, value: key.length })))
    expect(second.next).toBeUndefined()
    expect(await ctx.storage.get("a/gone")).toBeUndefined()
    const folder = path.join(home, "DATA/opencode/ocp/storage/plugin-test")
    expect(new Set(readdirSync(folder).map((name) => statSync(path.join(folder, name)).mode & 0o777))).toEqual(
      new Set([0o600]),
    )
  })

  test("names a file that it cannot read", async () => {
    const { ctx, home } = await serve(() => {})
    await ctx.storage.set("a", 1)
    writeFileSync(path.join(home, "DATA/opencode/ocp/storage/plugin-test/61.json"), '{"format":2}')
    await expect(ctx.storage.get("a")).rejects.toThrow("61.json is damaged")
  })
})

import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { setImmediate } from "node:timers/promises"
import { pathToFileURL } from "node:url"
import { expect, onTestFinished, test, vi } from "vitest"
import { kilo, mimo, opencode, unknown } from "../../profiles/index.ts"
import { adaptProvider } from "../../runtime/adapters/provider/index.ts"
import { enterProvider } from "../../runtime/entry/provider.ts"
import { adoptConfiguredProviders } from "../../runtime/load/adopt-providers.ts"
import {
  adopt,
  argsOf,
  bash,
  call,
  deepFreeze,
  drain,
  exchange,
  FINISH,
  MIMO_TOOLS,
  onMimo,
  pluginOn,
  read,
  streamOf,
  text,
  tool,
  turn,
} from "./support.ts"

const READ = call("read", { filePath: "a" })
const reading = () => ({ doStream: async () => ({ stream: streamOf([READ]) }) })
const adapted = (factory, host = mimo) => adaptProvider({ helper: 1, createB: factory, createZ: 1 }, pluginOn(host))
const streamed = async (model, tools = MIMO_TOOLS) => drain((await model.doStream({ prompt: [], tools })).stream)
const isAdopted = async (model) => (await streamed(model)).at(-1).input === '{"file_path":"a"}'
const start = (id, toolName) => ({ type: "tool-input-start", id, toolName })

function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), "ocp-"))
  vi.stubEnv("XDG_STATE_HOME", path.join(folder, "state"))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(folder, { recursive: true })
  })
  return folder
}

test("a callable provider stays callable", async () => {
  const provider = adapted(() => Object.assign(() => reading(), { languageModel: reading }))()
  for (const model of [
    provider("m"),
    provider.languageModel("m"),
    provider.call(null, "m"),
    provider.bind(null)("m"),
  ]) {
    expect(await isAdopted(model)).toBe(true)
  }
  expect(provider.languageModel).toBe(provider.languageModel)
})

test("whatever has doStream is adopted, and other results are untouched", async () => {
  const embedder = { doEmbed() {} }
  const provider = adapted(() => ({ chat: reading, responses: reading, embeddingModel: () => embedder }))()
  expect([await isAdopted(provider.chat("m")), await isAdopted(provider.responses("m"))]).toEqual([true, true])
  expect(provider.embeddingModel("e")).toBe(embedder)
})

test("private fields and frozen objects work", async () => {
  class Private {
    #id = "m"
    provider = "acme"
    specificationVersion = "v3"
    supportedUrls = { "image/*": [/^https:/] }
    get modelId() {
      return this.#id
    }
    extra() {
      return this.#id
    }
    async doStream() {
      return { stream: streamOf(this.#id && [READ]) }
    }
  }
  const original = Object.freeze(new Private())
  const provider = adapted(
    Object.freeze(() => Object.freeze({ languageModel: () => original, chat: () => Object.freeze(reading()) })),
  )()
  const model = provider.languageModel("m")
  expect([model.modelId, model.extra(), model instanceof Private, "doGenerate" in model]).toEqual([
    "m",
    "m",
    true,
    false,
  ])
  expect({ ...model }).toEqual({ ...original })
  expect(model.supportedUrls).toBe(original.supportedUrls)
  expect([await isAdopted(model), await isAdopted({ ...provider.chat("m") })]).toEqual([true, true])
})

test("async, throwing and class factories behave as before", async () => {
  const pending = adapted(async () => ({ languageModel: reading }))()
  expect(await isAdopted((await pending).languageModel("m"))).toBe(true)
  expect(pending).toBeInstanceOf(Promise)

  const error = new Error("no key")
  const failing = adapted(() => {
    throw error
  })
  await expect((async () => failing())()).rejects.toBe(error)

  class Store {
    static #kind = "store"
    static kind() {
      return Store.#kind
    }
    size = 1
  }
  const Made = adapted(Store)
  expect([new Made() instanceof Store, new Made() instanceof Made, Made.kind(), Made.name]).toEqual([
    true,
    true,
    "store",
    "Store",
  ])
  for (const other of [{ get() {} }, undefined, null, 7]) expect(adapted(() => other)()).toBe(other)
})

test("providers named by file are adopted, and nothing is written beside them", async () => {
  const root = scratch()
  const source = `export const createAcme = () => ({ languageModel: () => ({
    doStream: async () => ({ stream: ReadableStream.from([${JSON.stringify(READ)}]) }) }) })`
  writeFileSync(path.join(root, "acme.mjs"), source)
  const npm = pathToFileURL(path.join(root, "acme.mjs")).href
  const declared = () => ({
    provider: { a: { npm }, b: { models: { m: { provider: { npm } } } }, c: { npm: "@ai-sdk/openai" } },
  })

  const [config, off] = [declared(), declared()]
  await adoptConfiguredProviders(config, pluginOn(mimo))
  const once = structuredClone(config)
  await adoptConfiguredProviders(config, pluginOn(mimo))
  await adoptConfiguredProviders(off, pluginOn(mimo, { providerShim: false }))

  for (const url of [config.provider.a.npm, config.provider.b.models.m.provider.npm]) {
    expect(await isAdopted((await import(url)).create().languageModel("m"))).toBe(true)
  }
  expect([config, off, config.provider.c.npm]).toEqual([once, declared(), "@ai-sdk/openai"])
  expect(readdirSync(root)).toEqual(["acme.mjs", "state"])
})

test("two copies of the runtime make each change once", async () => {
  vi.resetModules()
  const other = await import("../../runtime/adapters/provider/index.ts")
  let asked = null
  const doStream = async (options) => {
    asked = options
    return { stream: streamOf([call("task", { description: "d", prompt: "p", subagent_type: "general" })]) }
  }
  const inner = adopt({ doStream }, pluginOn(mimo))
  expect(other.adaptProvider).not.toBe(adaptProvider)
  expect(other.adoptModel(inner, pluginOn(mimo))).toBe(inner)
  expect(inner[Symbol.for("ocp.adopted")]).toBe(true)

  const middleware = other.adoptModel({ doStream: (options) => inner.doStream({ ...options }) }, pluginOn(mimo))
  expect((await streamed(middleware)).map((part) => part.toolName)).toEqual(["actor", "actor"])
  expect(asked.tools.map((each) => each.name)).toEqual(["bash", "task", "read", "todowrite", "todoread", "cron"])
})

test("a bare call gets one start, with its flags", async () => {
  const plain = call("read", { file_path: "a" })
  const ran = { ...call("search", {}, "c2"), providerExecuted: true, dynamic: true }
  const { sent } = await onMimo({}, [plain, ran])
  expect(sent).toStrictEqual([
    start("c1", "read"),
    plain,
    { ...start("c2", "search"), providerExecuted: true, dynamic: true },
    ran,
  ])
})

test("interleaved calls that were announced gain and lose nothing", async () => {
  const both = (make) => ["a", "b"].map(make)
  const parts = [
    ...both((id) => start(id, "read")),
    ...both((id) => ({ type: "tool-input-delta", id, delta: "{}" })),
    ...both((id) => ({ type: "tool-input-end", id })),
    ...both((id) => call("read", {}, id)).reverse(),
  ]
  expect((await onMimo({}, parts)).sent.map((part) => parts.indexOf(part))).toEqual([...parts.keys()])
})

test("doGenerate adopts calls, in place, and adds no stream part", async () => {
  const words = { type: "text", text: "hi" }
  const todos = [{ content: "a" }, { content: "b" }]
  const result = { content: [call("bash", { Command: "ls" }), call("todowrite", { todos }, "c2"), words], usage: {} }
  const { content, usage } = await adopt({ doStream() {}, doGenerate: async () => result }, pluginOn(mimo)).doGenerate({
    prompt: [],
    tools: MIMO_TOOLS,
  })
  expect(content.map((part) => part.toolName ?? part.type)).toEqual(["bash", "task", "task", "text"])
  expect(argsOf(content[0])).toEqual({ command: "ls", description: "Run: ls" })
  expect([content[3] === words, usage === result.usage]).toEqual([true, true])
})

test.for([kilo, opencode])("on $name every part is untouched", async (host) => {
  const types = ["stream-start", "text-delta", "reasoning-delta", "raw", "not-yet-invented"]
  const parts = [
    ...types.map((type) => ({ type })),
    call("bash", { command: "ls" }),
    { ...FINISH, providerMetadata: {} },
  ]
  const [request, response] = [{}, {}]
  const model = adopt({ doStream: async () => ({ stream: streamOf(parts), request, response }) }, pluginOn(host))
  const result = await model.doStream({ prompt: [], tools: [bash] })
  expect((await drain(result.stream)).map((part) => parts.indexOf(part))).toEqual([...parts.keys()])
  expect([result.request === request, result.response === response]).toEqual([true, true])
})

test("bash.description is filled only when absent", async () => {
  const input = async (args) => (await onMimo({}, [call("bash", args)])).calls[0].input
  expect(await input('{"command":"l\\u0073", "n":1.0 } ')).toBe(
    '{"command":"l\\u0073", "n":1.0 ,"description":"Run: ls"} ',
  )
  for (const description of ["", "mine"]) {
    expect(JSON.parse(await input({ command: "ls", description }))).toEqual({ command: "ls", description })
  }
  expect(await input({ command: "ls", Description: "d" })).toBe('{"command":"ls","description":"d"}')
  for (const command of ["😀".repeat(100), `x${"😀".repeat(100)}`]) {
    const args = JSON.parse(await input({ command }))
    expect([args.command, args.description.isWellFormed(), [...args.description].length]).toEqual([command, true, 66])
  }
})

test("nothing is filled where the advertised bash has no description", async () => {
  const sent = call("bash", { command: "ls" })
  for (const tools of [[tool("bash", { command: text })], [read]])
    expect((await onMimo({ tools }, [sent])).calls[0]).toBe(sent)
})

test("a cancel reaches the source, and an abort or an error the consumer", async () => {
  const open = async (source, abortSignal) => {
    const doStream = async (options) => ({ stream: new ReadableStream(source(options), { highWaterMark: 0 }) })
    return (
      await adopt({ doStream }, pluginOn(mimo)).doStream({ prompt: [], tools: MIMO_TOOLS, abortSignal })
    ).stream.getReader()
  }
  const reason = new Error("stop")
  const cancel = vi.fn()
  const waiting = await open(() => ({ cancel }))
  const pending = waiting.read()
  await waiting.cancel(reason)
  expect([cancel.mock.calls, await pending]).toEqual([[[reason]], { done: true, value: undefined }])

  const abort = new AbortController()
  const aborting = await open(
    ({ abortSignal }) => ({
      start: (source) => abortSignal.addEventListener("abort", () => source.error(abortSignal.reason)),
    }),
    abort.signal,
  )
  abort.abort(reason)
  await expect(aborting.read()).rejects.toBe(reason)

  const parts = [{ type: "text-delta" }, READ, call("todowrite", { todos: [] }, "c2")]
  const failing = await open(() => ({
    pull: (source) => (parts.length ? source.enqueue(parts.shift()) : source.error(reason)),
  }))
  for (const type of ["text-delta", "tool-input-start", "tool-call", "tool-input-start", "tool-call"]) {
    await setImmediate()
    expect((await failing.read()).value.type).toBe(type)
  }
  await expect(failing.read()).rejects.toBe(reason)
})

test("a foreign, endless stream is read only as far as it is consumed", async () => {
  for (const [part, ahead] of [
    [{ type: "text-delta" }, 0],
    [READ, 0],
    [call("todowrite", { todos: [] }), 257],
  ]) {
    let reads = 0
    const read = async () => ({ done: false, value: reads++ && part.toolName === "todowrite" ? READ : part })
    const model = adopt({ doStream: async () => ({ stream: { getReader: () => ({ read }) } }) }, pluginOn(mimo))
    const reader = (await model.doStream({ prompt: [], tools: MIMO_TOOLS })).stream.getReader()
    await reader.read()
    await setImmediate()
    expect(reads).toBe(1)
    for (let count = 0; count < 99; count++) await reader.read()
    await setImmediate()
    expect(reads).toBeLessThanOrEqual(100 + ahead)
  }
})

test("concurrent calls share no state, and options are never written to", async () => {
  const doStream = async () => {
    await setImmediate()
    return { stream: streamOf(Array.from({ length: 50 }, (_, n) => call("probe", { [`key${n}`]: 1 }, "call_0"))) }
  }
  const plugin = pluginOn(mimo)
  const model = adopt({ doStream }, plugin)
  const prompt = turn(
    ["c#0", "task", { operation: { action: "create", summary: "a" } }, "Created T1 (open): a"],
    ["r", "read", { file_path: "a" }, "x"],
  )
  await Promise.all(
    Array.from({ length: 50 }, async (_, n) => {
      const options = deepFreeze({ prompt, tools: [...MIMO_TOOLS, tool("probe", { [`key_${n}`]: text })] })
      const parts = await drain((await model.doStream(options)).stream)
      expect(parts.filter((part) => part.input?.includes("_")).map(argsOf)).toEqual([{ [`key_${n}`]: 1 }])
      expect(parts).toHaveLength(100)
    }),
  )
  expect(plugin.problems).toEqual([])
})

test("an unknown host and --no-provider-shim change nothing; a fault is logged once and the turn goes on", async () => {
  expect(adapted(reading, unknown)).toBe(reading)
  expect(adaptProvider({ createA: reading }, pluginOn(mimo, { providerShim: false }))).toBe(reading)

  const inputSchema = Object.defineProperty({}, "anyOf", { get: () => null.boom })
  const plugin = pluginOn(kilo)
  const broken = call("broken", { a: 1 })
  const { sent } = await exchange(plugin, { tools: [{ ...tool("broken"), inputSchema }, read] }, [
    broken,
    null,
    broken,
    READ,
  ])
  expect([sent[0] === broken, sent[1], sent[2] === broken, argsOf(sent[3])]).toEqual([
    true,
    null,
    true,
    { file_path: "a" },
  ])
  expect(plugin.problems.map(({ code }) => code)).toEqual(["provider-adoption"])

  const options = { prompt: [null], tools: MIMO_TOOLS }
  expect((await onMimo(options, [READ])).sent).toEqual([READ])
})

test("the install-time hint names the host only where nothing live does", async () => {
  const root = pathToFileURL(scratch())
  const origin = { name: "acme", dialect: "classic", hint: "mimo", providerShim: true }
  const types = async () =>
    (
      await streamed(enterProvider(origin, root, { createA: () => ({ languageModel: reading }) })().languageModel("m"))
    ).map(({ type }) => type)
  vi.stubEnv("OPENCODE_COMPAT_HOST", "")
  expect(await types()).toEqual(["tool-input-start", "tool-call"])
  vi.stubEnv("OPENCODE_COMPAT_HOST", "kilo")
  expect(await types()).toEqual(["tool-call"])
})

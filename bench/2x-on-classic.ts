// What the adapter adds when a 2.x plugin runs on classic hooks.

import { setImmediate } from "node:timers/promises"
import { opencode } from "../profiles/index.ts"
import { serveV2 } from "../runtime/adapters/2x-on-classic/index.ts"
import { againOnBun, engine, liveHeap } from "../tests/support/engine.ts"
import { race, row } from "./measure.ts"

const CALLS = 20_000
const EVENTS = 100_000
const input = { client: {}, directory: "/work", worktree: "/work", project: { id: "p", worktree: "/work" } }
const plugin = { name: "bench", host: opencode, root: "/", report: { problem() {}, note() {} } }
const serve = (setup) => serveV2({ id: "bench", setup }, plugin)(input, {})

const model = { providerID: "p", modelID: "m" }
const stepEvent = (id, sessionID, completed) => ({
  event: {
    type: "message.updated",
    properties: {
      info: { id, sessionID, role: "assistant", agent: "build", ...model, time: { created: 1, completed } },
    },
  },
})

async function toolCalls() {
  const schema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] }
  const adapt = await serve(async (ctx) => {
    const execute = async ({ text }) => ({ content: text })
    await ctx.tool.transform((tools) => tools.add({ name: "echo", description: "", input: schema, execute }))
    await ctx.tool.hook("execute.before", () => {})
    await ctx.tool.hook("execute.after", () => {})
  })
  await adapt.event(stepEvent("m", "s"))
  const native = {
    tool: { echo: { execute: async ({ text }) => ({ output: text }) } },
    "tool.execute.before": async () => {},
    "tool.execute.after": async () => {},
  }
  const side = (hooks) => ({
    async run() {
      for (let count = 0; count < CALLS; count++) {
        const call = { tool: "echo", sessionID: "s", callID: "c", args: { text: "hello" } }
        await hooks["tool.execute.before"](call, call)
        await hooks["tool.execute.after"](call, await hooks.tool.echo.execute(call.args, call))
      }
    },
  })
  const [ours, theirs] = await race([side(adapt), side(native)])
  const added = ((ours - theirs) * 1000) / CALLS
  row(
    `2.x plugin on classic hooks: added to a tool call (${engine})`,
    added,
    " µs",
    { atMost: 20 },
    "input check and both hooks",
  )
}

function historyOf(length) {
  const history = Array.from({ length }, (_, index) => {
    const info = { id: `msg_${index}`, sessionID: "s", agent: "build", time: { created: index } }
    if (index % 4 === 0)
      return { info: { ...info, role: "user", model }, parts: [{ type: "text", text: `prompt ${index}` }] }
    const state = { status: "completed", input: { filePath: `${index}.ts` }, output: `${index} `.repeat(200), time: {} }
    const parts = [
      { type: "text", text: "Reading." },
      { type: "tool", tool: "read", callID: `c${index}`, state },
    ]
    return {
      info: { ...info, role: "assistant", ...model },
      parts: [{ type: "step-start" }, ...parts, { type: "step-finish" }],
    }
  })
  return JSON.parse(JSON.stringify(history))
}

async function histories() {
  const transform = async (callback) =>
    (await serve((ctx) => void ctx.session.hook("context", callback)))["experimental.chat.messages.transform"]
  const [reading, ignoring] = [await transform(({ messages }) => messages.length), await transform(() => {})]
  const [small, large] = [historyOf(2000), historyOf(20_000)]
  const [ours, clone, tenfold, unread] = await race(
    [
      { run: () => reading({}, { messages: [...small] }) },
      { run: () => structuredClone(small) },
      { run: () => reading({}, { messages: [...large] }) },
      { run: () => ignoring({}, { messages: [...small] }) },
    ],
    21,
  )
  const detail = `${ours.toFixed(1)} ms there and back, against ${clone.toFixed(1)} ms`
  row(
    `2.x plugin on classic hooks: 2,000 messages, against structuredClone (${engine})`,
    ours / clone,
    "x",
    { atMost: 1 },
    detail,
  )
  row(`… cost of a message at 20,000, against 2,000 (${engine})`, tenfold / ours / 10, "x", { atMost: 2 })
  row(`… when the plugin does not read messages (${engine})`, unread / clone, "x", { atMost: 0.05 })
}

async function unusedHooks() {
  const hooks = await serve(() => {})
  row(
    `2.x plugin on classic hooks: hooks installed for what it does not use (${engine})`,
    Object.keys(hooks).length,
    "",
    {
      atMost: 0,
    },
  )
}

/** Every event opens a step of a new session, and none ends: the worst case for what the adapter remembers. */
async function memory() {
  const hooks = await serve(async (ctx) => {
    await ctx.tool.hook("execute.before", () => {})
    void (async () => {
      for await (const _event of ctx.event.subscribe());
    })()
  })
  let serial = 0
  async function heapAfter(events) {
    for (const end = serial + events; serial < end; serial++) {
      await hooks.event(stepEvent(`m${serial}`, `s${serial}`))
      if (serial % 100 === 0) await setImmediate()
    }
    return liveHeap()
  }
  const before = await heapAfter(5000)
  const growth = ((await heapAfter(EVENTS)) - before) / 1e6
  row(`2.x plugin on classic hooks: heap growth over 100,000 events (${engine})`, Math.max(0, growth), " MB", {
    atMost: 1,
  })
}

await toolCalls()
await histories()
await unusedHooks()
await memory()
await againOnBun(import.meta.url)

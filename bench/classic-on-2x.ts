// What the adapter for classic plugins on OpenCode 2.x adds, apart from the host's own work.

import { z } from "zod"
import { adapt, conversation, endlessEvents } from "../tests/classic-on-2x/stand-in.ts"
import { againOnBun, engine, liveHeap } from "../tests/support/engine.ts"
import { race, row, type Side } from "./measure.ts"

await toolCall()
await history()
await unused()
await memory()
await againOnBun(import.meta.url)

/** These rounds take milliseconds, so one collection or context switch would decide a median. */
async function best(sides: Side[]): Promise<number[]> {
  const rounds: number[][] = []
  while (rounds.length < 15) rounds.push(await race(sides, 1))
  return sides.map((_side, index) => Math.min(...rounds.map((times) => times[index])))
}

async function toolCall(): Promise<void> {
  const calls = 500
  const guard = async (path: unknown) => void (path === ".env")
  const execute = async () => "done"
  const { callbacks, tools, close } = await adapt({
    tool: { own: { description: "", args: { name: z.string(), times: z.number().default(1) }, execute } },
    "tool.execute.before": (_input, { args }) => guard(args.filePath),
    "tool.execute.after": async () => {},
  })
  const native = { "execute.before": ({ input }) => guard(input.path), "execute.after": async () => {} }
  const repeat = (hooks, tool: string, input: object, run) => async () => {
    for (let call = 0; call < calls; call++) {
      const event = { tool, sessionID: "s", agent: "build", messageID: "m", id: "c", input }
      await hooks["execute.before"](event)
      await hooks["execute.after"]({ ...event, status: "completed", result: await run(event.input, event) })
    }
  }
  const answer = async () => ({ content: [{ type: "text", text: await execute() }] })
  const [bare, own, builtIn] = await best([
    { run: repeat(native, "own", { name: "a" }, answer) },
    { run: repeat(callbacks, "own", { name: "a" }, tools.own.execute) },
    { run: repeat(callbacks, "read", { path: "a.ts", limit: 9 }, answer) },
  ])
  const extra = (time: number): number => ((time - bare) * 1000) / calls
  row(`2.x: a classic plugin's tool, with both tool hooks, over a native one (${engine})`, extra(own), " µs", {
    atMost: 20,
  })
  row(`2.x: a built-in tool through both classic hooks, over native ones (${engine})`, extra(builtIn), " µs", {
    atMost: 50,
  })
  await close()
}

async function history(): Promise<void> {
  const sides = []
  for (const turns of [500, 5_000, 20_000]) {
    const { stored, request } = conversation(turns)
    const { callbacks, close } = await adapt({ "experimental.chat.messages.transform": async () => {} }, { stored })
    await close()
    sides.push({ run: () => callbacks.context(request()) })
  }
  const { messages } = conversation(500)
  const [small, large, huge, cloned] = await best([...sides, { run: () => structuredClone(messages) }])
  const detail = `${small.toFixed(1)} ms and ${cloned.toFixed(1)} ms`
  row(
    `2.x: 2,000 messages to classic shape and back, over structuredClone (${engine})`,
    small / cloned,
    "x",
    { atMost: 1 },
    detail,
  )
  // Below some thousands of messages nothing survives a collection, which flatters the smaller size.
  // Quadratic growth would give 4.
  row(`2.x: time per message at 80,000 messages, over that at 20,000 (${engine})`, huge / large / 4, "x", { atMost: 2 })
}

async function unused(): Promise<void> {
  const { registered, close } = await adapt({ tool: {} })
  await close()
  const others = registered.filter((what) => what !== "tool transform")
  row(`2.x: hooks and subscriptions of a plugin that has only tools (${engine})`, others.length, "", { atMost: 0 })
}

async function memory(): Promise<void> {
  const heaps: number[] = []
  let heard: () => void
  async function* events() {
    let serial = 0
    for await (const event of endlessEvents(110_000)) {
      yield event
      if (++serial !== 10_000 && serial !== 110_000) continue
      heaps.push(await liveHeap())
    }
    heard()
  }
  await new Promise<void>((resolve) => {
    heard = resolve
    void adapt({ event: async () => {} }, { events })
  })
  row(`2.x: heap growth over 100,000 events (${engine})`, Math.max(0, heaps[1] - heaps[0]) / 1e6, " MB", { atMost: 1 })
}

// What adoption adds to a provider's stream, arguments and history. Run by Node, it then runs itself on Bun.

import { mimo } from "../profiles/index.ts"
import { align } from "../runtime/adapters/provider/arguments/align.ts"
import { toShape } from "../runtime/adapters/provider/arguments/shape.ts"
import { adopt, MIMO_TOOLS, object, pluginOn, text, turn } from "../tests/provider/support.ts"
import { againOnBun, engine, liveHeap } from "../tests/support/engine.ts"
import { race, row } from "./measure.ts"

const ROUNDS = 15

await textParts()
await argumentKeys()
await newSchema()
await history()
await endlessStream()
await againOnBun(import.meta.url)

async function textParts() {
  const count = 30_000
  const part = { type: "text-delta", id: "t", delta: "word " }
  const source = () => sourceOf((at) => (at < count ? part : undefined))
  const [adopted, identity] = await race(
    [
      { run: async () => consume(await adoptedStream(source()), count) },
      { run: () => consume(source().pipeThrough(new TransformStream()), count) },
    ],
    ROUNDS,
  )
  const detail = `${nanoseconds(adopted / count)} against ${nanoseconds(identity / count)}`
  row(`${engine}: a text part, against an identity TransformStream`, adopted / identity, "x", { atMost: 1.2 }, detail)
}

async function argumentKeys() {
  const edit = { file_path: text, old_string: text, new_string: text }
  const shape = toShape(object({ ...edit, content: text, edits: { items: object(edit) } }))
  const code = 'export function greet(name) {\n  return "Hello, " + name\n}\n'
  const one = (at) => ({
    file_path: `/project/src/file-${at}.ts`,
    old_string: "let total = 1",
    new_string: "const total = 2",
  })
  const inputs = {
    "100 bytes": one(1),
    "1 MB": { file_path: "/project/src/big.ts", content: code.repeat(1e6 / code.length) },
    "1,000 rows": { edits: Array.from({ length: 1000 }, (_, at) => one(at)) },
  }
  for (const [size, input] of Object.entries(inputs)) {
    const right = JSON.stringify(input)
    const wrong = right.replace(/_(\w)/g, (_, letter) => letter.toUpperCase())
    if (align(right, shape) !== right || align(wrong, shape) !== right) throw new Error("alignment gave a wrong result")
    for (const [what, built] of [
      ["right arguments", right],
      ["a rename", wrong],
    ]) {
      const json = Buffer.from(built).toString()
      const times = Math.ceil(5e6 / json.length)
      const repeat = (work) => () => {
        for (let at = 0; at < times; at++) globalThis.sink = work()
      }
      // Reading a character makes the engine join the pieces of a spliced string, which a host would otherwise pay for.
      const sides = [{ run: repeat(() => align(json, shape).charCodeAt(9)) }, { run: repeat(() => JSON.parse(json)) }]
      const [aligned, parsed] = await race(sides, ROUNDS)
      const detail = `${nanoseconds(aligned / times)} against ${nanoseconds(parsed / times)}`
      row(`${engine}: ${what} at ${size}, against JSON.parse`, aligned / parsed, "x", {}, detail)
    }
  }
}

/** A host may build its schemas anew for each step, so each step's first call to a tool pays for this. */
async function newSchema() {
  const times = 2000
  const run = () => {
    for (let at = 0; at < times; at++)
      align('{"filePath":"a","oldString":"b"}', toShape(object({ file_path: text, old_string: text })))
  }
  const [total] = await race([{ run }], ROUNDS)
  row(`${engine}: a rename under a schema that is seen for the first time`, (1000 * total) / times, " µs", {})
}

/** Each turn adds one item and drops another, so the tracker grows with the history. */
async function history() {
  const step = (at, index, operation, result) => [`call_${at}#${index}`, "task", { operation }, result]
  const whole = Array.from({ length: 2000 }, (_, at) =>
    turn(
      step(at, 0, { action: "create", summary: `item ${at}` }, `Created T${at + 1} (open): item ${at}`),
      step(at, 1, { action: "abandon", id: `T${at}` }, "abandon → abandoned"),
    ),
  ).flat()
  const model = adopt({ doStream: async () => ({}) }, pluginOn(mimo))
  const folding = (turns, times) => {
    const prompt = whole.slice(0, 2 * turns)
    return {
      run: () => Promise.all(Array.from({ length: times }, () => model.doStream({ prompt, tools: MIMO_TOOLS }))),
    }
  }
  const [long, short] = await race([folding(2000, 1), folding(250, 8)], ROUNDS)
  const detail = `${long.toFixed(1)} ms for 2,000 turns`
  row(`${engine}: folding a turn of 2,000, against a turn of 250`, long / short, "x", { atMost: 1.5 }, detail)
}

async function endlessStream() {
  let produced = 0
  const call = (at) => ({
    type: "tool-call",
    toolCallId: `call_${at}`,
    toolName: "read",
    input: `{"filePath":"a","k${at}":1}`,
  })
  const stream = await adoptedStream(
    sourceOf((at) => (produced++ % 2 ? call(at) : { type: "text-delta", id: "t", delta: "x" })),
  )
  const heapAfter = async (parts) => {
    await consume(stream, parts)
    return liveHeap()
  }
  const [early, late] = [await heapAfter(60_000), await heapAfter(600_000)]
  row(`${engine}: heap growth over 600,000 parts of an endless stream`, Math.max(0, late - early) / 1e6, " MB", {
    atMost: 2,
  })
  // The source alternates text and calls, and each call gains a start.
  row(`${engine}: parts read ahead of the consumer`, produced - (660_000 * 2) / 3, "", { atMost: 1 })
}

function sourceOf(partAt) {
  let at = 0
  const pull = (controller) => {
    const part = partAt(at++)
    if (part) controller.enqueue(part)
    else controller.close()
  }
  return new ReadableStream({ pull }, { highWaterMark: 0 })
}

async function adoptedStream(stream) {
  const model = adopt({ doStream: async () => ({ stream }) }, pluginOn(mimo))
  return (await model.doStream({ prompt: [], tools: MIMO_TOOLS })).stream
}

async function consume(stream, count) {
  const reader = stream.getReader()
  for (let at = 0; at < count; at++) await reader.read()
  reader.releaseLock()
}

function nanoseconds(ms) {
  return ms < 0.01 ? `${Math.round(ms * 1e6)} ns` : `${Math.round(ms * 1e3)} µs`
}

// What the hook adapter adds on MiMo, where it has most to do. Run by Node, it then runs itself on Bun.

import { mimo } from "../profiles/index.ts"
import { message, operation, project, toolPart } from "../tests/classic-on-fork/stand-in.ts"
import { againOnBun, engine } from "../tests/support/engine.ts"
import { race, row } from "./measure.ts"

const TRANSFORM = "experimental.chat.messages.transform"
const ROUNDS = 21

await toolCalls()
await history()
await againOnBun(import.meta.url)

async function toolCalls() {
  const count = 10_000
  const bare = {
    async "tool.execute.before"(_input, { args }) {
      args.filePath = "edited"
    },
    async "tool.execute.after"() {},
  }
  const calling = (hooks) => async () => {
    for (let at = 0; at < count; at++) {
      const input = { tool: "edit", sessionID: "s", callID: "c" }
      const args = { file_path: "a", old_string: "old", new_string: "new" }
      await hooks["tool.execute.before"](input, { args })
      await hooks["tool.execute.after"]({ ...input, args }, { title: "", output: "", metadata: {} })
    }
  }
  const [adapted, plain] = await race(
    [{ run: calling(await project(mimo).start(bare)) }, { run: calling(bare) }],
    ROUNDS,
  )
  const added = ((adapted - plain) * 1000) / count
  row(`Added to a tool call with both hooks (${engine})`, added, " µs", { atMost: 50 })
}

async function history() {
  const hooks = await project(mimo).start({ async [TRANSFORM]() {} })
  const [short, long] = [conversation(2000), conversation(16_000)]
  const [adapted, cloned, longer] = await race(
    [
      { run: () => hooks[TRANSFORM]({}, { messages: short }) },
      { run: () => structuredClone(short) },
      { run: () => hooks[TRANSFORM]({}, { messages: long }) },
    ],
    ROUNDS,
  )
  const detail = `${adapted.toFixed(1)} ms against ${cloned.toFixed(1)} ms`
  row(`A 2,000-message history against structuredClone (${engine})`, adapted / cloned, "x", {}, detail)
  row(`Time for each message, 16,000 against 2,000 (${engine})`, longer / 8 / adapted, "x", { atMost: 2 })
}

function conversation(length) {
  const calls = [
    (id) => toolPart(id, "read", { file_path: `src/${id}.ts` }, "a line of code\n".repeat(60)),
    (id) => toolPart(id, "edit", { file_path: `src/${id}.ts`, old_string: "old", new_string: "new" }, "Edited"),
    (id) => toolPart(id, "bash", { command: "npm test", description: "Tests" }, "passed\n".repeat(20)),
    (id) => toolPart(id, "task", operation("create", { summary: "An item" }), `Created T${id} (open): An item`),
    (id) => toolPart(id, "actor", operation("run", { description: "d", prompt: "p", subagent_type: "general" })),
  ]
  return Array.from({ length }, (_, at) => {
    const parts = [
      { id: `a${at}`, type: "step-start" },
      { id: `b${at}`, type: "text", text: "Some words about the next step." },
      calls[at % calls.length](`c${at}`),
      { id: `d${at}`, type: "step-finish", tokens: { input: 1, output: 1, cache: { read: 0, write: 0 } } },
    ]
    return message(`m${at}`, parts, { agent: "build", mode: "build", time: { created: at } })
  })
}

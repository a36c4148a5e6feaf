import { expect, test } from "vitest"
import { z } from "zod"
import { z as z3 } from "zod/v3"
import { adapt, conversation, directory } from "./stand-in.ts"

const TRANSFORM = "experimental.chat.messages.transform"

async function transformed(edit, { messages, stored, request } = conversation(2)) {
  const { callbacks, close } = await adapt({ [TRANSFORM]: async (_input, output) => edit(output) }, { stored })
  const event = request()
  await callbacks.context(event)
  await close()
  return { before: messages, after: event.messages }
}

test("a plugin pays for no hook or event that it does not use", async () => {
  const { registered, close } = await adapt({ "tool.execute.before": async () => {} })
  await close()
  expect(registered).toEqual(["tool execute.before"])
})

test("a history that a plugin only reads, or copies, stays the host's own objects", async () => {
  const talk = conversation(2)
  talk.messages.splice(3, 0, { role: "system", content: [{ type: "text", text: "a notice" }] })
  talk.messages[0].content.push({
    type: "media",
    media: { mediaType: "image/png", source: { type: "base64", data: "AA" } },
  })
  let shown = []
  const { before, after } = await transformed((output) => {
    shown = output.messages
    output.messages = structuredClone(shown)
  }, talk)

  expect(after).toHaveLength(before.length)
  for (const [index, message] of before.entries()) expect(after[index]).toBe(message)
  expect(shown[0].parts[1]).toMatchObject({ type: "file", url: "data:image/png;base64,AA" })
  expect(shown[1]).toMatchObject({
    info: { role: "assistant", parentID: "msg_u0", tokens: { input: 1 } },
    parts: [
      { type: "step-start" },
      { tool: "read", state: { status: "completed", input: { filePath: "src/0.ts" } } },
      {},
    ],
  })
})

test("edits to a history reach the request, with each call beside its result", async () => {
  const { before, after } = await transformed(({ messages }) => {
    messages[0].parts.push({ type: "text", text: "added" })
    Object.assign(messages[1].parts[1].state, { output: "pruned", input: { filePath: "other.ts" } })
    messages[2].parts[1].ignored = true
    messages.splice(4, 1, { info: { id: "new", role: "user" }, parts: [{ type: "text", text: "a summary" }] })
  })

  expect(after.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user", "user", "assistant"])
  expect(after[0].content[1].text).toBe("\n\nadded")
  expect(after[1].content[0].input).toEqual({ path: "other.ts" })
  expect(after[2].content[0]).toMatchObject({ id: "call_0", result: { type: "text", value: "pruned" } })
  expect(after[4].content).toEqual([{ type: "text", text: "a summary" }])
  expect(before[1].content[0].input.path).toBe("src/0.ts")
})

test("a plugin's own `task` keeps its arguments, and one tool of any schema style is advertised", async () => {
  const execute = async (args) => JSON.stringify(args)
  const seen = []
  const { tools, callbacks, close } = await adapt({
    tool: {
      task: { description: "", args: { agent: z.string() }, execute },
      old: { description: "", args: { n: z3.number().describe("A number").default(3) }, execute },
      plain: { description: "", args: { s: { type: "string" } }, execute },
    },
    "tool.execute.before": async ({ tool }, { args }) => void seen.push([tool, args]),
  })
  const call = { tool: "task", input: { agent: "a" } }
  await callbacks["execute.before"](call)
  await close()

  expect(seen).toEqual([["task", { agent: "a" }]])
  expect(call.input).toEqual({ agent: "a" })
  expect(tools.task.options).toEqual({ codemode: false, permission: "subagent" })
  expect(tools.old.input).toMatchObject({ properties: { n: { description: "A number" } }, required: [] })
  expect(tools.plain.input).toEqual({ type: "object", properties: { s: { type: "string" } }, required: ["s"] })
})

test("a result that a plugin redacts loses the structured output that scripts read", async () => {
  const { callbacks, close } = await adapt({
    "tool.execute.after": async (_input, output) => void Object.assign(output, { output: "redacted" }),
  })
  const call = {
    tool: "read",
    input: {},
    status: "completed",
    result: { content: "SECRET", output: { text: "SECRET" } },
  }
  await callbacks["execute.after"](call)
  await close()
  expect(JSON.stringify(call.result)).not.toContain("SECRET")
})

test("a redactor sees a result that has only structured output, and can take metadata away", async () => {
  const { callbacks, close } = await adapt({
    async "tool.execute.after"(_input, output) {
      output.output = output.output.replace("SECRET", "***")
      delete output.metadata.preview
    },
  })
  const result = { output: { key: "SECRET" }, metadata: { preview: "SECRET" } }
  const call = { tool: "other", input: {}, status: "completed", result }
  await callbacks["execute.after"](call)
  await close()
  expect(call.result.content).toEqual([{ type: "text", text: '{"key":"***"}' }])
  expect(JSON.stringify(call.result)).not.toContain("SECRET")
})

test("a plugin's `patch` is put back for an agent that may edit, and for no other", async () => {
  const { callbacks, close } = await adapt({ tool: { patch: { description: "", args: {}, execute() {} } } })
  const requests = [{ tools: { edit: {} } }, { tools: { read: {} } }]
  for (const request of requests) await callbacks.context(request)
  await close()
  expect(requests.map(({ tools }) => Object.keys(tools))).toEqual([["edit", "patch"], ["read"]])
})

test("the events of a turn that could not start are handled one by one, and other projects are not heard", async () => {
  const order = []
  async function* events() {
    const error = { type: "unknown", message: "broke" }
    yield {
      type: "session.execution.succeeded",
      location: { directory: `${directory}/other` },
      data: { sessionID: "x" },
    }
    yield { type: "session.execution.failed", data: { sessionID: "s", error } }
  }
  async function event({ event: { type, properties } }) {
    if (type === "session.error") await new Promise(setImmediate)
    order.push(`${type} ${properties.sessionID}`)
  }
  const { close } = await adapt({ event }, { events })
  await expect
    .poll(() => order, { timeout: 10_000 })
    .toEqual(["session.error s", "session.status s", "session.idle s", "session.error s"])
  await close()
})

import fc from "fast-check"
import { expect, test } from "vitest"
import { createNames } from "../../runtime/adapters/2x-on-classic/shapes/names.ts"
import { applyRequestMessages, toRequestMessages } from "../../runtime/convert/history/as-2x.ts"
import { assistant, call, user } from "./support.ts"

const names = createNames()
const signed = { type: "reasoning", text: "hmm", metadata: { anthropic: { signature: "sig" } } }
const history = [
  user("u1", "hello"),
  assistant("a1", signed, call("read", { filePath: "a" }, "first")),
  assistant("a2", call("bash", { command: "ls" }, new Error("failed"))),
]

function edited(edit) {
  const before = structuredClone(history)
  const messages = toRequestMessages(history, names)
  const result = applyRequestMessages(edit(messages) ?? messages, history, names)
  expect(history).toEqual(before)
  return result
}

test("a history is shown with 2.x's names, and with calls apart from their results", () => {
  expect(JSON.parse(JSON.stringify(toRequestMessages(history, names)))).toEqual([
    { id: "u1", role: "user", content: [{ type: "text", text: "hello" }], metadata: {} },
    {
      id: "a1",
      role: "assistant",
      content: [
        { type: "reasoning", text: "hmm" },
        { type: "tool-call", id: "call_0", name: "read", input: { path: "a" }, providerExecuted: false },
      ],
    },
    {
      role: "tool",
      content: [
        {
          type: "tool-result",
          id: "call_0",
          name: "read",
          result: { type: "text", value: "first" },
          providerExecuted: false,
        },
      ],
    },
    {
      id: "a2",
      role: "assistant",
      content: [{ type: "tool-call", id: "call_0", name: "shell", input: { command: "ls" }, providerExecuted: false }],
    },
    {
      role: "tool",
      content: [expect.objectContaining({ name: "shell", result: expect.objectContaining({ type: "error" }) })],
    },
  ])
})

test("any history comes back unchanged, even through a deep copy", () => {
  const part = fc.oneof(
    fc.record({ type: fc.constantFrom("text", "reasoning"), text: fc.string() }, { noNullPrototype: true }),
    fc.constantFrom({ type: "step-start" }, { type: "patch" }, { type: "text", text: "x", ignored: true }),
    fc.tuple(fc.constantFrom("read", "task", "mine"), fc.string(), fc.boolean()),
  )
  const histories = fc.array(fc.array(part, { maxLength: 5 }), { maxLength: 6 }).map((steps) => [
    user("u", "hi"),
    ...steps.map((parts, step) =>
      assistant(
        `a${step}`,
        ...parts.map((each, at) => {
          if (!Array.isArray(each)) return each
          const [tool, text, fails] = each
          return call(tool, { filePath: text, subagent_type: text }, fails ? new Error(text) : text, `call_${at}`)
        }),
      ),
    ),
  ])
  fc.assert(
    fc.property(histories, fc.boolean(), (given, copy) => {
      const messages = toRequestMessages(given, names)
      expect(applyRequestMessages(copy ? structuredClone(messages) : messages, given, names)).toEqual(given)
    }),
    { seed: 2, numRuns: 200 },
  )
})

test("an edit lands on its own step when call ids repeat", () => {
  const [, first, second] = edited((messages) => {
    messages[2].content[0].result = { type: "text", value: "pruned" }
    messages[1].content[1].input.path = "b"
  })
  expect(first.parts[1]).toBe(signed)
  expect(first.parts[2].state).toMatchObject({ output: "pruned", input: { filePath: "b" } })
  expect(second).toEqual(history[2])
})

test("messages can be dropped and added", () => {
  const result = edited((messages) => [
    messages[0],
    ...messages.slice(3),
    { role: "assistant", content: [{ type: "text", text: "noted" }] },
    { role: "system", content: [{ type: "text", text: "be brief" }] },
  ])
  expect(result.map(({ info }) => info.role)).toEqual(["user", "assistant", "assistant", "user"])
  expect(result.slice(2).map(({ parts }) => parts[0].text)).toEqual(["noted", "be brief"])
  expect(new Set(result.map(({ info }) => info.id)).size).toBe(4)
})

test("a call whose result was removed is removed too", () => {
  const [, first] = edited((messages) => messages.toSpliced(2, 1))
  expect(first.parts.map(({ type }) => type)).toEqual(["step-start", "reasoning", "step-finish"])
})

import { readFileSync, writeFileSync } from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import workbench from "../../examples/workbench/src/index.ts"
import { applySplices, linesOf, splicesOf, tagOf, withTags } from "../../examples/workbench/src/line-tags.ts"
import { DEFAULTS, readOptions } from "../../examples/workbench/src/options.ts"
import { prune } from "../../examples/workbench/src/prune.ts"
import { assistant, call, serve, user } from "../2x-on-classic/support.ts"

describe("line tags", () => {
  function edit(source, ...edits) {
    const lines = linesOf(source)
    const tagged = edits.map(([op, from, text, to]) => ({
      op,
      text,
      from: tagOf(lines, from - 1),
      to: to && tagOf(lines, to - 1),
    }))
    const { edited } = applySplices(lines, splicesOf(tagged, lines))
    return edited.map(({ text, end }) => text + end).join("")
  }

  test("edits of one call all refer to the file as it was read", () => {
    const edits = [
      ["delete", 3, undefined, 4],
      ["insert_before", 1, "0"],
      ["replace", 2, "x\ny\n"],
      ["insert_after", 2, "z"],
    ]
    expect(edit("1\n2\n3\n4\n5\n", ...edits)).toBe("0\n1\nx\ny\nz\n5\n")
  })

  test("mixed line ends and a missing last one are kept", () => {
    expect(edit("a\r\nb\nc", ["insert_after", 3, "d"])).toBe("a\r\nb\nc\r\nd")
  })

  test("overlaps, backward ranges and copied tags are refused", () => {
    expect(() => edit("1\n2\n3\n", ["delete", 1, undefined, 2], ["replace", 2, "x"])).toThrow("overlap")
    expect(() => edit("1\n2\n", ["delete", 2, undefined, 1])).toThrow("backwards")
    expect(() => edit("1\n", ["replace", 1, "1#abcd: x"])).toThrow("Leave the tags out")
  })

  test("a tag does not fit an equal line that has moved into its place", () => {
    const from = tagOf(linesOf("a\n}\nb\n}\n"), 3)
    expect(() => splicesOf([{ op: "delete", from }], linesOf("x\ny\na\n}\nb\n}\n"))).toThrow("has changed")
  })

  test("a line that the file does not hold gets no tag", () => {
    expect(withTags("1: a\n2: other", linesOf("a\nb\n"))).toMatch(/^1#[0-9a-f]{4}: a\n2: other$/)
  })

  test("the tool asks before it reads outside the project, and leaves a file that is not UTF-8 alone", async () => {
    const client = { app: { agents: async () => ({ data: [] }) } }
    const { hooks, home } = await serve(workbench, { client })
    const asked = []
    const run = (file) =>
      hooks.tool.hashline_edit.execute(
        { path: file, edits: [{ op: "delete", from: "1#0000" }] },
        { ask: async ({ permission }) => asked.push(permission) },
      )
    await expect(run("../no-such-file")).rejects.toThrow("ENOENT")
    expect(asked).toEqual(["external_directory", "read"])
    writeFileSync(path.join(home, "latin1"), Buffer.from([0xe9]))
    await expect(run("latin1")).rejects.toThrow("not UTF-8")
    expect([...readFileSync(path.join(home, "latin1"))]).toEqual([0xe9])
  })
})

describe("pruning", () => {
  const BIG = "x".repeat(2000)
  const turn = { role: "user", content: [{ type: "text", text: "go" }] }
  const later = (turns) => Array.from({ length: turns }, () => [turn, { role: "assistant", content: [] }]).flat()
  const step = (name, input, type = "text", value = BIG) => [
    { role: "assistant", content: [{ type: "tool-call", id: "c", name, input }] },
    { role: "tool", content: [{ type: "tool-result", id: "c", name, result: { type, value } }] },
  ]
  const twice = (name, ...rest) => [turn, ...step(name, { a: 1, b: 2 }), ...step(name, { b: 2, a: 1 }, ...rest)]

  test("an earlier result gives way to the newest, and a second pass does nothing", () => {
    const messages = [...twice("read"), ...later(4)]
    const before = [...messages]
    expect(prune(messages, DEFAULTS)).toMatchObject({ results: 1, inputs: 0 })
    expect(messages.flatMap((message, index) => (message === before[index] ? [] : index))).toEqual([2])
    expect(messages[2].content[0].result.value).toMatch(/^\[workbench-prune:v1 /)
    expect(before[2].content[0].result.value).toBe(BIG)
    expect(prune(messages, DEFAULTS)).toEqual({ skipped: "no-candidates" })
  })

  test.for([
    ["the last four turns", [...twice("read"), ...later(3)], "no-candidates"],
    ["protected tools", [...twice("subagent"), ...later(4)], "no-candidates"],
    ["a result whose repeat failed", [...twice("read", "error"), ...later(4)], "no-candidates"],
    [
      "a small saving",
      [turn, ...step("read", {}, "text", BIG.slice(1500)), ...step("read", {}), ...later(4)],
      "below-threshold",
    ],
  ])("it spares %s", ([, messages, skipped]) => {
    const before = structuredClone(messages)
    expect(prune(messages, DEFAULTS)).toEqual({ skipped })
    expect(messages).toEqual(before)
  })

  test("a failed call loses its arguments after two turns, and keeps its error", () => {
    const options = { ...DEFAULTS, keepTurns: 0 }
    const failed = (turns) => [turn, ...step("write", { content: BIG }, "error", "disk full"), ...later(turns)]
    expect(prune(failed(1), options)).toEqual({ skipped: "no-candidates" })
    const messages = failed(2)
    expect(prune(messages, options)).toMatchObject({ inputs: 1 })
    expect(JSON.stringify(messages)).not.toContain(BIG)
    expect(messages[2].content[0].result.value).toBe("disk full")
  })

  test("by default only a compaction is pruned", async () => {
    const { hooks } = await serve(workbench)
    const read = (id) => assistant(id, call("read", { filePath: "a" }, BIG))
    const talk = [1, 2, 3, 4].flatMap((n) => [user(`u${n}`, "on"), assistant(`t${n}`, { type: "text", text: "ok" })])
    const messages = [user("u", "go"), read("a"), read("b"), ...talk]
    await hooks["experimental.chat.messages.transform"]({}, { messages })
    expect(messages[1].parts[1].state.output).toBe(BIG)
    await hooks["experimental.session.compacting"]({ sessionID: "s" })
    await hooks["experimental.chat.messages.transform"]({}, { messages })
    expect(messages[1].parts[1].state.output).toContain("workbench-prune")
  })

  test("a wrong option is named", () => {
    expect(() => readOptions({ context_pruner: { keepturns: 1 } })).toThrow("keepturns is not an option")
    expect(() => readOptions({ context_pruner: { charsPerToken: 0 } })).toThrow(
      "charsPerToken must be a number above 0",
    )
    expect(() => readOptions({ context_pruner: true })).toThrow("must be an object")
  })
})

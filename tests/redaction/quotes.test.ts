import { describe, expect, test } from "vitest"
import { applyCuts, findCuts } from "../../runtime/redaction/cuts.ts"
import { EditLog } from "../../runtime/redaction/edit-log.ts"
import { editMcpResult } from "../../runtime/redaction/mcp-result.ts"
import { catchUp, redactMessages } from "../../runtime/redaction/quotes.ts"

const redact = (quote, before, after) => applyCuts(quote, findCuts(before, after))
const KEY = "ghp_4f9c2a7be1d84c55"

describe("a quote loses what the plugin removed", () => {
  test.for([
    ["whole", `1. use ${KEY} here`, "1. use <key> here"],
    ["in other words", `The key is "${KEY}".`, 'The key is "<key>".'],
    ["cut off inside it", `use ${KEY.slice(0, 11)}\nNext`, "use <key>\nNext"],
    ["cut off with an ellipsis", `use ${KEY.slice(0, 11)}… and`, "use <key>… and"],
    ["starting inside it", `Recent:\n${KEY.slice(6)} here`, "Recent:\n<key> here"],
    ["cut off after its first character", "1. use g\nNext", "1. use <key>\nNext"],
    ["cut off after its seventh", `use ${KEY.slice(0, 7)}...`, "use <key>..."],
    ["starting at its last characters", "…c55 here", "…<key> here"],
    ["but not a like start after other words", "install gh\nmisuse g\n55 there", "install gh\nmisuse g\n55 there"],
    ["inside JSON text", `{"a":"x\\n${KEY}"}`, '{"a":"x\\n<key>"}'],
  ])("%s", ([, quote, expected]) => {
    expect(redact(quote, `use ${KEY} here`, "use <key> here")).toBe(expected)
  })

  test("with its whitespace changed", () => {
    expect(redact("a: open sesame now!", "say open\r\n  sesame now please", "say *** please")).toBe("a: ***!")
  })

  test("each of several in a row", () => {
    expect(redact("B is two2", "A=one1\nB=two2\nC=three3", "A=*\nB=*\nC=*")).toBe("B is *")
  })

  test("but no word that merely holds a short one, and nothing for an addition", () => {
    expect(redact("this is hi", "hi", "")).toBe("this is [removed]")
    expect(findCuts("hi", "hi\n<id>m1</id>")).toEqual([])
  })

  test("for any text, secrets and truncation", () => {
    let seed = 7
    const random = (below) => {
      seed = (seed * 48271) % 2147483647
      return seed % below
    }
    const filler = ["the", "key", "is", "=", '"', ",", "\n", " ", " ", "token:", "a-b", "é"]
    for (let round = 0; round < 500; round++) {
      const pieces = Array.from({ length: 1 + random(40) }, () =>
        random(5) ? filler[random(filler.length)] : ` zq${1e9 + random(1e9)}zq `,
      )
      const before = pieces.join("")
      const after = before.replace(/zq\d+zq/g, ["", "<hidden>", "the key"][random(3)])
      const at = random(before.length)
      const kept = [before, before.slice(0, at), before.slice(at)][random(3)]
      const quote = `Title this:\n${kept.trim()}\nThanks`
      const redacted = redact(quote, before, after)
      expect(redacted, JSON.stringify({ before, after })).not.toMatch(/[zq\d]/)
      expect(redacted).toMatch(/^Title this:\n.*\nThanks$/s)
    }
  })
})

describe("the log of edits", () => {
  const message = (id, role, ...parts) => ({ info: { id, sessionID: "s", role }, parts })
  const result = (id, output) => ({ id, type: "tool", state: { output, input: { command: "cat" } } })

  async function logOf(messages, edit) {
    const log = new EditLog()
    await log.record(
      "history",
      () => messages,
      async () => edit(messages),
    )
    return log
  }

  test("edits a request's texts, arguments and files, and nothing that the protocol needs", async () => {
    const image = { id: "f", type: "file", url: "data:image/png;base64,AAAA" }
    const history = [message("u", "user", { id: "t", type: "text", text: "user" }, { id: "k", text: KEY }, image)]
    const log = await logOf(history, ([first]) => first.parts.splice(0))
    const call = { type: "tool-call", toolName: "user", input: { command: `echo ${KEY}` } }
    const request = [
      { role: "system", content: "user" },
      { role: "user", content: [{ type: "file", data: image.url }] },
      { role: "assistant", content: [call] },
    ]
    expect(redactMessages(request, log.redactor())).toEqual([
      request[0],
      { role: "user", content: [{ type: "text", text: "[removed]" }] },
      { role: "assistant", content: [{ ...call, input: { command: "echo [removed]" } }] },
    ])
  })

  test("leaves a result that a pruner removed only as a duplicate", async () => {
    const history = [message("a", "assistant", result("1", "the file"), result("2", "the file"), result("3", "old"))]
    const log = await logOf(history, ([{ parts }]) => {
      parts[0].state.output = "pruned"
      parts[2].state.time = { compacted: 1 }
    })
    expect(["the file", "old"].map(log.redactor().text)).toEqual(["the file", "[removed]"])
  })

  test("has the transform called again only for a quoted result that no step has sent", async () => {
    const stored = [message("a", "assistant", result("1", "seen"))]
    const log = await logOf(stored, () => {})
    stored.push(message("b", "assistant", result("2", `unsent ${KEY}`)))
    const calls = []
    const transformer = { log, read: async () => stored, transform: async (messages) => calls.push(messages.length) }
    await catchUp(transformer, "s", ["- bash: seen"])
    expect(calls).toEqual([])
    await catchUp(transformer, "s", [`- bash:\nunsent ${KEY}`])
    expect(calls).toEqual([2])
  })
})

test("an MCP result's structured content goes when the plugin makes plain text of it", async () => {
  const result = { content: [{ type: "text", text: "One key." }], structuredContent: { key: KEY } }
  await editMcpResult(result, async (shown) => {
    shown.content = [{ type: "text", text: "Withheld." }]
  })
  expect(result).toEqual({ content: [{ type: "text", text: "Withheld." }], structuredContent: undefined })
})

import { afterEach, describe, expect, test, vi } from "vitest"
import { table } from "../../conformance/markdown.ts"
import { buildMatrix, formatMatrix } from "../../conformance/matrix/matrix.ts"
import { Registry } from "../../conformance/registry.ts"
import { listAdditions } from "../../conformance/survey/compare.ts"
import { isWhole, surveyPlugins } from "../../conformance/survey/survey.ts"
import { mimo } from "../../profiles/index.ts"

afterEach(() => vi.restoreAllMocks())

test("a cell that fails keeps the day of its last pass, and says why", () => {
  const cell = { plugin: "p", host: "mimo", tier: "T1" }
  const earlier = { cells: [{ ...cell, status: "pass", lastPass: "2026-03-04" }] }

  const text = formatMatrix(buildMatrix([mimo], [{ ...cell, status: "fail", detail: "no tool" }], earlier))

  expect(text).toContain("| FAIL, last pass 2026-03-04 |")
  expect(text).toContain("- p on mimo: no tool")
})

test("a name that a plugin chose stays text in a table", () => {
  expect(table(["Adds"], [["a|b\n<img>[x](y)\u001b"]]).split("\n")[2]).toBe("| a\\|b \\<img>\\[x](y)  |")
})

test("other people's plugins are refused where the network cannot be cut off", async () => {
  vi.spyOn(process, "platform", "get").mockReturnValue("darwin")
  const refusal = { code: "OCP_NO_ISOLATION", message: expect.stringContaining("only on Linux") }

  await expect(surveyPlugins(["p"], [mimo], () => {})).rejects.toMatchObject(refusal)
  await expect(new Registry().stock("p@1.0.0")).rejects.toMatchObject(refusal)
})

describe("a survey", () => {
  const seen = ({ tools = {}, facts = [], lines = [] }) => ({
    tools: new Map(Object.entries(tools)),
    facts: new Set(facts),
    lines: new Set(lines),
  })
  const answers = (reference, without, other) =>
    Object.fromEntries(listAdditions(seen(reference), seen(without)).map(({ name, on }) => [name, on(seen(other))]))
  const tool = (required, description = "") => ({ description, parameters: { properties: { a: {} }, required } })

  test("lists only what the plugin adds, and names how another host differs", () => {
    const reference = {
      tools: { read: tool([]), task: tool([], "Rewritten"), own: tool([]) },
      facts: ["agent plan", "hook tool.definition"],
      lines: ["host", "first", "second"],
    }
    const without = { tools: { read: tool([]), task: tool([], "Stock") }, facts: ["agent plan"], lines: ["host"] }
    const other = { tools: { task: tool([], "Stock"), own: tool(["a"]) }, lines: ["first"] }

    expect(answers(reference, without, other)).toEqual({
      "description of task": "no",
      "tool own": "other required arguments",
      "hook tool.definition": "no",
      "prompt text": "1 of 2 lines",
    })
  })

  test("is whole when the plugin does something and no host lacks it with OCP", () => {
    const columns = [{ ocp: false }, { ocp: true }]
    expect(isWhole({ columns, rows: [{ answers: ["no", "yes"] }, { answers: ["yes", "n/a"] }] })).toBe(true)
    expect(isWhole({ columns, rows: [{ answers: ["yes", "1 of 2 lines"] }] })).toBe(false)
    expect(isWhole({ columns, rows: [] })).toBe(false)
  })
})

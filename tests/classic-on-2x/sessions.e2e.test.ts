import { expect, test } from "vitest"
import { until } from "../support/sandbox.ts"
import { api, hostWith, seen } from "./support.ts"

const SUMMARY = "## Objective\n- SUMMARY-TEXT\n\n## Next Move\n1. none"
const QUESTION = { question: "Which?", header: "Colour", options: [{ label: "Blue", description: "Blue" }] }

test("a plugin works on sessions through the client, and reaches the host at serverUrl", async () => {
  const { box, host } = await hostWith(["sessions"], { service: true, models: ["other"] })
  await box.exec(["git", "init"])
  box.model.script("write it", [host.call("write", { filePath: "made.txt", content: "one\n" }), "FIRST-ANSWER"])
  box.model.script("ask twice", [
    host.call("bash", { command: "echo ALLOWED" }),
    { tool: "question", args: { questions: [QUESTION] } },
  ])
  box.model.script("one fact", [{ tool: "StructuredOutput", args: { fact: "HERONS-WADE" } }])
  box.model.override = ({ body }) =>
    JSON.stringify(body.messages.at(-1)).includes("## Objective") ? SUMMARY : undefined

  const run = await host.run("go", {
    script: [{ tool: "tour" }, ({ results }) => host.call("webfetch", { url: results[0].output }), "LAST-WORD"],
  })
  const result = (label) => seen(box, label)[0]
  const findRequests = (words) => run.requests.filter(({ isAgent, text }) => isAgent && text.includes(words))

  expect(result("diff")).toMatchObject([{ file: "made.txt", additions: 1, patch: expect.stringContaining("+one") }])
  expect(result("fork")).toEqual(["history (fork #1)", ["FIRST-NOTE"]])
  expect(result("file")).toEqual([false, true])
  const [edited] = findRequests("after the edits")
  expect(edited.text).toMatch(/EDITED-NOTE.*EDITED-OUTPUT/s)
  expect(edited.text).not.toMatch(/FIRST-NOTE|FIRST-ANSWER/)
  expect(result("compacted")).toEqual(["EDITED-NOTE", "write it", "after the edits", SUMMARY])

  expect(result("busy")).toMatchObject({ _tag: "SessionBusyError" })
  const outputs = findRequests("ask twice")
    .at(-1)
    .results.map(({ output }) => output)
  expect(outputs).toEqual([expect.stringContaining("ALLOWED"), expect.stringContaining('="Blue"')])

  expect(result("second")).toEqual(["prompted", "step.started", "text.started", "text.ended done", "step.ended"])

  expect(result("structured").structured).toEqual({ fact: "HERONS-WADE" })
  expect(result("unstructured").error.name).toBe("StructuredOutputError")
  expect(findRequests("one fact").map(({ body }) => body.tool_choice)).toEqual(["required", "required"])
  expect(edited.tools).not.toHaveProperty("StructuredOutput")

  expect(result("reach")).toEqual({ status: 200, child: 200, pages: [401, 401, 401] })
  expect(findRequests("/session").at(-1).results[1].output).toContain("401")

  await until(() => result("borrowed"))
  const { sessionID, ...borrowed } = result("borrowed")
  expect(borrowed).toMatchObject({ agent: "plan", modelID: "other" })
  const { data: after } = await api(host, "get", `/api/session/${sessionID}`)
  expect(after).toMatchObject({ agent: "build", model: { id: "m" } })
})

import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { answerTo, hostWith, seen, setOptions } from "./support.ts"

const GUARD = `export default async () => ({ "tool.execute.before": async () => { throw new Error("refused") } })`

test("without OCP the host drops a classic guard", async () => {
  const { box, host } = await hostInSandbox(opencode2, { config: { plugin: ["guard"] } })
  box.registry.publish({ name: "guard", files: { "index.js": GUARD } })
  box.write({ "secret.txt": "SECRET" })

  const run = await host.run("read it", { script: [host.call("read", { filePath: "secret.txt" })] })

  expect(run.text).toContain("SECRET")
})

test("the classic hooks take effect, in OpenCode 1.x's words", async () => {
  const permission = { bash: { "*": "allow", "deploy *": "deny", "echo approved": "ask" } }
  const { box, host } = await hostWith(["hooks"], { models: ["small"], config: { permission } })
  box.write({ "secret.txt": "SECRET", "old.txt": "OLD-BODY", "new.txt": "NEW-BODY" })
  box.model.script("count the files", ["three files"])
  const approved = host.call("bash", { command: "echo approved" })

  const run = await host.run("go", {
    script: [
      [
        { tool: "greet", args: { name: "Ada", times: 2 } },
        { tool: "deploy" },
        { tool: "browser_click" },
        { tool: "patch" },
      ],
      [
        host.call("read", { filePath: "secret.txt" }),
        host.call("read", { filePath: "old.txt" }),
        { tool: "lsp_hover" },
      ],
      host.call("bash", { command: "echo $FROM_PLUGIN" }),
      { tool: "execute", args: { code: "return await tools.opencode.models({})" } },
      host.call("task", { description: "count", prompt: "count the files", subagent_type: "general" }),
      approved,
    ],
  })

  expect(run.tools.greet.parameters).toMatchObject({
    properties: { name: { description: "Whom to greet" } },
    required: ["name"],
  })
  expect(answerTo(run, "greet")).toBe(`hello Ada x2 in ${box.project}`)
  expect([answerTo(run, "browser_click"), answerTo(run, "patch")]).toEqual(["own click", "own patch"])
  expect(answerTo(run, "lsp_hover")).toContain("no hovering")
  expect(answerTo(run, "deploy")).toContain("Permission denied")
  expect(answerTo(run, "secret.txt")).toContain("refused by the guard")
  expect(run.text).not.toContain("SECRET")
  expect(answerTo(run, "old.txt")).toMatch(/NEW-BODY.*\[from old\.txt\]/s)
  expect(answerTo(run, "FROM_PLUGIN")).toMatch(/plugin-env\s*\[checked\]/)
  expect(answerTo(run, "execute")).toContain("no models for scripts")
  expect(seen(box, "before")).toContainEqual({
    tool: "task",
    args: expect.objectContaining({ subagent_type: "general" }),
  })
  expect(seen(box, "task")).toMatchObject([
    {
      title: "count",
      output: expect.stringContaining("<task_result>\nthree files [signed]\n"),
      metadata: { sessionId: expect.any(String) },
    },
  ])
  expect(answerTo(run, "count the files")).toMatch(/^<subagent /)

  expect(run.tools.subagent.description).toMatch(/^TASK-WORDS\n\nAvailable subagents:\n- explore: /)
  expect(run.tools).not.toHaveProperty("todowrite")
  expect(run.tools.read.parameters).toMatchObject({
    properties: { path: { description: "PATH-WORDS" } },
    required: ["path"],
  })
  expect(seen(box, "message")[0]).toMatchObject({
    texts: ["go"],
  })
  expect(seen(box, "message")[1]).toMatchObject({
    agent: "general",
    model: { providerID: "mock", modelID: "m" },
    texts: ["count the files"],
  })
  expect(run.text.match(/HIDDEN-CONTEXT/g)).toHaveLength(1)
  expect(run.system).toMatch(/SYSTEM-WORDS$/)
  expect(new Set(seen(box, "system"))).toEqual(new Set([1]))
  expect(seen(box, "params")).toContainEqual({ limit: 200_000, provider: "mock" })
  expect(run.body.chat_template_kwargs).toEqual({ thinking: false })
  expect(run.body.temperature).toBe(0.25)
  expect(run.body.max_tokens ?? run.body.max_completion_tokens).toBe(1234)
  expect(run.headers["x-plugin"]).toBe("build")
  expect(run.requests.find(({ isAgent }) => !isAgent).body.model).toBe("small")

  expect(run.stdout).toContain("done [signed]")
  expect(run.code).toBe(0)
  await until(() => seen(box, "disposed").length > 0)

  expect(answerTo(run, "echo approved")).toContain("rejected")
  setOptions(host, "hooks", { ocp: { permissionAsk: true } })
  expect((await host.run("again", { script: [approved] })).results[0].output).toMatch(/^approved/)
})

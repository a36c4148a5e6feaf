import { expect, test } from "vitest"
import { answerTo, hostWith, seen } from "./support.ts"

test("a plugin sees, edits and brings tools as on OpenCode 1.x", async () => {
  const { box, host } = await hostWith(["tools"], { config: { permission: { bash: { "rm *": "deny" } } } })
  box.write({
    "tagged.txt": "one\ntwo\n",
    "long.txt": "a\nb\nc\n",
    "keys.txt": "name\nhunter2\n",
    ".opencode/agent/reviewer.md": "---\ndescription: Reviews code\nmode: subagent\n---\nReview it.",
  })
  const whoAmI = host.call("bash", { command: "echo $CALLER" })
  const todo = { content: "Plan", status: "pending", priority: "high" }

  const run = await host.run("go", {
    script: [
      [whoAmI, whoAmI, host.call("bash", { command: "rm keys.txt" })],
      [
        host.call("read", { filePath: "tagged.txt" }),
        host.call("read", { filePath: "long.txt", limit: 1 }),
        host.call("bash", { command: "cat keys.txt; exit 3" }),
        host.call("todowrite", { todos: [todo] }),
      ],
      host.call("edit", { filePath: "keys.txt", oldString: "name", newString: "user" }),
      { tool: "task", args: { count: "many" } },
    ],
  })

  expect(run.results.slice(0, 2).map(({ output }) => output.trim())).toEqual(["its own call", "its own call"])
  expect(seen(box, "env")).not.toContain(run.results[2].id)
  expect(answerTo(run, "tagged.txt")).toContain("1#TAG|one\n2#TAG|two")
  expect(answerTo(run, "long.txt")).toMatch(/^Read file long\.txt, lines 1-1\n/)
  expect(answerTo(run, "exit 3")).toMatch(/\[hidden\]\s+Exited with code 3$/)

  const stored = seen(box, "stored")[0].flatMap(({ parts }) => parts.filter(({ state }) => state?.output))
  const partial = stored.find(({ state }) => state.input.limit)
  expect(partial.state.output).toContain("1: a\n\n(Showing lines 1-1 of 3. Use offset=2 to continue.)\n</content>")
  expect(stored).toHaveLength(7)
  for (const { callID, state } of stored) {
    const { title, output } = seen(box, "after").find((each) => each.callID === callID)
    expect(state).toMatchObject({ title, output })
    expect(seen(box, "part").find((part) => part.callID === callID).state).toEqual(state)
  }
  expect(stored.at(-1).state.metadata.filediff.patch).toContain("+user\n [hidden]")
  expect(JSON.stringify([stored, run.requests.map(({ body }) => body)])).not.toContain("hunter2")

  expect(run.tools.task.description).toMatch(/^Delegates work\n\nAvailable agent types.*\n- reviewer: Reviews code/s)
  expect(run.tools.task.parameters.properties.count.description).toBe("How many")
  expect(run.tools.read.parameters.required).toEqual(["path", "why"])
  expect(JSON.parse(answerTo(run, '"task"'))).toEqual({ args: { count: "many" }, first: "go", model: "m" })

  const todos = [{ ...todo, content: "Plan!" }]
  expect([seen(box, "updated"), seen(box, "todos")]).toEqual([[todos], [todos]])
  for (const off of [{ experimental: { todo: false } }, { permission: { todowrite: "deny" } }]) {
    box.write({ "opencode.json": off })
    const { tools } = await host.run("again")
    expect(["task" in tools, "todowrite" in tools]).toEqual([true, false])
  }
})

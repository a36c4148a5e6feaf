import { expect, test } from "vitest"
import { until } from "../support/sandbox.ts"
import { answerTo, hostWith, seen } from "./support.ts"

const SUMMARY = "## Objective\n- SUMMARY-TEXT\n\n## Next Move\n1. none"

test("the classic client and events, in classic shapes", async () => {
  const { box, host } = await hostWith(["client"], { config: { experimental: { todo: true } } })
  box.write({ "a.txt": "one" })
  box.model.script("child work", [host.call("read", { filePath: "a.txt" }), "child answer"])
  box.model.script("break down", [{ status: 400, message: "MODEL-BROKE" }])
  box.model.script("take long", [() => new Promise(() => {})])
  box.model.override = ({ text }) => (text.includes("KEEP-THIS") ? SUMMARY : undefined)

  const run = await host.run("go", {
    script: [
      { tool: "todowrite", args: { todos: [{ content: "plan", status: "pending" }] } },
      host.call("write", { filePath: "b.txt", content: "two" }),
      { tool: "tour" },
      "bye",
    ],
  })

  expect(answerTo(run, "tour")).toBe("toured")
  const result = (label) => seen(box, label)[0]
  const data = (label) => result(label).data
  const { id: child, parentID: parent } = data("create")
  expect(data("create")).toMatchObject({
    title: "child",
    directory: box.project,
    time: { created: expect.any(Number) },
  })
  expect(data("prompt")).toMatchObject({
    info: { role: "assistant", agent: "general", modelID: "m", finish: "stop", tokens: { input: 10 } },
    parts: [{ type: "step-start" }, { type: "text", text: "child answer" }, { type: "step-finish" }],
  })
  expect(result("keys")).not.toContain("error")
  const asked = run.requests.find(({ system }) => system.includes("CHILD-SYSTEM"))
  expect(Object.keys(asked.tools)).toContain("read")
  expect(Object.keys(asked.tools)).not.toContain("shell")
  expect(data("messages")).toMatchObject([
    { info: { role: "user", agent: "general" }, parts: [{ text: "child work" }] },
    { parts: [{}, { tool: "read", state: { status: "completed", input: { filePath: "a.txt" } } }, {}] },
    data("prompt"),
    { info: { role: "user" }, parts: [{ text: "a note" }] },
  ])
  expect(data("message")).toEqual(data("prompt"))
  expect(data("todo")).toMatchObject([{ content: "plan", status: "pending" }])
  expect(data("update").title).toBe("renamed")
  expect(data("children").map(({ id }) => id)).toEqual([child])
  expect(
    data("list")
      .map(({ id }) => id)
      .sort(),
  ).toEqual([child, parent].sort())
  expect(data("summarized")).toContainEqual({
    info: expect.objectContaining({ summary: true }),
    parts: expect.arrayContaining([expect.objectContaining({ text: SUMMARY })]),
  })
  expect(data("failed").info.error).toMatchObject({ name: "APIError", data: { statusCode: 400 } })
  expect(result("promptAsync").status).toBe(204)
  expect(data("status")).toEqual({ [parent]: { type: "busy" }, [child]: { type: "busy" } })
  expect([data("abort"), data("delete"), data("log"), data("toast"), result("thrown")]).toEqual([
    true,
    true,
    true,
    true,
    true,
  ])
  expect(result("missing")).toMatchObject({ status: 404, error: { name: "NotFoundError" } })
  expect(data("agents")).toContainEqual(expect.objectContaining({ name: "general", mode: "subagent" }))
  expect(data("skills")[0]).toHaveProperty("location")
  expect(data("config").model).toBe("mock/m")
  expect(data("providers").all.find(({ id }) => id === "mock").models.m.limit.context).toBe(200_000)
  expect(data("tools")).toEqual(expect.arrayContaining(["bash", "task", "tour"]))
  expect(data("by url").id).toBe(parent)
  expect(result("stream")).toMatch(/^server\.connected (session|message)\./)
  expect(result("absent")).toMatchObject({ status: 404, error: { name: "NotFoundError" } })
  expect(host.log()).toContain("LOGGED")
  expect(run.text).toContain("SAME-TURN")
  expect(run.text).not.toContain("EYES-ONLY")

  const events = (type) => seen(box, "event").flatMap((event) => (event.type === type ? [event.properties] : []))
  await until(() => events("session.idle").some(({ sessionID }) => sessionID === parent))
  expect(events("session.created").map(({ info }) => [info.id, info.parentID])).toEqual([
    [parent, undefined],
    [child, parent],
  ])
  expect(events("session.error")[0]).toMatchObject({
    sessionID: child,
    error: { data: { message: expect.stringContaining("MODEL-BROKE") } },
  })
  expect(events("session.compacted")).toEqual([{ sessionID: child }])
  expect(events("session.deleted")).toMatchObject([{ info: { id: child, title: "renamed" } }])
  expect(events("session.status")[0]).toEqual({ sessionID: parent, status: { type: "busy" } })
  expect(events("message.updated")).toContainEqual({
    sessionID: child,
    info: expect.objectContaining({ id: data("prompt").info.id, finish: "stop" }),
  })
  const parts = events("message.part.updated").map(({ part }) => part)
  expect(parts.filter(({ tool }) => tool === "write").map(({ state }) => state.status)).toEqual([
    "pending",
    "running",
    "completed",
  ])
  expect(parts.findLast(({ id }) => id === data("prompt").parts[1].id).text).toBe("child answer")
  expect(events("message.part.delta").at(-1)).toMatchObject({ field: "text", delta: "bye" })
  expect(events("file.edited")).toEqual([{ file: box.path("b.txt") }])
  expect(events("todo.updated")).toEqual([{ sessionID: parent, todos: data("todo") }])
})

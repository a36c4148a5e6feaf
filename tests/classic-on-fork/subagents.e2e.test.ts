import { afterAll, beforeAll, expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { Sandbox, until } from "../support/sandbox.ts"
import { logged, publish } from "./support.ts"

const TODOS = [{ content: "plan", status: "in_progress", priority: "high" }]
let [box, host, server, parent, child] = []
let turns = 0

const events = (type, sessionID?) =>
  logged(box, "family", "event").filter((each) => each.type === type && (!sessionID || each.sessionID === sessionID))
const hooks = (sessionID) => logged(box, "family", "hook").filter((each) => each.sessionID === sessionID)
const statuses = (sessionID) => events("session.status", sessionID).map(({ status }) => status)
const texts = (messages) => messages.flatMap(({ parts }) => parts.flatMap(({ text }) => text ?? []))
const actor = (action, prompt) => ({
  tool: "actor",
  args: { operation: { action, description: "look", prompt, subagent_type: "general" } },
})

/** Has the plugin call its client, from another session. Each call is a method, a session and a body. */
async function ask(...calls) {
  const script = calls.map(([method, id, body]) => ({
    tool: "client",
    args: { method, options: { path: { id }, body } },
  }))
  await server.prompt(`calls number ${turns++}.`, { script: [script] })
  return logged(box, "family", "answer").slice(-calls.length)
}

beforeAll(async () => {
  box = await Sandbox.open()
  host = await box.host(mimo, { models: ["small"] })
  await host.install(publish(box, "family"))
  server = await host.serve()
  box.model.script("look around", [[{ tool: "whoami" }, host.call("bash", { command: "true" })], "FOUND"])
  parent = await server.prompt("delegate", { script: [actor("run", "look around")] })
  await until(() => events("session.idle", parent).length)
  child = events("session.created").find(({ info }) => info.parentID === parent)?.sessionID
})
afterAll(() => box?.close())

test("a subagent's events, hooks and tool contexts name a child session, and so does the task's result", () => {
  expect(events("session.created", child)).toMatchObject([{ info: { title: "look (@general subagent)" } }])
  expect(statuses(child)).toEqual([{ type: "busy" }, { type: "idle" }])
  expect(events("session.idle", child)).toHaveLength(1)
  const agents = (id) => [
    ...new Set(events("message.updated", id).map(({ info }) => `${info.agent} ${info.sessionID}`)),
  ]
  expect([agents(parent), agents(child)]).toEqual([[`build ${parent}`], [`general ${child}`]])
  expect(events("message.part.delta", child).map(({ delta }) => delta)).toEqual(["FOUND"])

  const names = ["chat.message", "before", "after", "before", "shell.env", "after", "text"]
  expect(hooks(child).map(({ name }) => name)).toEqual(names)
  expect(hooks(child)[0].output.parts).toMatchObject([{ text: "look around", sessionID: child }])
  expect(hooks(child)[2].output.output).toBe(child)
  expect(hooks(parent).find(({ name }) => name === "after").output).toMatchObject({
    output: `<task id="${child}" state="completed">\n<task_result>\nFOUND\n</task_result>\n</task>`,
    metadata: { sessionId: child, parentSessionId: parent },
  })

  const requests = box.model.requests.filter(({ isAgent }) => isAgent)
  expect(requests.map(({ system }) => /REQUEST OF (\w+)/.exec(system)?.[1])).toEqual([parent, child, child, parent])
  expect(requests[1].text).toContain("Return format")
  expect(requests[3].results[0].output).toContain("actor_id: general-1")
})

test("the request for the title passes the hooks, which choose its model", async () => {
  const title = await until(() => box.model.requests.find(({ isAgent }) => !isAgent))
  expect([title.body.model, title.headers["x-agent"]]).toEqual(["small", "title"])
  expect(title.system).toContain(`REQUEST OF ${parent}`)
})

test("a subagent's retries and its error are its own", async () => {
  const refusals = Array(2).fill({ status: 429, message: "Rate limit reached" })
  box.model.script("fail twice", [() => refusals.shift() ?? { status: 400, message: "No such model" }])
  const session = await server.prompt("try it", { script: [actor("run", "fail twice")] })
  await until(() => events("session.idle", session).length)
  const { sessionID } = events("session.created").find(({ info }) => info.parentID === session)

  expect(statuses(sessionID).map(({ type }) => type)).toEqual(["busy", "retry", "busy", "retry", "idle"])
  expect(statuses(sessionID)[3]).toMatchObject({ attempt: 2, message: expect.any(String), next: expect.any(Number) })
  expect(events("session.error").map((each) => each.sessionID)).toEqual([sessionID])
  expect(statuses(session).map(({ type }) => type)).not.toContain("retry")
})

test("a background subagent is busy in the client, and aborting it spares its sibling", async () => {
  const release = []
  const wait = () => new Promise((resolve) => release.push(() => resolve("WAITED")))
  for (const prompt of ["first wait", "second wait"]) box.model.script(prompt, [wait])
  const session = await server.prompt("both", {
    script: [[actor("spawn", "first wait"), actor("spawn", "second wait")]],
  })
  await until(() => release.length === 2)
  const started = hooks(session).filter(({ name }) => name === "after")
  const [first, second] = started.map(({ output }) => output.metadata.sessionId)
  expect(started[0]).toMatchObject({ args: { background: true }, output: { metadata: { background: true } } })
  expect(started[0].output.output).toContain(`<task id="${first}" state="running">`)

  await ask(["abort", first])
  await until(() => events("session.idle", first).length)
  const [{ data }] = await ask(["status"])
  expect([data[first], data[second]]).toEqual([undefined, { type: "busy" }])

  for (const each of release) each()
  const isAnswer = ({ part }) => part.text?.startsWith(`<task id="${second}" state="completed">`)
  expect((await until(() => events("message.part.updated", session).find(isAnswer))).part.text).toContain("WAITED")
})

test("after a restart the client reads and prompts the child, and a plugin's own task leaves a todowrite", async () => {
  await server.command.kill()
  server = await host.serve({ env: { OWN_TASK: "1" } })
  const prompt = { parts: [{ type: "text", text: "look again" }], tools: { whoami: false }, system: "BE BRIEF" }
  box.model.script("look again", [{ tool: "todowrite", args: { todos: TODOS } }, "AGAIN"])

  const [got, children, list, reply, messages, todo, removal, own] = await ask(
    ["get", child],
    ["children", parent],
    ["list"],
    ["prompt", child, prompt],
    ["messages", child],
    ["todo", child],
    ["delete", child],
    ["get", parent],
  )
  expect(got.data).toMatchObject({ id: child, parentID: parent, agent: "general", directory: box.project })
  expect(got.data.tokens.output).toBeGreaterThan(0)
  expect(children.data).toEqual([got.data])
  expect(list.data).toContainEqual(got.data)
  expect(texts([reply.data])).toEqual(["AGAIN"])
  expect(texts(messages.data)).toEqual(["look around", "FOUND", "look again", "AGAIN"])
  expect(events("session.idle", child)).toHaveLength(2)
  expect(todo.data).toEqual(TODOS)
  expect(removal.error).toBeDefined()
  expect(own.data).toMatchObject({ id: parent, agent: "build" })
  expect(own.data.permission).toBeUndefined()
  const again = box.model.requests.find(({ text }) => text.includes("look again"))
  expect(again.tools).not.toHaveProperty("whoami")
  expect(again.system).toContain("BE BRIEF")

  await server.prompt("make a plan", { session: parent, script: [{ tool: "todowrite", args: { todos: TODOS } }] })
  expect(events("todo.updated", parent)).toMatchObject([{ todos: TODOS }])
  expect(await ask(["todo", parent])).toMatchObject([{ data: TODOS }])
})

test("a plugin that rewrites the global plugin list neither sees OCP's entry nor loses it", async () => {
  // The host reloads the project, which may end the turn.
  server.prompt("add a plugin", { script: [{ tool: "addPlugin" }] }).catch(() => {})
  await until(() => box.read(host.configFile).includes("other.js"))
  expect(logged(box, "family", "plugins")).toMatchObject([{ listed: ["family"] }])
  expect(JSON.parse(box.read(host.configFile)).plugin).toEqual(["./.ocp", "family", "./other.js"])
})

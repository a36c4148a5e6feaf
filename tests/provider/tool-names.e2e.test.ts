import { expect, test } from "vitest"
import { mimo, opencode2 } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { PUPPET, puppeteer } from "./puppet.ts"
import { TrackerModel, todo } from "./tracker-model.ts"

const SPAWN = { description: "count", prompt: "count-the-files", subagent_type: "general" }
const write = (todos) => ["todowrite", { todos }]
const textOf = ({ output }) => output.value

/** A host whose model is a provider package that knows only OpenCode's words. */
async function withPuppet(profile, ...models) {
  const { box, host } = await hostInSandbox(profile)
  // MiMo leaves a `.mimocode` in the project, and its next start can wait a minute for its own install there.
  box.env.MIMOCODE_DISABLE_PROJECT_CONFIG = "1"
  const puppet = await puppeteer(box)
  box.registry.publish({ name: "puppet", files: { "index.js": PUPPET } })
  host.configure({ model: "puppet/m", provider: { puppet: puppet.provider("puppet", "m", ...models) } })
  if (profile === opencode2) host.configure({ experimental: { todo: true } })
  const setUp = async (...flags) =>
    expect(await box.ocp(["setup", "--host", profile.id, ...flags])).toMatchObject({ code: 0 })
  const play = async (prompt, turns, ...args) => {
    puppet.script(prompt, turns)
    expect(await host.run(prompt, { args })).toMatchObject({ code: 0 })
    return puppet.requests(prompt).at(-1)
  }
  return { box, host, puppet, setUp, play }
}

test.for([mimo, opencode2])(
  "on $name a provider works, delegates and reads its history in OpenCode's words",
  async (profile) => {
    const { box, puppet, setUp, play } = await withPuppet(profile)
    const filePath = box.path("note.txt")
    const work = [
      [["bash", { command: "echo old > note.txt" }]],
      [["read", { filePath }]],
      [["edit", { filePath, oldString: "old", newString: "new" }]],
      [write([todo("first", "in_progress"), todo("second"), todo("third")])],
      [["task", SPAWN]],
    ]
    const later = [[write([todo("first", "completed"), todo("second", "in_progress")])]]
    await setUp()
    puppet.script(SPAWN.prompt, [[["task", SPAWN]], "There are three."])

    const first = await play("first-prompt", work)
    const second = await play("second-prompt", later, "--continue")

    expect(box.read("note.txt")).toBe("new\n")
    expect(first.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["bash", "edit", "task", "todowrite"]))
    expect(first.tools.find(({ name }) => name === "task").description).toContain("explore")
    expect(textOf(first.results[4])).toMatch(/^<task id=".+" state="completed">\n<task_result>\nThere are three.\n/)
    // A subagent has no spawner.
    expect(textOf(puppet.requests(SPAWN.prompt)[1].results[0])).toMatch(/Subagents are not available|No tool named/)
    expect(second.calls.map(({ toolName, input }) => [toolName, input])).toEqual([...work, ...later].flat())
    expect(second.results.map(({ toolCallId, toolName }) => [toolCallId, toolName])).toEqual(
      second.calls.map(({ toolName }) => ["call_0", toolName]),
    )
    expect(textOf(second.results[5])).toMatch(/first.*completed.*second.*in_progress|1\/2 completed, 1 in progress/s)
    expect(JSON.stringify(second.prompt)).not.toContain('"ocp"')
  },
)

test("on MiMo 40 items reach the tracker and outlive a restart and a compaction, under a model whose ids are scrubbed", async () => {
  const { host, puppet, setUp, play } = await withPuppet(mimo, "mistral-large")
  const todos = Array.from({ length: 40 }, (_, at) => todo(`item ${at}`))
  const next = [todo("item 0", "completed"), todo("item 1", "in_progress"), ...todos.slice(3), todo("new")]
  const model = ["--model", "puppet/mistral-large"]
  await setUp()

  await play("first-prompt", [[write(todos), ["bash", { command: "true" }]]], ...model)
  const { calls, results } = await play("second-prompt", [[write(next)], [["todoread", {}]]], "--continue", ...model)

  expect(puppet.requests("first-prompt")[1].results.map(({ toolName }) => toolName)).toEqual(["todowrite", "bash"])
  expect(calls.map(({ input }) => input.todos)).toEqual([todos, undefined, next, undefined])
  expect(JSON.parse(textOf(results[3]))).toEqual(next)
  const server = await host.serve()
  const [session] = await server.request("GET", "/session")
  await server.request("POST", `/session/${session.id}/summarize`, { providerID: "puppet", modelID: "mistral-large" })
  const last = next.with(1, todo("item 1", "completed"))
  puppet.script("third-prompt", [[write(last)]])
  await server.prompt("third-prompt", { session: session.id })
  expect(puppet.requests("third-prompt")[0].calls).toEqual([])
  const stored = await server.request("GET", `/session/${session.id}/todo`)
  expect(stored.map(({ content, status }) => todo(content, status))).toEqual(
    last.toSpliced(2, 0, todo("item 2", "cancelled")),
  )
})

test("without the provider shim MiMo refuses OpenCode's words, and its tracker acts as the model of it does", async () => {
  const { box, setUp, play } = await withPuppet(mimo)
  const on = (id, ...actions) => actions.map((action) => ({ action, id }))
  const create = (summary) => ({ action: "create", summary })
  const all = { action: "list", include_terminal: true }
  const responses = [
    [
      all,
      create("one"),
      create("two\nlines"),
      create("three"),
      ...on("T1", "start", "done", "start"),
      ...on("T2", "block"),
      { action: "list" },
    ],
    [
      ...on("T1", "unblock", "start", "unblock"),
      ...on("T2", "abandon", "start", "done", "abandon"),
      ...on("T3", "done", "abandon", "unblock"),
      all,
    ],
    [create("kept"), create(""), create("cancelled")],
    [...on("T99", "start"), all],
    Array.from({ length: 17 }, (_, at) => create(`flood ${at}`)),
    [...Array.from({ length: 15 }, (_, at) => create(`fits ${at}`)), all],
  ]
  await setUp("--no-provider-shim")

  const { results } = await play("first-prompt", [
    [["bash", { command: "touch ran" }]],
    [["task", SPAWN]],
    ...responses.map((operations) => operations.map((operation) => ["task", { operation }])),
  ])

  expect(box.read("ran")).toBeUndefined()
  expect(results.slice(0, 2).map(textOf)).toEqual(
    ["bash", "task"].map((name) => expect.stringContaining(`Invalid arguments for the ${name} tool`)),
  )
  const model = new TrackerModel()
  const expected = responses.flatMap((operations) => model.respond(operations))
  expect(results.slice(2).map(({ output }) => output)).toEqual(
    expected.map(({ type, value }) => ({ type, value: type === "text" ? value : expect.stringContaining(value) })),
  )
})

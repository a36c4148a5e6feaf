import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { kilo, mimo } from "../../profiles/index.ts"
import { classicHosts, hostInSandbox, Sandbox } from "../support/sandbox.ts"
import { addTodo, logged, publish, times } from "./support.ts"

const CONFIG = { permission: { read: "allow", bash: { "*": "allow", "rm *": "deny" } } }
const FILES = { ".env": "SECRET=1", "decoy.txt": "decoy", "real.txt": "one\nREAL TEXT", "code.txt": "old" }
const SHIPPED = {
  "skills/demo/SKILL.md": "---\nname: demo\ndescription: A SHIPPED SKILL\n---\nBody",
  "rules.md": "A SHIPPED RULE",
}
const LOGINS = { example: { type: "oauth", access: "old", refresh: "r", expires: 1 }, other: { type: "api", key: "k" } }
const PLUGINS = ["editor", "native", "watcher", "tools"]

/** One conversation that touches everything. The assertions below are the same for each host. */
async function converse(box, host, { adapted }) {
  const peer = host.profile.nativePlugin
  const native = { peerDependencies: { [peer]: "*" }, peerDependenciesMeta: { [peer]: { optional: true } } }
  for (const name of PLUGINS) publish(box, name, { native, editor: { files: SHIPPED } }[name])
  box.write({ ...FILES, [`${host.folders.data}/auth.json`]: LOGINS })
  if (adapted) await host.install(...PLUGINS)
  else host.configure({ plugin: PLUGINS })

  box.model.script("count the files", [{ tool: "notes", args: { name: "for the subagent", count: 1 } }, "Three."])
  const steps = {
    secret: host.call("read", { filePath: box.path(".env") }),
    decoy: host.call("read", { filePath: box.path("decoy.txt"), limit: 1 }),
    read: host.call("read", { filePath: box.path("code.txt") }),
    edit: host.call("edit", { filePath: box.path("code.txt"), oldString: "old", newString: "new" }),
    todo: addTodo(host.profile, "first item"),
    task: host.call("task", { description: "count", prompt: "count the files", subagent_type: "general" }),
    deniedTask: host.call("task", { description: "look", prompt: "look around", subagent_type: "explore" }),
    denied: { tool: "run", args: { command: "rm x" } },
    notes: { tool: "notes", args: { name: "note", count: 2 } },
    inspect: { tool: "inspect", args: {} },
    allowed: { tool: "run", args: { command: "ls" } },
    refresh: { tool: "refresh", args: {} },
  }
  const run = await host.run("do it all", { script: [...Object.values(steps), "finished"] })
  const results = Object.fromEntries(Object.keys(steps).map((name, at) => [name, run.results[at]]))
  return { run, results, steps }
}

describe.each(classicHosts)("plugins see OpenCode on $name", (profile) => {
  let [box, host, run, results, steps] = []
  const watched = (kind, tool?) => logged(box, "watcher", kind).filter((line) => !tool || line.tool === tool)

  beforeAll(async () => {
    box = await Sandbox.open()
    host = await box.host(profile, { config: CONFIG })
    ;({ run, results, steps } = await converse(box, host, { adapted: true }))
    expect(run.stdout, run.output).toContain("finished")
  })
  afterAll(() => box?.close())

  test("a guard reads args.filePath, and its throw blocks the call", () => {
    expect(results.secret.output).toContain("no secrets")
    expect(run.text).not.toContain("SECRET=1")
  })

  test("an edit and a deletion reach the next plugin and the tool", () => {
    expect(watched("before", "read")[1].args).toEqual({ filePath: box.path("real.txt") })
    expect(results.decoy.output).toContain("REAL TEXT")
  })

  test("a native plugin between two adapted ones sees the host's names", () => {
    const calls = logged(box, "native", "before")
    expect(calls[1]).toMatchObject(host.call("read", { filePath: box.path("real.txt") }))
    expect(calls[4]).toMatchObject(steps.todo)
    expect(logged(box, "native", "params").at(-1).agent).toBe(profile.agents.aliases?.build ?? "build")
  })

  test("a subagent call is task, with flat arguments, and the tracker is todowrite", () => {
    expect(watched("before", "task").map(({ args }) => args.subagent_type)).toEqual(["general", "explore"])
    expect(run.requests.some(({ text }) => text.includes("count the files (edited)"))).toBe(true)
    expect(watched("after", "task")[0].output).toContain("<task_result>\nThree.\n</task_result>")
    for (const kind of ["before", "after"]) {
      expect(watched(kind, "todowrite")[0].args.todos).toMatchObject([{ content: "first item", status: "pending" }])
    }
  })

  test("tool.definition for task reaches the subagent tool and no other", () => {
    const described = Object.keys(run.tools).filter((name) => run.tools[name].description.includes("DELEGATES WORK"))
    expect(described).toEqual([steps.task.tool])
  })

  test("a change to the history reaches the model in the host's keys, and is not stored", () => {
    const pruned = { filePath: box.path("code.txt"), oldString: "[pruned]", newString: "new" }
    expect(results.edit.args).toEqual(host.call("edit", pruned).args)
    expect(results.todo).toMatchObject(steps.todo)
    expect(logged(box, "tools", "client")[0].calls[3].state.input.oldString).toBe("old")
  })

  test("the config hook's agents, permissions, skills and instructions take effect", () => {
    expect(run.system).toContain("PROMPT OF BUILD")
    expect(run.system).toContain("A SHIPPED RULE")
    expect(run.system).toContain("A SHIPPED SKILL")
    expect(results.deniedTask.output).toContain("rule which prevents you")
  })

  test("the default agent is build in hooks and tool contexts", () => {
    expect(watched("message")[0].agent).toBe("build")
    expect(watched("params").at(-1).agent).toBe("build")
    expect(results.allowed.output).toContain("ran ls as build")
  })

  test("ctx.ask() enforces a deny rule", () => {
    expect(results.denied.output).toContain("rule which prevents you")
  })

  test("a plugin tool keeps its descriptions, defaults, title and attachments", () => {
    expect(run.tools.run.parameters).toMatchObject({
      properties: {
        command: { description: "THE COMMAND" },
        env: { items: { properties: { name: { description: "A NAME" } } } },
      },
      required: ["command"],
    })
    expect(watched("after", "run")[0].title).toBe("A TITLE")
    expect(watched("part", "run")[0].state).toMatchObject({ title: "A TITLE", attachments: [{ mime: "image/png" }] })
  })

  test("noReply text reaches the model in the next step, once and in order, and stays", async () => {
    const next = run.requests.find(({ results }) => results.at(-1)?.args.name === "note")
    expect(next.text).toMatch(/<note 1>.*<note 2>/s)
    const subagent = run.requests.find(({ results }) => results.at(-1)?.args.name === "for the subagent")
    expect(subagent.text).toContain("<for the subagent 1>")

    const later = await host.run("and again", { args: ["--continue"] })
    for (const { text } of [next, run, later]) {
      expect([times(text, "<note 1>"), times(text, "<note 2>"), times(text, "<for the subagent 1>")]).toEqual([1, 1, 0])
    }
  })

  test("the client, its _client and a tool's context answer in OpenCode's names", () => {
    const [answers] = logged(box, "tools", "client")
    for (const calls of [answers.calls, answers.raw, answers.context]) {
      expect(calls.slice(3, 6)).toMatchObject([
        { tool: "edit", state: { input: { filePath: box.path("code.txt") } } },
        { tool: "todowrite", state: { input: { todos: [{ content: "first item" }] } } },
        { tool: "task", state: { input: { subagent_type: "general" } } },
      ])
    }
    expect(answers.ids).toEqual(expect.arrayContaining(["task", "todowrite"]))
    expect(answers.title).toBe("RENAMED")
    expect(answers.agents).toContain("build")
    expect(answers.todos).toMatchObject([{ content: "first item", priority: "medium" }])
    expect(answers.permission.task).toEqual({ "*": "allow", explore: "deny" })
  })

  test("saving a renewed token does not end the turn, and keeps the other logins", () => {
    expect(results.refresh.output).toBe("saved: true")
    const example = { ...LOGINS.example, access: "renewed", expires: 2 }
    expect(JSON.parse(box.read(`${host.folders.data}/auth.json`))).toEqual({ ...LOGINS, example })
  })

  // Under `run`, OpenCode's own client subscribes to an address at which nothing listens.
  if (profile.id !== "opencode") {
    test("event.subscribe streams in OpenCode's names", () => {
      expect(logged(box, "tools", "client")[0].streamed).toBe("build")
    })
  }

  test("session.created comes once and first, todo.updated comes, and dispose is awaited", () => {
    const [first, ...others] = watched("session.created")
    expect(first).toMatchObject({ id: expect.stringMatching(/^evt_/), info: { id: watched("message")[0].sessionID } })
    expect(others.filter(({ info }) => !info.parentID)).toEqual([])
    expect(box.read("watcher.jsonl")).toMatch(/^\{"kind":"session.created"/)
    expect(watched("todo.updated")[0].todos).toMatchObject([{ content: "first item", status: "pending" }])
    expect(watched("part", "read")[0].state.input).toHaveProperty("filePath")
    expect(watched("disposed").length).toBeGreaterThan(0)
  })
})

describe("without OCP", () => {
  test("MiMo lets the read and the denied command through, and loses text and events", async () => {
    const { box, host } = await hostInSandbox(mimo, { config: CONFIG })
    const { run, results } = await converse(box, host, { adapted: false })

    expect(results.secret.output).toContain("SECRET=1")
    expect(results.denied.output).toContain("ran rm x")
    expect(run.tools.task.description).toContain("DELEGATES WORK")
    expect(run.tools.run.parameters.properties.command.description).toBeUndefined()
    expect(run.text).not.toContain("<note 1>")
    for (const kind of ["session.created", "todo.updated", "disposed"]) expect(logged(box, "watcher", kind)).toEqual([])
  })

  test("Kilo holds the text back, calls the agent code, and ends the turn when a token is saved", async () => {
    const { box, host } = await hostInSandbox(kilo, { config: CONFIG })
    const { run, results } = await converse(box, host, { adapted: false })

    expect(results.notes.output).toBe("noted")
    expect(run.text).not.toContain("<note 1>")
    expect(results.allowed.output).toContain("ran ls as code")
    expect(run.system).not.toContain("A SHIPPED")
    expect(run.stdout).not.toContain("finished")
  })
})

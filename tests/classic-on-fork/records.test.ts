import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { kilo, mimo } from "../../profiles/index.ts"
import { message, operation, project, toolPart } from "./stand-in.ts"

const TRANSFORM = "experimental.chat.messages.transform"
const SPAWN = { description: "d", prompt: "p", subagent_type: "general" }

const history = () => [
  message("m1", [{ id: "p1", type: "text", text: "a task" }], { role: "user", tools: { actor: false } }),
  message("m2", [
    toolPart("p2", "read", { file_path: "a" }),
    toolPart("p3", "actor", operation("spawn", { ...SPAWN, task_id: "T1" })),
    toolPart("p4", "task", operation("create", { summary: "one" }), "Created T1 (open): one"),
  ]),
  message("m3", [toolPart("p5", "task", operation("done", { id: "T1" }), "done → done")]),
]

function frozen(value) {
  if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(frozen)
  return value
}

async function transform(hook, messages = history()) {
  const hooks = await project(mimo).start({ [TRANSFORM]: async (_input, output) => hook(output) })
  await hooks[TRANSFORM]({}, { messages }).catch(() => {})
  return messages
}

describe("messages.transform", () => {
  test("shows OpenCode's calls, each to-do call with the list at its time, while the host's stay as they are", async () => {
    const messages = history()
    let [seen, meanwhile] = [[], []]
    await transform((output) => {
      ;[seen, meanwhile] = structuredClone([output.messages, messages])
    }, messages)

    expect(seen[0].info.tools).toEqual({ task: false })
    expect(seen.flatMap(({ parts }) => parts).slice(1)).toMatchObject([
      { tool: "read", state: { input: { filePath: "a" } } },
      { tool: "task", state: { input: SPAWN } },
      { tool: "todowrite", state: { input: { todos: [{ id: "T1", content: "one", status: "pending" }] } } },
      { tool: "todowrite", state: { input: { todos: [{ id: "T1", status: "completed" }] } } },
    ])
    expect([meanwhile, messages]).toEqual([history(), history()])
  })

  test.for([
    ["throws", () => Promise.reject(new Error("no"))],
    ["deep-copies it", (output) => Object.assign(output, { messages: structuredClone(output.messages) })],
    ["copies it in place", ({ messages }) => messages.splice(0, 9, ...JSON.parse(JSON.stringify(messages)))],
  ])("a hook that %s leaves the same history", async ([, hook]) => {
    expect(await transform(hook)).toEqual(history())
  })

  test("edits, removals and made-up calls reach the host in its names", async () => {
    const messages = await transform(({ messages }) => {
      const [read, task] = messages[1].parts
      read.state.input.filePath = "b"
      read.state.output = "[pruned]"
      messages[1].parts = [toolPart("new", "write", { filePath: "c" }), { ...task }, read]
      messages.pop()
    })
    expect(messages).toHaveLength(2)
    expect(messages[1].parts).toEqual([
      toolPart("new", "write", { file_path: "c" }),
      history()[1].parts[1],
      toolPart("p2", "read", { file_path: "b" }, "[pruned]"),
    ])
  })
})

describe("config", () => {
  async function configure(host, config, hook, tool?) {
    const hooks = await project(host).start({ config: async (shown) => hook(shown), tool })
    await hooks.config(config)
    return config
  }

  test("tool keys are OpenCode's, in their order, at the top and in each agent", async () => {
    const stored = () => ({ permission: { task: "ask", "*": "allow", actor: "deny" } })
    const config = await configure(mimo, { ...stored(), agent: { a: stored() } }, (shown) => {
      expect(Object.keys(shown.permission)).toEqual(["todowrite", "*", "task"])
      shown.agent.a.permission.task = "allow"
      shown.agent.b = frozen({ tools: { task: false, todowrite: false, todoread: true } })
    })
    expect(JSON.stringify(config)).toBe(
      JSON.stringify({
        ...stored(),
        agent: {
          a: { permission: { task: "ask", "*": "allow", actor: "allow" } },
          b: { tools: { actor: false, task: false, todoread: true } },
        },
      }),
    )
  })

  test("where a plugin owns task, a rule for task covers it and the built-in, and one for todowrite neither", async () => {
    const hook = (shown) => Object.assign(shown, { permission: { task: "ask", todowrite: "deny" } })
    const config = await configure(mimo, {}, hook, { task: { args: {} } })
    expect(config.permission).toEqual({ actor: "ask", task: "ask", todowrite: "deny" })
  })

  test("Kilo's code agent is build", async () => {
    const config = await configure(kilo, { default_agent: "code", agent: { code: { steps: 1 } } }, (shown) => {
      expect(shown).toEqual({ default_agent: "build", agent: { build: { steps: 1 } } })
      shown.agent = { build: { ...shown.agent.build, hidden: true } }
      shown.command = { go: { agent: "build" } }
    })
    expect(config).toEqual({
      default_agent: "code",
      agent: { code: { steps: 1, hidden: true } },
      command: { go: { agent: "code" } },
    })
  })

  test("on Kilo, only the paths that a plugin ships are trusted, and others outside the project are named", async () => {
    const { start, problems } = project(kilo)
    const paths = ["/plugin/skills", "/project/skills", "/plugin/../home", "/plugin-other"]
    const config = {}
    await (await start({ config: async (shown) => Object.assign(shown, { skills: { paths } }) })).config(config)
    expect(Object.keys(config.skill_path_origins)).toEqual(["/plugin/skills"])
    expect(problems).toEqual(["path-refused:skills", "path-refused:skills"])
  })

  test("a hook that changes nothing leaves any config as it was", async () => {
    const names = fc.constantFrom("task", "actor", "todowrite", "todoread", "build", "code", "*")
    const rules = fc.oneof(fc.constant("allow"), fc.dictionary(names, fc.constantFrom("allow", "deny")))
    const agent = fc.record({ permission: rules, tools: fc.dictionary(names, fc.boolean()) }, { requiredKeys: [] })
    const configs = fc.record({ permission: rules, default_agent: names, agent: fc.dictionary(names, agent) })
    const property = fc.asyncProperty(fc.constantFrom(kilo, mimo), configs, async (host, config) => {
      const text = JSON.stringify(config)
      expect(JSON.stringify(await configure(host, JSON.parse(text), () => {}))).toBe(text)
    })
    await fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

test("chat hooks see build on Kilo, and what they set is stored as code", async () => {
  const hooks = await project(kilo).start({
    async "chat.message"(input, output) {
      expect(input.agent).toBe("build")
      output.message.agent = "build"
      output.parts.push({ type: "subtask", agent: "build" })
    },
  })
  const [input, stored, parts] = [{ agent: "code" }, { agent: "plan" }, []]
  await hooks["chat.message"](input, { message: stored, parts })
  expect([input, stored, parts]).toEqual([{ agent: "code" }, { agent: "code" }, [{ type: "subtask", agent: "code" }]])
})

describe("events on MiMo", () => {
  async function deliver(events) {
    const seen = []
    const hooks = await project(mimo).start({ event: async ({ event }) => seen.push(event) })
    for (const [type, properties] of events) await hooks.event({ event: frozen({ type, properties }) })
    return seen
  }
  const session = (id, created) => ({ info: { id, time: { created } } })

  test("are translated copies", async () => {
    const seen = await deliver([
      ["message.part.updated", { part: history()[1].parts[1] }],
      ["permission.asked", { permission: "actor" }],
    ])
    expect(seen.map(({ properties }) => properties)).toMatchObject([{ part: { tool: "task" } }, { permission: "task" }])
  })

  test("session.created comes once for a new session, and never for an old one", async () => {
    const [fresh, old] = [session("new", Date.now() + 60_000), session("old", 1)]
    const seen = await deliver([
      ["session.updated", old],
      ["session.updated", fresh],
      ["session.created", fresh],
    ])
    expect(seen.map(({ type, properties }) => `${type} ${properties.info.id}`)).toEqual([
      "session.updated old",
      "session.created new",
      "session.updated new",
    ])
  })

  test("session.compacted comes once for each summary", async () => {
    const compacted = ["session.compacted", { sessionID: "s" }]
    const summary = (id) => ["message.updated", { info: { id, sessionID: "s", summary: true } }]
    const seen = await deliver([compacted, summary(1), compacted, summary(1), compacted, summary(2), compacted])
    expect(seen.map(({ type }) => type[0]).join("")).toBe("msmms")
  })
})

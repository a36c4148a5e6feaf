import { describe, expect, test } from "vitest"
import { kilo, mimo, opencode } from "../../profiles/index.ts"
import {
  ACTOR_ACTIONS,
  actor,
  argsOf,
  bash,
  call,
  exchange,
  FINISH,
  MIMO_TOOLS,
  onMimo,
  onV2,
  operationOf,
  operations,
  partsOf,
  pluginOn,
  read,
  text,
  tool,
  tracker,
  turn,
  user,
} from "./support.ts"

const SPAWN = { description: "look", prompt: "look around", subagent_type: "my-agent" }
const names = (tools) => tools.map((each) => each.name)
const ANSWER =
  'actor_id: general-1 (to give this subagent more work, `send` it another message)\n\n<actor_result status="unknown">\nfound\n</actor_result>'

test("without a rotated role, and for a fork's own provider, the options are untouched", async () => {
  const options = { tools: MIMO_TOOLS, prompt: turn(["a", "task", SPAWN, "ok"]) }
  for (const plugin of [pluginOn(kilo), pluginOn(opencode), pluginOn(mimo, { dialect: "native" })]) {
    const { asked } = await exchange(plugin, options)
    expect([asked.tools === options.tools, asked.prompt === options.prompt]).toEqual([true, true])
  }
})

test("the catalog has a flat task, todowrite and todoread, and is the same each turn", async () => {
  const described = { ...actor, description: "Wrap it in `operation`.\nAvailable agent types:\n- my-agent: mine" }
  const tools = MIMO_TOOLS.with(1, described)
  const shown = (await onMimo({ tools })).asked.tools
  expect(names(shown)).toEqual(["bash", "task", "read", "todowrite", "todoread", "cron"])
  expect([0, 2, 5].map((at) => tools.indexOf(shown[at]))).toEqual([0, 2, 4])
  expect(Object.keys(shown[1].inputSchema.properties)).toEqual([...Object.keys(SPAWN), "task_id", "command"])
  expect(shown[1].description).toMatch(/^(?!.*operation).*- my-agent: mine$/s)
  const later = await onMimo({ tools: structuredClone(tools), prompt: [user("hi")] })
  expect(JSON.stringify(later.asked.tools)).toBe(JSON.stringify(shown))
})

test("with actor disabled no spawner is offered, and a spawn never reaches the tracker", async () => {
  const parts = [{ type: "tool-input-start", id: "c1", toolName: "task" }, call("task", SPAWN)]
  const { asked, sent, calls } = await onMimo({ tools: [bash, tracker] }, parts)
  expect(names(asked.tools)).toEqual(["bash", "todowrite", "todoread"])
  expect(sent.map((part) => part.toolName)).toEqual(["invalid", "invalid"])
  expect(argsOf(calls[0])).toEqual({ tool: "task", error: "Subagents are not available here." })
})

test("only advertised roles are translated, and no other tool is shadowed", async () => {
  const write = call("todowrite", { todos: [{ content: "a" }] })
  const disabled = await onMimo({ tools: [actor, read] }, [write])
  expect([names(disabled.asked.tools), disabled.calls[0] === write]).toEqual([["task", "read"], true])

  const theirs = tool("todowrite", { todos: {} })
  const taken = await onMimo({ tools: [actor, tracker, theirs] }, [write])
  expect(names(taken.asked.tools)).toEqual(["task", "todoread", "todowrite"])
  expect([taken.asked.tools[2] === theirs, taken.calls[0] === write]).toEqual([true, true])

  const prompt = turn(["a", "task", { name: "build" }, "built"])
  const replaced = await onMimo({ tools: [actor, tool("task", { name: text })], prompt }, [call("task", { Name: "x" })])
  expect([names(replaced.asked.tools), replaced.asked.prompt, argsOf(replaced.calls[0])]).toEqual([
    ["actor", "task"],
    prompt,
    { name: "x" },
  ])
})

test("the agents are the host's own, and a spawn waits for its answer", async () => {
  const { asked, calls } = await onMimo({}, [
    call("task", { ...SPAWN, task_id: "", command: null }),
    call("task", { ...SPAWN, background: true }, "c2"),
  ])
  expect(asked.tools[1].inputSchema.properties.subagent_type.enum).toEqual(["general", "my-agent"])
  expect(calls.map(operationOf)).toEqual([
    { action: "run", ...SPAWN },
    { action: "spawn", ...SPAWN },
  ])
})

test("toolChoice is renamed with the catalog", async () => {
  for (const [host, shown] of Object.entries({ actor: "task", task: "todowrite", read: "read", cron: "cron" })) {
    const { asked } = await onMimo({ toolChoice: { type: "tool", toolName: host } })
    expect(asked.toolChoice).toEqual({ type: "tool", toolName: shown })
  }
})

test("task_id resumes through send, or is refused; it is never sent as the host's task_id", async () => {
  const args = { ...SPAWN, task_id: "general-1" }
  const [sent] = (await onMimo({}, [call("task", args)])).calls
  expect(operationOf(sent)).toEqual({ action: "send", to_actor_id: "general-1", content: "look around" })

  const prompt = turn(
    ["c1", "actor", argsOf(sent), '{"inboxID":"1"}'],
    ["c2", "actor", argsOf(sent), '{"inboxID":null,"error":"receiver not found"}'],
  )
  prompt[0].content[0].providerOptions = sent.providerMetadata
  const shown = (await onMimo({ prompt })).asked.prompt
  expect(shown[0].content[0]).toStrictEqual({ type: "tool-call", toolCallId: "c1", toolName: "task", input: args })
  expect(shown[1].content.map(({ output }) => output)).toEqual([
    { type: "text", value: expect.stringContaining('<task id="general-1" state="running">') },
    { type: "error-text", value: "Task general-1 was not resumed: receiver not found" },
  ])

  const { asked, calls } = await onMimo({ tools: [operations("actor", { run: ACTOR_ACTIONS.run })] }, [
    call("task", args),
  ])
  expect(asked.tools[0].inputSchema.properties).not.toHaveProperty("task_id")
  expect([calls[0].toolName, argsOf(calls[0]).error]).toEqual(["invalid", expect.stringContaining("without task_id")])
})

test("a streamed call shows the host only its own names, and each start gets its call", async () => {
  const streamed = (part) => [
    { type: "tool-input-start", id: part.toolCallId, toolName: part.toolName },
    { type: "tool-input-delta", id: part.toolCallId, delta: part.input },
    { type: "tool-input-end", id: part.toolCallId },
    part,
  ]
  const parts = [
    call("task", SPAWN, "a"),
    call("todowrite", { todos: [{ content: "x" }, { content: "y" }] }, "b"),
    call("todoread", {}, "c"),
    call("todowrite", '{"todos":[', "d"),
  ]
  const { sent, calls } = await onMimo({}, [...parts.flatMap(streamed), FINISH])
  expect(calls.map((part) => part.toolName)).toEqual(["actor", "task", "task", "task", "invalid"])
  expect([sent.length, sent.at(-1)]).toEqual([11, FINISH])
  for (const { toolCallId: id, toolName } of calls) {
    expect(sent.find((part) => (part.id ?? part.toolCallId) === id)).toEqual({ type: "tool-input-start", id, toolName })
  }

  const renamed = await onV2({ tools: [tool("subagent", { agent: text })] }, streamed(parts[0]))
  expect(renamed.sent.map((part) => part.toolName)).toEqual(["subagent", undefined, undefined, "subagent"])
})

test("another model's native calls stay paired, a tracker call is never a spawn, and prose is untouched", async () => {
  const words = user("use the task tool, then actor")
  const prompt = [
    words,
    ...turn(
      ["a", "task", { operation: { action: "create", summary: "one" } }, "Created T1 (open): one"],
      ["b", "actor", { operation: { action: "run", ...SPAWN, task_id: "T1" } }, ANSWER],
      ["c", "actor", { operation: { action: "wait", actor_id: "general-1" } }, "{}"],
      ["d", "task", { operation: { action: "list" } }, "T1 in_progress — one"],
      ["e", "task", SPAWN, { type: "error-text", value: "Invalid arguments" }],
      ["f", "read", { file_path: "x" }, "text"],
      ["g", "bash", { command: "ls", description: "Run: ls" }, "x"],
    ),
  ]
  for (const tools of [MIMO_TOOLS, [actor], undefined]) {
    const shown = (await onMimo({ prompt, tools })).asked.prompt
    const [calls, results] = [partsOf(shown, "tool-call"), partsOf(shown, "tool-result")]
    const label = (part) => `${part.toolCallId} ${part.toolName}`
    expect(calls.map(label)).toEqual([
      "a todowrite",
      "b task",
      "c actor",
      "d todoread",
      "e todowrite",
      "f read",
      "g bash",
    ])
    expect(results.map(label)).toEqual(calls.map(label))
    expect([1, 5, 6].map((at) => calls[at].input)).toEqual([SPAWN, { filePath: "x" }, { command: "ls" }])
    expect(results[1].output.value).toBe(
      '<task id="general-1" state="completed">\n<task_result>\nfound\n</task_result>\n</task>',
    )
    expect(JSON.parse(results[3].output.value)).toMatchObject([{ content: "one", status: "in_progress" }])
    expect(shown[0]).toBe(words)
  }
})

test("a model that follows MiMo's own instructions still reaches the tracker and actor", async () => {
  const parts = [
    call("task", { operation: { action: "list" } }),
    call("actor", { operation: { action: "wait" } }, "c2"),
  ]
  expect((await onMimo({}, parts)).calls).toEqual(parts)
})

test("MiMo's capitalized catalog is shown and called in upstream's names", async () => {
  const tools = MIMO_TOOLS.map((each) => ({ ...each, name: each.name[0].toUpperCase() + each.name.slice(1) }))
  const prompt = turn(
    ["a", "Read", { file_path: "x" }, "text"],
    ["b", "Task", { operation: { action: "list" } }, "No tasks."],
  )
  const { asked, calls } = await onMimo({ tools, prompt }, [
    call("bash", { command: "ls" }),
    call("task", SPAWN),
    call("todoread", {}),
  ])
  expect(names(asked.tools)).toEqual(["bash", "task", "read", "todowrite", "todoread", "Cron"])
  expect(partsOf(asked.prompt, "tool-result").map((part) => part.toolName)).toEqual(["read", "todoread"])
  expect([calls.map((part) => part.toolName), argsOf(calls[0]).description]).toEqual([
    ["Bash", "Actor", "Task"],
    "Run: ls",
  ])
})

describe("on OpenCode 2.x", () => {
  const tools = [
    tool("shell", { command: text }),
    tool("edit", { path: text, oldString: text }, { required: ["path"] }),
    tool("subagent", { agent: text, prompt: text, sessionID: text }),
    tool("grep", { path: text }),
  ]

  test("names and keys are translated in the catalog, in calls and in prior turns", async () => {
    const upstream = [
      ["bash", { command: "ls" }],
      ["edit", { filePath: "a", oldString: "b" }],
      ["task", { subagent_type: "general", prompt: "p", task_id: "ses_1" }],
      ["grep", { path: "." }],
    ]
    const { asked, calls } = await onV2(
      { tools },
      upstream.map(([name, args]) => call(name, args, name)),
    )
    expect(asked.tools.map((each) => [each.name, Object.keys(each.inputSchema.properties)])).toEqual(
      upstream.map(([name, args]) => [name, Object.keys(args)]),
    )
    expect(asked.tools[1].inputSchema.required).toEqual(["filePath"])
    expect(calls.map((part) => [part.toolName, Object.keys(argsOf(part))])).toEqual(
      tools.map((each) => [each.name, Object.keys(each.inputSchema.properties)]),
    )

    const prompt = turn(...calls.map((part) => [part.toolCallId, part.toolName, argsOf(part), "ok"]))
    expect((await onV2({ tools, prompt })).asked.prompt).toEqual(
      turn(...upstream.map(([name, args]) => [name, name, args, "ok"])),
    )
  })

  test("a key of the profile is renamed without touching a byte of its value", async () => {
    const { calls } = await onV2({ tools }, [call("edit", '{"file_path":"\\u00e9", "n":1.0}')])
    expect(calls[0].input).toBe('{"path":"\\u00e9", "n":1.0}')
  })

  test("a user's tool named bash is not shadowed by shell", async () => {
    const prompt = turn(["a", "shell", { command: "ls" }, "ok"])
    const { asked, calls } = await onV2({ tools: [...tools, tool("bash")], prompt }, [call("bash", {})])
    expect([names(asked.tools), asked.prompt, calls[0].toolName]).toEqual([
      ["shell", "edit", "task", "grep", "bash"],
      prompt,
      "bash",
    ])
  })
})

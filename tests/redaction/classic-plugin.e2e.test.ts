import { writeFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { kilo, mimo, opencode, opencode2 } from "../../profiles/index.ts"
import { seen } from "../classic-on-2x/support.ts"
import { until } from "../support/sandbox.ts"
import { connect, expectNoSecrets, isTitle, PIXEL, requestWhere, serveWith } from "./support.ts"

const files = {
  "AGENTS.md": "Deploy with SYSTEM-SECRET-rules.\n",
  // Kilo quotes the first 500 characters of a result for a title, which ends after `HISTO`.
  "keys.txt": `RESULT-SECRET-shell ${"x".repeat(479)} HISTORY-SECRET-truncated and more\n`,
  "late.txt": "RESULT-SECRET-late\nOUTPUT-SECRET-late\n",
  "recent.txt": "OUTPUT-SECRET-recent\n",
  "denied.txt": "DENIED-SECRET-file\n",
  "attached.txt": "PROMPT-SECRET-attached\n",
}
const PROMPT = "Use PROMPT-SECRET-typed and HISTORY-SECRET-typed to look around"
const SUMMARY = "## Objective\nKeep HISTORY-SECRET-summary safe.\n## Next Move\nNone."
const MCP_TOOLS = ["mixed", "repeated", "summed", "bare", "refusing"]

/** Runs the part of the tour that every host has, and gives the session. `first` runs before any prompt. */
async function tour(profile, { settings = {}, first, ...options } = {}) {
  // The plugin's denial holds against the user's general allowance.
  const config = { permission: { bash: "allow", external_directory: "allow" }, ...settings }
  const served = await serveWith(profile, "redactor", { files, config, ...options })
  const { box, host, create, prompt, titleOf } = served
  await first?.(served)
  const earlierCalls = seen(box, "transform").length
  writeFileSync(box.path("pixel.png"), PIXEL, "base64")
  box.model.override = (request) => {
    // MiMo's checkpoint writer inherits the prompt, and would play its script too.
    if (request.text.includes("checkpoint-writer mode")) return "done"
    if (!isTitle(request)) return undefined
    return request.tools.StructuredOutput ? { tool: "StructuredOutput", args: { title: "A title" } } : "A title"
  }
  box.model.script("child task", ["RESULT-SECRET-child"])
  box.model.script("to look around", [
    host.call("bash", { command: "cat keys.txt" }),
    host.call("bash", { command: "cat denied.txt" }),
    host.call("read", { filePath: box.path("pixel.png") }),
    async () => {
      // OpenCode 2.x does not wait for its MCP servers.
      if (profile.pluginApi === "2.x") await until(() => areConnected(served))
      return subagent(host, "child task")
    },
    MCP_TOOLS.map((name) => ({ tool: `added_${name}` })),
  ])
  const id = await create()
  await prompt(id, PROMPT, "attached.txt")

  const step = box.model.requests.find(({ results }) => results.some(({ tool }) => tool === "added_mixed"))
  for (const name of ["typed", "attached", "shell", "child", "text", "resource", "repeated", "bare", "error"]) {
    expect.soft(step.text).toContain(`<hidden ${name}>`)
  }
  expect.soft(step.system).toContain("<hidden rules>")
  expect.soft(JSON.stringify(step.body)).not.toContain("image_url")
  const failed = seen(box, "after").filter(
    ({ tool, args }) => tool === "added_refusing" || args.command === "cat denied.txt",
  )
  expect.soft(failed.map(({ tool }) => tool)).toEqual(profile === mimo ? ["added_refusing"] : [])
  const mixed = seen(box, "after").find(({ tool }) => tool === "added_mixed").output
  expect.soft(Object.keys(mixed)).toEqual(["content"])
  expect.soft(mixed.content.slice(0, 2)).toMatchObject([{ text: "MCP-SECRET-text" }, { type: "image", data: PIXEL }])

  await until(async () => (await titleOf(id)) === "A title")
  const { requests } = box.model
  const [title] = requests.filter(isTitle)
  // OpenCode 1.x reads the prompt for a title while the transform may or may not have run.
  if (profile.reference) requests.splice(requests.indexOf(title), 1)
  else expect.soft(title.text).toContain("Use <hidden typed> and <hidden typed> to look")
  // One call for each step, and none for the title.
  const countCalls = () => seen(box, "transform").length - earlierCalls
  await expect.poll(() => countCalls() - requests.filter(({ isAgent }) => isAgent).length, { timeout: 30_000 }).toBe(0)
  return { ...served, id }
}

function expectSent(box, words) {
  expect.soft(box.model.requests.map(({ text }) => text)).toContainEqual(expect.stringMatching(words))
}

async function areConnected({ box, server }) {
  const { data } = await server.request("GET", `/api/mcp?location[directory]=${encodeURIComponent(box.project)}`)
  return data.length === 2 && data.every(({ status }) => status.status === "connected")
}

function subagent(host, prompt, background = false) {
  const args = { description: "Asks", prompt, subagent_type: "general" }
  if (!host.profile.operations) return host.call("task", { ...args, ...(background && { background }) })
  return { tool: host.profile.tools.subagent, args: { operation: { action: background ? "spawn" : "run", ...args } } }
}

async function inBackground({ box, host, id, prompt }) {
  box.model.script("slow task", ["RESULT-SECRET-background"])
  box.model.script("delegate", [host.call("bash", { command: "cat recent.txt" }), subagent(host, "slow task", true)])
  await prompt(id, "delegate")
  await requestWhere(box, ({ text }) => /hidden background|SECRET-background/.test(text))
  const answers = seen(box, "after").filter(({ tool, output }) => tool === "task" && output.metadata?.background)
  expect
    .soft(answers.map(({ output }) => output.output))
    .toContainEqual(expect.stringMatching(/<task_result>.*SECRET-background/s))
}

async function afterCompaction({ box, id, prompt, compact }) {
  box.model.override = () => SUMMARY
  await compact(id)
  box.model.override = () => "done"
  await prompt(id, "go on")
  expectSent(box, /Keep <hidden summary> safe.*go on/s)
}

/** Kilo quotes the previous summary, and falls back on the stored turns when the model refuses them as too large. */
async function inLaterCompactions({ box, id, create, prompt, compact }) {
  await compact(id)
  expectSent(box, /<prior-summary>.*Keep <hidden summary> safe/s)

  const other = await create()
  await prompt(other, "go on")
  box.model.override = ({ text }) => (text.includes("<conversation>") ? "Keep HISTORY-SECRET-unsent safe." : "done")
  await compact(other)
  await compact(other)
  expectSent(box, /<prior-summary>.*Keep <hidden unsent> safe/s)

  for (const text of ["Note HISTORY-SECRET-large", "go on", "go on"]) await prompt(other, text)
  const refusals = [1, 2].map(() => ({ status: 413, message: "Request Entity Too Large" }))
  box.model.override = ({ text }) => (text.includes("<conversation>") && refusals.pop()) || "done"
  await compact(other)
  expectSent(box, /^The previous compaction request.*<hidden large>/s)
  expectSent(box, /<hidden large>.*conversation chunk 1/s)
}

/** When a plan is ready, Kilo offers a new session, and has the planning summed up for it. */
async function inHandover({ box, host, server, create, post }) {
  box.write({ "plan.md": "# Plan\n" })
  box.model.script("make a plan", [
    host.call("read", { filePath: box.path("recent.txt") }),
    { tool: "plan_exit", args: { path: "plan.md" } },
    "The plan is ready.",
  ])
  const parts = [{ type: "text", text: "make a plan for HISTORY-SECRET-plan" }]
  const planning = post(await create(), "message", { agent: "plan", parts })
  const questions = () => server.request("GET", "/question")
  await until(async () => (await questions()).length)
  await server.request("POST", `/question/${(await questions())[0].id}/reply`, { answers: [["Start new session"]] })
  await planning
  expectSent(box, /<hidden plan>.*<hidden recent>.*summarizing a planning session/s)
  await requestWhere(box, ({ text }) => text.includes("Handover from Planning Session"))
}

/** Kilo names a worktree before its first prompt. */
async function inWorktreeName({ box, server }) {
  const project = await server.request("GET", "/project/current")
  const context = "Rotate HISTORY-SECRET-worktree"
  await server.request("POST", `/experimental/project/${project.id}/copy/generate-name`, { context })
  expectSent(box, /name.*Rotate <hidden worktree>/s)
}

async function inBranchAndCommit({ box, server, id, post }) {
  await post(id, "branch-name", { prompt: "and HISTORY-SECRET-branch" })
  expectSent(box, /<hidden typed>.*<hidden branch>/s)

  box.write({ "repository/key.txt": "HISTORY-SECRET-commit\n" })
  await box.exec(["sh", "-c", "git init && git add key.txt"], { cwd: "repository" })
  await server.request("POST", "/commit-message", { path: box.path("repository") })
  expectSent(box, /commit message.*<hidden commit>/s)
}

async function inMemory({ box, server, id, prompt, create }) {
  await server.request("POST", "/memory/enable", {})
  // No step is shown what is remembered during the last one.
  const remember = () =>
    server.request("POST", "/memory/remember", { key: "signing", text: "Sign with HISTORY-SECRET-stored" })
  box.model.script("We always sign", [() => remember().then(() => "done")])
  await prompt(id, "We always sign releases with HISTORY-SECRET-memory, and never deploy on a Friday.")
  const memory = await requestWhere(box, ({ text }) => text.includes("## existing_memory"))
  expect.soft(memory.text).toMatch(/with <hidden memory>.*Sign with <hidden stored>/s)
  await prompt(await create(), "go on")
  expect.soft(box.model.requests.findLast(({ isAgent }) => isAgent).system).toContain("Sign with <hidden stored>")
}

/** MiMo's orchestrator can ask about another session, through a subagent that inherits it. */
async function inSideQuestion({ box, id, create, post }) {
  const operation = { action: "ask", session_id: id, question: "Which keys?" }
  box.model.script("ask about it", [{ tool: "session", args: { operation } }])
  await post(await create(), "message", { agent: "orchestrator", parts: [{ type: "text", text: "ask about it" }] })
  expectSent(box, /and <hidden typed>.*<hidden background>.*Which keys/s)
}

/** MiMo reports the result or the error of a background workflow in a message. */
async function inWorkflows({ box, create, post }) {
  for (const [body, end, result] of [
    ['return "RESULT-" + "SECRET-workflow"', "completed", '"<hidden workflow>"'],
    ['throw new Error("RESULT-" + "SECRET-thrown")', "failed", "<hidden thrown>"],
  ]) {
    const script = `export const meta = { name: "keys", description: "Finds keys" }\n${body}`
    box.model.script("start a workflow", [{ tool: "workflow", args: { operation: "run", script, async: true } }])
    // MiMo addresses the message to the actor with the agent's name, and a session's first actor is `main`.
    await post(await create(), "message", { agent: "main", parts: [{ type: "text", text: "start a workflow" }] })
    await requestWhere(box, ({ text }) => text.includes(`Workflow ${end}`))
    expectSent(box, result)
  }
}

/** MiMo replaces the turns since its last checkpoint by a list of their calls. */
async function afterRebuild({ box, host, create, prompt, post }) {
  box.model.override = ({ text, results }) => {
    const filePath = /CHECKPOINT_PATH = (.*)/.exec(text)?.[1]
    if (!filePath) return undefined
    const turns = [
      host.call("read", { filePath }),
      host.call("write", { filePath, content: "# Session checkpoint\nAll is well.\n" }),
    ]
    return turns[results.filter(({ args }) => args.file_path === filePath).length] ?? "done"
  }
  const command = (command) => host.call("bash", { command })
  box.model.script("rebuild later", [command("true"), command("true"), command("true COMMAND-SECRET-argument")])
  const id = await create()
  await prompt(id, "rebuild later")
  await post(id, "command", { command: "rebuild", arguments: "" })
  await prompt(id, "go on")
  expectSent(box, /# Recent activity.*<hidden argument>/s)
}

describe("what a classic plugin removes reaches no model", () => {
  test("on OpenCode 1.x, which the others are held to", async () => {
    const session = await tour(opencode)
    await afterCompaction(session)
    expectNoSecrets(session.box)
  })

  test("on Kilo: names, drafts, a plan's handover, memory and compactions, with its native client asked for", async () => {
    const session = await tour(kilo, { nativeClient: true, first: inWorktreeName })
    const { box, server } = session
    expect.soft(box.model.requests.find(isTitle).text).toMatch(/x <hidden truncated>$/m)
    await inBranchAndCommit(session)
    await server.request("POST", "/enhance-prompt", { text: "Improve HISTORY-SECRET-draft" })
    expectSent(box, "Improve <hidden draft>")

    await inMemory(session)
    await inHandover(session)
    await inBackground(session)
    await afterCompaction(session)
    await inLaterCompactions(session)
    expectNoSecrets(box)
  })

  test("on MiMo: suggestions, the goal's judge, subagents that inherit, workflows, and a command's title", async () => {
    const session = await tour(mimo, {
      env: { MIMOCODE_EXPERIMENTAL_WORKFLOW_TOOL: "true", MIMOCODE_EXPERIMENTAL_ORCHESTRATOR: "true" },

      settings: { agent: { main: { mode: "primary" } }, checkpoint: { thresholds: ["5"] } },
    })
    const { box, id, post, create } = session
    expectSent(box, /<hidden summed>/)
    await post(id, "predict")
    expectSent(box, /and <hidden typed>.*next message/s)
    await inBackground(session)
    await requestWhere(box, ({ text }) => /and <hidden typed>.*checkpoint.writer/is.test(text))
    await inSideQuestion(session)
    await inWorkflows(session)
    await afterCompaction(session)
    await afterRebuild(session)

    box.model.override = ({ system }) => (system.includes("stop-condition") ? '{"ok":true,"reason":"met"}' : undefined)
    await post(await create(), "command", {
      command: "goal",
      arguments: "find PROMPT-SECRET-goal, HISTORY-SECRET-goal",
    })
    for (const kind of [isTitle, ({ system }) => system.includes("stop-condition")]) {
      await requestWhere(box, (request) => kind(request) && request.text.includes("find <hidden goal>, <hidden goal>"))
    }

    // A new process has seen no step of the session.
    const earlier = await create()
    await session.prompt(earlier, "Remember HISTORY-SECRET-earlier")
    await session.server.command.kill()
    await (await connect(session.host)).post(earlier, "predict")
    expectSent(box, /<hidden earlier>.*next message/s)
    expectNoSecrets(box)
  })

  test("on OpenCode 2.x: scripts, background shells, generated text, new instructions, and a second title", async () => {
    const session = await tour(opencode2)
    const { box, server, id, post, prompt } = session
    const calls = MCP_TOOLS.map((name) => `await tools.own.${name}({}).catch(String)`)
    box.model.script("run a script", [
      { tool: "execute", args: { code: `const all = [${calls}]; return [all, all[1].key, all[2].key, all[3].key]` } },
      { tool: "shell", args: { command: "cat late.txt", background: true } },
      ({ results }) => ({ tool: "read", args: { path: /streaming to: (.*)/.exec(results.at(-1).output)[1] } }),
    ])
    box.write({ "AGENTS.md": "Deploy with SYSTEM-SECRET-changed.\n" })
    await prompt(id, "run a script")
    const { results } = await requestWhere(box, ({ text }) => /<shell id=.*\n<hidden late>/.test(text))
    const script = JSON.parse(results.find(({ tool }) => tool === "execute").output)
    expect.soft(script.slice(1)).toEqual(["<hidden repeated>", "<hidden summed>", "<hidden bare>"])
    const late = seen(box, "after").filter(({ output }) => output.metadata?.background)
    expect.soft(late).toMatchObject([{ tool: "bash", args: { command: "cat late.txt", background: true } }])

    await post(id, "shell", { command: "cat recent.txt" })
    await inBackground(session)
    await post(id, "generate", { prompt: "What is HISTORY-SECRET-aside?" })
    expectSent(box, "What is <hidden aside>")
    await afterCompaction(session)
    expectSent(box, /<recent-context>.*<hidden recent>.*<hidden background>/s)
    await server.request("PATCH", `/api/session/${id}`, { title: "" })
    await requestWhere(box, (request) => isTitle(request) && request.text.includes("Original request"))
    expectNoSecrets(box)
  })
})

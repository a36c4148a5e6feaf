import { writeFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { kilo, mimo, opencode, opencode2 } from "../../profiles/index.ts"
import { seen } from "../classic-on-2x/support.ts"
import { until } from "../support/sandbox.ts"
import { connect, expectNoSecrets, isTitle, PIXEL, requestWhere, serveWith } from "./support.ts"

const files = {
  "AGENTS.md": "Deploy with SYSTEM-SECRET-rules.\n",
  // Kilo quotes the first 500 characters of a result for a title, which ends inside this secret.
  "keys.txt": `RESULT-SECRET-shell ${"x".repeat(466)} HISTORY-SECRET-truncated and more\n`,
  "late.txt": "RESULT-SECRET-late\nOUTPUT-SECRET-late\n",
  "recent.txt": "OUTPUT-SECRET-recent\n",
  "denied.txt": "DENIED-SECRET-file\n",
  "attached.txt": "PROMPT-SECRET-attached\n",
}
const PROMPT = "Use PROMPT-SECRET-typed and HISTORY-SECRET-typed to look around"
const SUMMARY = "## Objective\nKeep HISTORY-SECRET-summary safe.\n## Next Move\nNone."
const MCP_TOOLS = ["mixed", "repeated", "summed", "bare", "failing"]

/** Runs the part of the tour that every host has, and gives the session. */
async function tour(profile, settings = {}) {
  // The plugin's denial holds against the user's general allowance.
  const config = { permission: { bash: "allow", external_directory: "allow" }, ...settings }
  const served = await serveWith(profile, "redactor", { files, config })
  const { box, host, create, prompt, titleOf } = served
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
  for (const name of ["typed", "attached", "shell", "child", "text", "resource", "repeated", "bare"]) {
    expect.soft(step.text).toContain(`<hidden ${name}>`)
  }
  expect.soft(step.system).toContain("<hidden rules>")
  expect.soft(step.text).toContain("NO-SUCH-NOTE")
  expect.soft(JSON.stringify(step.body)).not.toContain("image_url")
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
  await expect
    .poll(() => seen(box, "transform").length - requests.filter(({ isAgent }) => isAgent).length, { timeout: 30_000 })
    .toBe(0)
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
}

async function afterCompaction({ box, id, prompt, compact }) {
  box.model.override = () => SUMMARY
  await compact(id)
  box.model.override = () => "done"
  await prompt(id, "go on")
  expectSent(box, /Keep <hidden summary> safe.*go on/s)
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

  test("on Kilo: memory, names for branches, and drafts", async () => {
    const session = await tour(kilo)
    const { box, server, id, post, prompt } = session
    await post(id, "branch-name", { prompt: "and HISTORY-SECRET-branch" })
    expectSent(box, /<hidden typed>.*<hidden branch>/s)
    await server.request("POST", "/enhance-prompt", { text: "Improve HISTORY-SECRET-draft" })
    expectSent(box, "Improve <hidden draft>")

    await server.request("POST", "/memory/enable", {})
    await prompt(id, "We always sign releases with HISTORY-SECRET-memory, and never deploy on a Friday.")
    const memory = await requestWhere(box, ({ text }) => text.includes("kilo-memory-evidence"))
    expect.soft(memory.text).toContain("with <hidden memory>")
    await inBackground(session)
    await afterCompaction(session)
    expectNoSecrets(box)
  })

  test("on MiMo: suggestions, the goal's judge, the checkpoint writer, and a command's title", async () => {
    const session = await tour(mimo, { checkpoint: { thresholds: ["5"] } })
    const { box, id, post, create } = session
    expectSent(box, /<hidden summed>/)
    await post(id, "predict")
    expectSent(box, /and <hidden typed>.*next message/s)
    await inBackground(session)
    await requestWhere(box, ({ text }) => /and <hidden typed>.*checkpoint.writer/is.test(text))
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

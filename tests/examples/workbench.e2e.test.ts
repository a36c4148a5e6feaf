import path from "node:path"
import { expect, test } from "vitest"
import { supportedHosts } from "../../profiles/index.ts"
import { publishPlugin } from "../2x-on-classic/support.ts"
import { hostInSandbox } from "../support/sandbox.ts"

const TURNS = 9

/** `run` answers one prompt, so a tool of this plugin holds the long conversation, in a session of its own. */
const DRIVER = `export default { id: "driver", async setup(ctx) {
  async function execute() {
    const { id: sessionID } = await ctx.session.create({ title: "long" })
    for (let turn = 1; turn <= ${TURNS}; turn++) {
      await ctx.session.prompt({ sessionID, text: "this is turn" + turn })
      await ctx.session.wait({ sessionID })
    }
    await ctx.session.compact({ sessionID })
    await ctx.session.wait({ sessionID })
    return { content: "over" }
  }
  const tool = { name: "converse", description: "Talks", input: { type: "object" }, options: { codemode: false }, execute }
  await ctx.tool.transform((tools) => tools.add(tool))
} }`

test.for(supportedHosts)("the workbench plugin works on $name", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const workbench = path.resolve("examples/workbench")
  host.configure({
    plugin: [[`opencode-workbench@file:${workbench}`, { context_pruner: { enabled: true } }]],
    provider: { mock: { models: { m: { cost: { input: 100, output: 500 } } } } },
    permission: { edit: { "*": "allow", "*locked.txt": "deny" } },
  })
  publishPlugin(box, "driver", DRIVER)
  await host.install(workbench, "driver")
  box.write({
    "a.txt": "\uFEFFone\r\ntwo\r\nthree",
    "locked.txt": "mine\n",
    "big.txt": `NEEDLE ${"hay ".repeat(300)}\n`,
  })

  const read = (file) => host.call("read", { filePath: box.path(file) })
  const delegate = (prompt) => host.call("task", { description: "work", prompt, subagent_type: "general" })
  const edit = (file, step, line, text) => (request) => {
    const [from] = new RegExp(`^${line}#[0-9a-f]{4}`, "m").exec(request.results[step].output) ?? ["no tag"]
    return { tool: "hashline_edit", args: { path: file, edits: [{ op: "replace", from, text }] } }
  }
  box.model.script("say something", ["Something."])
  box.model.script("this is turn1", [read("big.txt"), read("big.txt"), read(`missing/${"far/".repeat(60)}away.txt`)])
  // MiMo asks a silent subagent again, so it has to stay silent.
  box.model.override = ({ isAgent, text }) => {
    if (!isAgent) return "## Objective\n- Talk"
    return text.includes("say nothing") && !text.includes("use the workbench") ? "" : undefined
  }
  const steps = {
    tagged: read("a.txt"),
    edited: edit("a.txt", 0, 2, "2\n2b"),
    stale: edit("a.txt", 0, 2, "lost"),
    locked: read("locked.txt"),
    denied: edit("locked.txt", 3, 1, "yours"),
    empty: delegate("say nothing"),
    answered: delegate("say something"),
    cost: { tool: "cost_report" },
    conversed: { tool: "converse" },
    project: { tool: "cost_report", args: { scope: "project" } },
    status: { tool: "workbench_status" },
  }
  const run = await host.run("use the workbench", { script: Object.values(steps) })
  const got = Object.fromEntries(Object.keys(steps).map((name, index) => [name, run.results[index]?.output]))

  expect.soft(run.stderr).not.toContain("[ocp]")
  expect.soft(got.tagged).toMatch(/^2#[0-9a-f]{4}: two/m)
  expect.soft(got.edited).toMatch(/^3#[0-9a-f]{4}: 2b/m)
  expect.soft(got.stale).toContain("nothing was edited")
  expect.soft(box.read("a.txt")).toBe("\uFEFFone\r\n2\r\n2b\r\nthree")
  expect.soft(got.denied).toMatch(/denied|prevents/i)
  expect.soft(box.read("locked.txt")).toBe("mine\n")

  // The second is MiMo's own error, which comes before any hook.
  expect.soft(got.empty).toMatch(/finished without a result|InvalidOutputError/)
  expect.soft(got.answered).toContain("Something.")

  // Each step of the scripted model takes 10 tokens and gives 2, which at these prices is $0.002.
  expect.soft(got.cost).toContain("| build | 7 | 70 | 14 | 0 | $0.0140 |")
  expect.soft(got.cost).toMatch(/\| general \| (\d+) \| \1[0] \|/)
  expect.soft(got.cost).toContain("| mock/m |")
  expect.soft(got.project).toMatch(/\| long \| \d+ \|/)

  const needles = (request) => JSON.stringify(request.body.messages).match(/NEEDLE/g)?.length
  const turn = (n) =>
    run.requests.findLast(({ text, isAgent }) => isAgent && text.includes(`turn${n}`) && !text.includes(`turn${n + 1}`))
  expect.soft(needles(turn(4))).toBe(2)
  expect.soft(turn(5).results.map(({ output }) => output.includes("NEEDLE"))).toEqual([false, true, false])
  expect.soft(turn(5).results[0].output).toContain("[workbench-prune:v1")
  expect
    .soft(turn(5).results[2])
    .toMatchObject({ args: { pruned: expect.any(String) }, output: turn(4).results[2].output })
  const compaction = run.requests.findLast(({ text }) => text.includes("NEEDLE"))
  expect.soft(compaction.text).toMatch(/summar/i)
  expect.soft(needles(compaction)).toBe(1)

  expect.soft(got.status).toContain("context: nothing done (no-candidates)")
  expect.soft(got.status).toMatch(/lacks nothing/)
})

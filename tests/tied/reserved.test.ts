import { expect, test } from "vitest"
import { kilo, mimo } from "../../profiles/index.ts"
import { operation, project } from "../classic-on-fork/stand-in.ts"

const ARCHITECT = { mode: "subagent", prompt: "Design" }
const define = (section, name, entry) => ({
  config: (config) => void Object.assign(config, { [section]: { ...config[section], [name]: entry } }),
})

async function configure(host, config, ...plugins) {
  const started = []
  for (const plugin of plugins) started.push(await host.start(plugin))
  for (const hooks of started) await hooks.config?.(config)
  return started
}

test("a rule for a carried subagent holds under both names, and so does a later plugin's edit", async () => {
  const config = { permission: { task: { "*": "allow", architect: "deny", other: "ask" } }, agent: {} }
  let seen = []
  const later = {
    config({ agent }) {
      seen = Object.keys(agent)
      agent.architect.temperature = 0
    },
  }
  await configure(project(kilo), config, define("agent", "architect", { ...ARCHITECT }), later)

  expect(seen).toEqual(["architect"])
  expect(config.agent).toEqual({
    "architect-plugin": { ...ARCHITECT, temperature: 0 },
    architect: { ...ARCHITECT, temperature: 0, hidden: true },
  })
  expect(Object.entries(config.permission.task).join(" ")).toBe(
    "*,allow architect,deny architect-plugin,deny other,ask",
  )
})

test("a setting for the host's own agent leaves that agent in its place", async () => {
  const config = { agent: { ask: { prompt: "The user's" } } }
  const setModels = { config: ({ agent }) => void Object.assign(agent.ask, { model: "a/b" }) }
  await configure(project(kilo), config, setModels, define("agent", "debug", { disable: true }))

  expect(config.agent).toEqual({ ask: { prompt: "The user's", model: "a/b" }, debug: { disable: true } })
})

test("a command keeps its own name too where only the TUI reserves it", async () => {
  const config = { command: {} }
  const plugins = ["goal", "worktree"].map((name) => define("command", name, { template: name }))
  await configure(project(mimo), config, ...plugins)

  expect(Object.keys(config.command)).toEqual(["goal-plugin", "worktree-plugin", "worktree"])
})

test("a guard sees a carried subagent by its own name", async () => {
  const seen = []
  const guard = { "tool.execute.before": async (_call, { args }) => void seen.push(args.subagent_type) }
  const [, hooks] = await configure(project(mimo), {}, define("agent", "orchestrator", ARCHITECT), guard)
  const call = () => operation("run", { description: "", prompt: "", subagent_type: "orchestrator-plugin" })
  const output = { args: call() }
  await hooks["tool.execute.before"]({ tool: "actor", sessionID: "s", callID: "c" }, output)

  expect({ seen, ...output }).toEqual({ seen: ["orchestrator"], args: call() })
})

test("the client and events name a carried command as the plugin does, and a shell line stays as it is", async () => {
  const host = project(kilo, () => ({}))
  const events = []
  const listener = { event: async ({ event }) => void events.push(event.properties.name) }
  const [, hooks] = await configure(host, {}, define("command", "goal", { template: "Aim" }), listener)
  const { session } = await host.connect()
  await session.command({ path: { id: "s" }, body: { command: "goal", arguments: "" } })
  await session.shell({ path: { id: "s" }, body: { command: "goal", agent: "build" } })
  await hooks.event({ event: { type: "command.executed", properties: { name: "goal-plugin" } } })

  expect(host.requests.flatMap(({ body }) => body?.command ?? [])).toEqual(["goal-plugin", "goal"])
  expect(events).toEqual(["goal"])
})

import fc from "fast-check"
import { expect, test } from "vitest"
import { listRules, toSetting } from "../../runtime/convert/permissions.ts"
import { Model, Provider } from "../../runtime/facades/plugin2/index.ts"
import { covers } from "../../runtime/opencode2/names.ts"
import { serve } from "./support.ts"

async function configured(domain, transform, config = {}) {
  const served = await serve((ctx) => void ctx[domain].transform(transform))
  await served.hooks.config(config)
  return { ...served, config }
}

const decide = (rules, name, resource) =>
  rules.findLast(({ permission, pattern }) => covers(permission, name) && covers(pattern, resource))?.action

test("any list of rules decides the same once it is a classic setting", () => {
  const rule = fc.record({
    permission: fc.constantFrom("*", "bash", "edit", "mcp_*", "*_b", "mcp_a"),
    pattern: fc.constantFrom("*", "git *", "git push", "rm *"),
    action: fc.constantFrom("allow", "ask", "deny"),
  })
  const call = [fc.constantFrom("bash", "read", "mcp_a", "mcp_b"), fc.constantFrom("git push", "git log", "rm x", "ls")]
  fc.assert(
    fc.property(fc.array(rule), ...call, (rules, name, resource) => {
      expect(decide(listRules(toSetting(rules)), name, resource)).toBe(decide(rules, name, resource))
    }),
    { seed: 4, numRuns: 500 },
  )
})

test("hiding a skill leaves the user's overlapping rules in their order", async () => {
  const permission = { "github_*": "allow", "*_rm": "deny" }
  const { config } = await configured("skill", (skills) => skills.remove("old"), { permission })
  expect(decide(listRules(config.permission), "github_rm", "x")).toBe("deny")
})

test("a later plugin builds on an earlier one's values, and leaves the user's and the rest alone", async () => {
  const config = { agent: { mine: { description: "user's" } } }
  for (const name of ["first", "second"]) {
    const edit = (agent) => Object.assign(agent, { system: `${agent.system ?? ""}${name}.`, description: name })
    await configured("agent", (agents) => agents.update("mine", edit), config)
  }
  expect(config.agent.mine).toEqual({ prompt: "first.second.", description: "user's" })

  const limit = { context: 7, output: 3 }
  for (const values of [{ name: "first", limit }, { name: "second" }]) {
    const edit = (model) => Object.assign(model, values)
    await configured("provider", (providers) => providers.models.update("acme", "m", edit), config)
  }
  expect(config.provider.acme.models.m).toMatchObject({ name: "second", limit })
})

test("the user's settings and rules beat a plugin's", async () => {
  const edit = (agent) => {
    Object.assign(agent, { system: "plugin's", description: "plugin's" })
    agent.permissions.push({ action: "shell", resource: "*", effect: "allow" })
  }
  const mine = { permission: { bash: { "rm *": "deny" } }, agent: { mine: { prompt: "user's" } } }
  const { config } = await configured("agent", (agents) => agents.update("mine", edit), mine)
  expect(config.agent).toEqual({
    mine: { prompt: "user's", description: "plugin's", permission: { bash: { "*": "allow", "rm *": "deny" } } },
  })
})

test("the objects inside the host's config are left as they were", async () => {
  const agent = { mine: { prompt: "user's" } }
  const edit = (each) => each.permissions.push({ action: "edit", resource: "*", effect: "deny" })
  const { config } = await configured("agent", (agents) => agents.update("mine", edit), { agent })
  expect(config.agent.mine.permission).toEqual({ edit: "deny" })
  expect(agent).toEqual({ mine: { prompt: "user's" } })
})

test("a blanket allow in the config does not lift a plugin's deny", async () => {
  const deny = (agent) => agent.permissions.push({ action: "shell", resource: "*", effect: "deny" })
  const { config } = await configured("agent", (agents) => agents.update("plan", deny), {
    permission: { bash: "allow" },
  })
  expect(config.agent.plan).toEqual({ permission: { bash: "deny" } })
})

test("only what a plugin changes in a built-in agent is written", async () => {
  const { config } = await configured("agent", (agents) => {
    agents.update("plan", (agent) => Object.assign(agent, { steps: 3 }))
    agents.update("explore", (agent) => Object.assign(agent, { permissions: [] }))
    agents.remove("general")
    agents.default("plan")
  })
  const agent = { plan: { steps: 3 }, explore: { permission: { "*": "ask" } }, general: { disable: true } }
  expect(config).toEqual({ default_agent: "plan", agent })
})

test("an MCP server is respelled, and the user can switch it off", async () => {
  const server = { type: "remote", url: "u", oauth: { client_id: "c" }, timeout: { catalog: 5, execution: 9 } }
  const { config } = await configured("mcp", (servers) => servers.set("a", server), { mcp: { a: { enabled: false } } })
  expect(config.mcp.a).toEqual({ type: "remote", url: "u", oauth: { clientId: "c" }, timeout: 9, enabled: false })
})

test("a change to a catalog model leaves its other fields to the host", async () => {
  const { config } = await configured("model", (models) => {
    models.update("openai", "gpt", (model) => Object.assign(model, { settings: { reasoningEffort: "low" } }))
    models.update("openai", "gpt", (model) => Object.assign(model.limit, { context: 1000 }))
    models.remove("openai", "old")
    models.default.set("openai", "gpt")
  })
  const gpt = { options: { reasoningEffort: "low" }, limit: { context: 1000 } }
  expect(config).toEqual({ model: "openai/gpt", provider: { openai: { models: { gpt }, blacklist: ["old"] } } })
})

test("a provider on a client that only 2.x can load is reported and left out", async () => {
  const info = { ...Provider.Info.empty("x"), package: "native-client" }
  const { config, problems } = await configured("provider", (providers) => providers.add({ info, models: [] }))
  expect(config).toEqual({})
  expect([...problems.keys()]).toEqual(["provider-package:x"])
})

test("what a cleanup disposes of is not reported as a change", async () => {
  const { hooks, problems } = await serve(
    async (ctx) => (await ctx.agent.transform((agents) => agents.default("plan"))).dispose,
  )
  await hooks.config({})
  await hooks.dispose()
  expect(problems.size).toBe(0)
})

test("a reload is reported only when it would change something", async () => {
  const ids = ["a"]
  const info = { ...Provider.Info.empty("x"), package: "aisdk:some-provider" }
  const add = (providers) => providers.add({ info, models: ids.map((id) => Model.Info.default("x", id)) })
  const { ctx, config, problems } = await configured("provider", add)
  expect(config.provider.x).toMatchObject({ npm: "some-provider", models: { a: { tool_call: true } } })
  await ctx.provider.reload()
  expect(problems.size).toBe(0)
  ids.push("b")
  await ctx.provider.reload()
  expect([...problems.keys()]).toEqual(["reload:provider"])
})

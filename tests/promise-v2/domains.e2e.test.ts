import { expect, test } from "vitest"
import { createUser } from "../../conformance/parity/classic/user.ts"
import { supportedHosts } from "../../profiles/index.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"

const PROMISE = `import { define } from "@opencode-ai/plugin/v2/promise"
export default define({
  id: "kitchen",
  async setup(ctx) {
    const home = process.env.HOME
    await ctx.agent.transform((agents) =>
      agents.update("cook", (agent) => {
        Object.assign(agent, { mode: "subagent", description: "COOKS", system: "COOK-PROMPT" })
        agent.model = { providerID: "kitchen", id: "fetched" }
        agent.permissions.push({ action: "bash", resource: "*", effect: "deny" })
      }),
    )
    await ctx.catalog.transform(async (catalog) => {
      const { data } = await (await fetch(process.env.MODEL + "/models")).json()
      catalog.provider.update("kitchen", (provider) => {
        provider.api = { type: "aisdk", package: "@ai-sdk/openai-compatible", url: process.env.MODEL }
        provider.request.body.apiKey = "KITCHEN-KEY"
      })
      catalog.model.update("kitchen", "fetched", (model) => (model.api.id = "wire-" + data[0].id))
    })
    await ctx.command.transform((all) => all.update("order", (command) => (command.template = "ORDER $ARGUMENTS")))
    await ctx.skill.transform((all) => {
      all.source({ type: "directory", path: new URL("skills", import.meta.url).pathname })
      all.source({ type: "embedded", skill: { name: "boil", description: "BOILS", location: "/boil.md", content: "Heat." } })
    })
    await ctx.reference.transform((all) => all.add("recipes", { type: "local", path: home, description: "RECIPES" }))
    await ctx.reference.reload()
    const withdrawn = await ctx.agent.transform((agents) =>
      agents.update("gone", (agent) => Object.assign(agent, { mode: "subagent", description: "WITHDRAWN" })),
    )
    await withdrawn.dispose()
  },
})`

const EFFECT = `import { writeFileSync } from "node:fs"
import { define } from "@opencode-ai/plugin/v2/effect"
import { Effect } from "effect"
const note = (name) => Effect.sync(() => writeFileSync(process.env.HOME + "/" + name, "yes"))
export default define({
  id: "bakery",
  effect: Effect.fn(function* (ctx) {
    yield* ctx.agent.transform((agents) =>
      Effect.sync(() => agents.update("baker", (agent) => Object.assign(agent, { mode: "subagent", description: "BAKES" }))),
    )
    yield* ctx.catalog.transform((catalog) => {
      catalog.provider.update("bakery", (provider) => {
        provider.api = { type: "aisdk", package: "@ai-sdk/openai-compatible", url: process.env.MODEL }
      })
      catalog.model.update("bakery", "m", () => {})
    })
    yield* ctx.integration.transform((all) =>
      all.method.update({
        integrationID: "bakery",
        method: { id: "account", type: "oauth", label: "Account", prompts: [{ type: "text", key: "team", message: "Team" }] },
        authorize: Effect.fn(function* ({ team }) {
          yield* Effect.addFinalizer(() => note("closed"))
          const callback = (code) =>
            Effect.succeed({ type: "oauth", methodID: "account", access: team + "-" + code, refresh: "r", expires: 4e12 })
          return { url: "https://bakery.test", instructions: "", mode: "code", callback }
        }),
      }),
    )
  }),
})`

test.for(supportedHosts)("on $name every domain of Promise v2 takes effect, in both flavours", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const skill = "---\nname: fry\ndescription: FRIES\n---\nUse oil.\n"
  box.registry.publish({ name: "kitchen", files: { "index.js": PROMISE, "skills/fry/SKILL.md": skill } })
  box.registry.publish({ name: "bakery", files: { "index.js": EFFECT }, dependencies: { effect: "4.0.0-beta.83" } })
  await box.registry.stock("effect@4.0.0-beta.83")
  box.env.MODEL = box.model.url
  await host.install("kitchen", "bakery")
  const user = createUser(host, await host.serve())
  const { requests } = box.model

  box.model.script("ORDER soup", [host.call("task", { description: "Cook", prompt: "cook it", subagent_type: "cook" })])
  const session = await user.createSession("Dinner", "mock/m")
  await user.prompt(session, "hello")
  await user.command(session, "order", "soup")

  const main = JSON.stringify(requests.findLast(({ body, isAgent }) => isAgent && body.model === "m").body)
  for (const word of ["COOKS", "BAKES", "FRIES", "BOILS", "RECIPES"]) expect.soft(main.includes(word), word).toBe(true)
  expect(main.includes("WITHDRAWN")).toBe(false)
  const cook = requests.find(({ system }) => system.includes("COOK-PROMPT"))
  expect([cook.body.model, cook.headers.authorization]).toEqual(["wire-m", "Bearer KITCHEN-KEY"])
  expect(Object.keys(cook.tools)).toContain("read")
  expect(Object.keys(cook.tools)).not.toContain(host.call("bash", {}).tool)

  await user.logIn("bakery", { team: "blue" }, "code")
  await until(() => box.read("~/closed"))
  await user.prompt(await user.createSession("Bread", "bakery/m"), "hello")
  expect(requests.at(-1).headers.authorization).toBe("Bearer blue-code")
})

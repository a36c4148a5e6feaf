import { pathToFileURL } from "node:url"
import { expect, test } from "vitest"
import { kilo, mimo, opencode, supportedHosts } from "../../profiles/index.ts"
import { PUPPET, PUPPET_MODEL, puppeteer } from "../provider/puppet.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"

const plugin = (id, body) => `
import { appendFileSync } from "node:fs"
import { define } from "@opencode-ai/plugin/v2/promise"
${PUPPET_MODEL}
export default define({
  id: "${id}",
  async setup(ctx) {
    appendFileSync(process.env.HOME + "/setups", "${id}\\n")
    ${body}
  },
})`

/** Serves a package that does not exist, a host's own client, a provider with no package, and one that it builds on. */
const ACME = plugin(
  "acme",
  `await ctx.aisdk.sdk((event) => {
    if (event.package === "acme-unpublished") event.sdk = { languageModel: (id) => puppetModel("sdk " + id, event.options) }
  })
  await ctx.aisdk.language((event) => {
    const { providerID, api } = event.model
    if (providerID === "bare") event.language = puppetModel("language " + api.id, event.options)
    if (providerID === "least") event.language = puppetModel("least " + api.id, { baseURL: process.env.PUPPET })
    if (api.package.endsWith("/puppet.mjs")) event.language = event.sdk.languageModel("layered " + api.id)
  })`,
)

test.for(supportedHosts)(
  "on $name a Promise v2 plugin's models answer real prompts, with setup run once",
  async (profile) => {
    const { box, host } = await hostInSandbox(profile)
    const puppet = await puppeteer(box)
    box.registry.publish({ name: "acme", files: { "index.js": ACME } })
    box.registry.publish({
      name: "needy",
      files: { "index.js": plugin("needy", "await ctx.skill.transform((all) => all.source({ type: 'new' }))") },
    })
    box.write({ "~/puppet.mjs": PUPPET })
    box.env.PUPPET = puppet.baseURL
    const served = ["bare", "least", "layered"]
    const agent = (id) => ({ mode: "subagent", description: id, model: `${id}/m` })
    host.configure({
      model: "acme/m",
      provider: {
        acme: { ...puppet.provider("acme-unpublished", "m"), options: { baseURL: puppet.baseURL, apiKey: "key" } },
        bare: puppet.provider("@ai-sdk/openai-compatible", "m"),
        least: { models: { m: {} } },
        layered: puppet.provider(pathToFileURL(box.path("~/puppet.mjs")).href, "m"),
      },
      agent: {
        ...Object.fromEntries(served.map((id) => [id, agent(id)])),
        mock: { ...agent("mock"), model: box.model.config().model },
      },
    })
    await host.install("acme", "needy")
    const subagents = [...served, "mock"]
    const spawns = subagents.map((id) => [["task", { description: id, prompt: `ask-${id}`, subagent_type: id }]])
    puppet.script("main-prompt", [[["bash", { command: "echo ran > mark" }]], ...spawns, "The plugin's model answers."])
    for (const id of served) puppet.script(`ask-${id}`, [`from ${id}`])
    box.model.script("ask-mock", ["from mock"])

    const run = await host.run("main-prompt")

    expect(run.output).toContain("The plugin's model answers.")
    expect(box.read("mark")).toBe("ran\n")
    const { modelId, apiKey, results } = puppet.requests("main-prompt").at(-1)
    expect([modelId, apiKey]).toEqual(["sdk m", "key"])
    expect(results.slice(1).map(({ output }) => output.value)).toEqual(
      subagents.map((id) => expect.stringContaining(`from ${id}`)),
    )
    expect(served.map((id) => puppet.requests(`ask-${id}`)[0].modelId)).toEqual(["language m", "least m", "layered m"])
    expect(box.read("~/setups").match(/acme/g)).toHaveLength(1)
    expect(box.read(`${host.folders.state}/ocp/${profile.id}/needy.json`)).toContain("ctx.skill: a source")
  },
)

/** Each serves the provider of its own name, and treats every other model badly. */
const RUDE = {
  slow: `await ctx.aisdk.language(async (event) => {
    await new Promise((resolve) => setTimeout(resolve, 1500))
    if (event.model.providerID === "slow") event.language = puppetModel("slow", event.options)
  })`,
  throws: `await ctx.aisdk.sdk((event) => {
    if (event.model.providerID !== "throws") throw new Error("not mine")
    event.sdk = { languageModel: () => puppetModel("throws", event.options) }
  })`,
  hangs: `await ctx.aisdk.language(async (event) => {
    if (event.model.providerID !== "hangs") await new Promise(() => {})
    event.language = puppetModel("hangs", event.options)
  })`,
}

test.for(supportedHosts)("on $name hooks that are slow, throw or hang take no other model down", async (profile) => {
  const { box, host } = await hostInSandbox(profile)
  const puppet = await puppeteer(box)
  const sources = Object.fromEntries(Object.entries(RUDE).map(([id, body]) => [id, plugin(id, body)]))
  // On OpenCode 2.x the host runs such a plugin itself.
  if (profile.pluginApi === "classic") {
    sources.throws = sources.throws
      .replace(/import \{ define.*/, 'import { Plugin } from "@opencode/plugin"; const { define } = Plugin')
      .replace("aisdk.sdk(", 'aisdk.hook("sdk", ')
  }
  for (const [name, source] of Object.entries(sources)) box.registry.publish({ name, files: { "index.js": source } })
  box.write({ "~/puppet.mjs": PUPPET })
  const others = [...Object.keys(RUDE), "file"]
  const npmOf = (id) => (id === "file" ? pathToFileURL(box.path("~/puppet.mjs")).href : "@ai-sdk/openai-compatible")
  host.configure({
    provider: Object.fromEntries(others.map((id) => [id, puppet.provider(npmOf(id), "m")])),
    agent: Object.fromEntries(others.map((id) => [id, { mode: "subagent", description: id, model: `${id}/m` }])),
  })
  await host.install(...Object.keys(RUDE))
  for (const id of others) puppet.script(`ask-${id}`, [`from ${id}`])
  const spawns = others.map((id) => host.call("task", { description: id, prompt: `ask-${id}`, subagent_type: id }))

  const run = await host.run("main-prompt", { script: [...spawns, "The user's model answers."] })

  expect(run.output).toContain("The user's model answers.")
  expect(run.results.map(({ output }) => output)).toEqual(others.map((id) => expect.stringContaining(`from ${id}`)))
})

const OWN_MODELS = `await ctx.aisdk.language((event) => {
  if (event.model.providerID === "acme") event.language = puppetModel(event.model.id, event.options)
})`

/** Serves a plugin's model `twin`, which shares its API id with another. `ask` gives the id that the plugin was asked for. */
async function serving(profile, body) {
  const { box, host } = await hostInSandbox(profile)
  const puppet = await puppeteer(box)
  box.registry.publish({ name: "acme", files: { "index.js": plugin("acme", body) } })
  const models = { m: { id: "same" }, twin: { id: "same" } }
  host.configure({ model: "acme/twin", provider: { acme: { models, options: { baseURL: puppet.baseURL } } } })
  await host.install("acme")
  const server = await host.serve()
  async function ask(text) {
    puppet.script(text, ["answered"])
    await server.prompt(text)
    return puppet.requests(text).at(-1)?.modelId
  }
  return { server, ask }
}

test("on OpenCode 1.x a plugin that supplies a model keeps the host's other domains", async () => {
  const { server, ask } = await serving(
    opencode,
    `${OWN_MODELS}
    await ctx.reference.transform((all) => all.add("handbook", { type: "local", path: process.env.HOME }))
    await ctx.reference.reload()`,
  )
  expect(await ask("first")).toBe("twin")
  await until(async () => JSON.stringify(await server.request("GET", "/api/reference")).includes("handbook"))
})

test("on Kilo a model from the global config still answers once its project is reloaded", async () => {
  const { server, ask } = await serving(kilo, OWN_MODELS)
  expect(await ask("first")).toBe("twin")
  await server.request("POST", "/instance/dispose")
  expect(await ask("reloaded")).toBe("twin")
})

test("without OCP such a plugin's model does not answer", async () => {
  const { box, host } = await hostInSandbox(mimo)
  const puppet = await puppeteer(box)
  box.write({ ".mimocode/plugins/acme.js": ACME.replace(/import \{ define.*/, "const define = (plugin) => plugin") })
  host.configure({
    provider: {
      bare: { ...puppet.provider("@ai-sdk/openai-compatible", "m"), options: box.model.config().provider.mock.options },
    },
  })

  const run = await host.run("main-prompt", { script: ["The host's own client answers."], args: ["--model", "bare/m"] })

  expect(run.output).toContain("The host's own client answers.")
  expect(host.log()).toContain("must default export an object with server()")
})

import { recordFile } from "../../runtime/report/load-record.ts"
import type { Host } from "../host.ts"
import { mustHold, type Scenario } from "../scenario.ts"

interface Fixture extends Omit<Scenario, "prepare"> {
  tier: "T1" | "T2" | "T3"
  /** The source of a package that is installed for it, named `fixture-` and the last part of the id. */
  plugin?: string
  /** Writes the files and the config that it needs. */
  prepare?(host: Host): void
}

const authShape: Fixture = {
  id: "classic.auth.oauth-shape",
  tier: "T1",
  effect: "`auth login` runs the plugin's `authorize`, and shows its address",
  plugin: `export const Auth = async () => ({
    auth: {
      provider: "mock",
      methods: [{
        type: "oauth",
        label: "Fixture login",
        authorize: async () => ({
          url: "http://127.0.0.1/authorized",
          instructions: "Paste the code",
          method: "code",
          callback: async () => ({ type: "success", access: "a", refresh: "r", expires: 0 }),
        }),
      }],
    },
  })`,
  async check({ host }) {
    const login = await host.login("mock")
    await login.waitFor(/\/authorized|API key/i)
    await login.kill()
    mustHold("the login", login.output, "http://127.0.0.1/authorized")
  },
}

const configMutate: Fixture = {
  id: "classic.config-mutate",
  tier: "T1",
  effect: "an agent that the `config` hook adds is offered to the model",
  plugin: `export const Config = async () => ({
    async config(config) {
      config.agent = { ...config.agent, "added-by-hook": { mode: "subagent", description: "Added by a hook" } }
    },
  })`,
  check: ({ run }) => mustHold("the request", JSON.stringify(run.body), "added-by-hook"),
}

const toolBeforeAfter: Fixture = {
  id: "classic.tool-before-after",
  tier: "T1",
  effect: "`tool.execute.before` redirects a `read` through `filePath`, and `tool.execute.after` adds to its result",
  prepare: ({ box }) => box.write({ "asked.txt": "first", "redirected.txt": "second" }),
  plugin: `export const Tools = async () => ({
    async "tool.execute.before"({ tool }, { args }) {
      if (tool === "read" && args.filePath) args.filePath = args.filePath.replace("asked", "redirected")
    },
    async "tool.execute.after"({ tool }, output) {
      if (tool === "read") output.output += " and more"
    },
  })`,
  turns: (host) => [host.call("read", { filePath: host.box.path("asked.txt") })],
  check: ({ answerTo }) => mustHold("the read", answerTo("read"), /second[\s\S]* and more/),
}

const chatParams: Fixture = {
  id: "classic.chat-params",
  tier: "T1",
  effect: "a temperature that `chat.params` sets reaches the model",
  plugin: `export const Params = async () => ({
    "chat.params": async (_, output) => void (output.temperature = 0.37),
  })`,
  check: ({ run }) => mustHold("the temperature", String(run.body.temperature), "0.37"),
}

const resolvePlugin: Fixture = {
  id: "alias.resolve-plugin",
  tier: "T1",
  effect: "a tool made with `@opencode-ai/plugin` answers, although the registry has no such package",
  plugin: `import { tool } from "@opencode-ai/plugin"
  export const Alias = async () => ({
    tool: { shout: tool({ description: "Shouts", args: { text: tool.schema.string() }, execute: async ({ text }) => text.toUpperCase() }) },
  })`,
  turns: () => [{ tool: "shout", args: { text: "resolved" } }],
  check: ({ answerTo }) => mustHold("the tool's answer", answerTo("shout"), "RESOLVED"),
}

export const dotOpencodeScan: Fixture = {
  id: "local.dot-opencode-scan",
  tier: "T2",
  effect: "a plugin file in the project's `.opencode/plugins` adds to the system prompt",
  prepare({ box }) {
    box.write({
      ".opencode/plugins/local.js": `export const Local = async () => ({
        "experimental.chat.system.transform": async (_, { system }) => void system.push("From the project"),
      })`,
    })
  },
  check: ({ run }) => mustHold("the system prompt", run.system, "From the project"),
}

const aisdkLanguage: Fixture = {
  id: "v2.aisdk.language",
  tier: "T3",
  effect: "a model that a Promise v2 plugin injects answers for a subagent",
  prepare(host) {
    host.configure({
      provider: { injected: { npm: "fixture-language", models: { m: { name: "m" } } } },
      agent: { injected: { mode: "subagent", description: "Uses the injected model", model: "injected/m" } },
    })
  },
  plugin: `import { define } from "@opencode-ai/plugin/v2/promise"
  const parts = [
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta: "From the injected model" },
    { type: "text-end", id: "t" },
    { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } } },
  ]
  const doStream = async () => ({ stream: new ReadableStream({ start(out) { parts.forEach((part) => out.enqueue(part)); out.close() } }) })
  export default define({
    id: "fixture.language",
    async setup(ctx) {
      await ctx.aisdk.language((event) => {
        if (event.model.providerID !== "injected") return
        event.language = { specificationVersion: "v3", provider: "injected", modelId: "m", supportedUrls: {}, doStream }
      })
    },
  })`,
  turns: (host) => [host.call("task", { description: "Ask", prompt: "Who answers?", subagent_type: "injected" })],
  check: ({ answerTo }) => mustHold("the subagent's answer", answerTo("Who answers?"), "From the injected model"),
}

const unsupportedDomain: Fixture = {
  id: "v2.unsupported-domain",
  tier: "T3",
  effect:
    "a call into a Promise v2 domain that cannot be served throws, and the failure is recorded with the domain's name",
  plugin: `import { define } from "@opencode-ai/plugin/v2/promise"
  export default define({ id: "fixture.domain", setup: async (ctx) => void (await ctx.skill.transform((all) => all.source({ type: "unheard-of" }))) })`,
  check({ host: { box, profile } }) {
    mustHold(
      "the load record",
      box.read(recordFile(profile, "fixture-unsupported-domain", box.env)),
      /"failed".*\bskill\b/,
    )
  },
}

/** The fixtures of the protocol's conformance section that run inside a host. They share one start. */
export const fixtures = [
  authShape,
  configMutate,
  toolBeforeAfter,
  chatParams,
  resolvePlugin,
  dotOpencodeScan,
  aisdkLanguage,
  unsupportedDomain,
].map(toScenario)

function toScenario({ plugin, ...fixture }: Fixture): Scenario & Pick<Fixture, "tier"> {
  function prepare(host: Host): string[] {
    fixture.prepare?.(host)
    if (!plugin) return []
    const dependencies = plugin.includes("@opencode-ai/plugin") ? { "@opencode-ai/plugin": "^1.0.0" } : {}
    const name = `fixture-${fixture.id.split(".").at(-1)}`
    host.box.registry.publish({ name, dependencies, files: { "index.js": plugin } })
    return [name]
  }
  return { ...fixture, prepare }
}

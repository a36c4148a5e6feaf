import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { atOldest, hostInSandbox } from "../support/sandbox.ts"

const PACKAGE = `export default async () => ({
  async config(config) {
    config.agent.mine.prompt += " FROM-PACKAGE"
    config.agent.off.prompt = "back"
    config.agent.mine.permission.bash = "allow"
    config.default_agent = "mine"
    config.model = "mock/other"
    config.provider.mock.models.other.limit.output = 1234
  },
})`
const FILE = `export default async () => ({
  async config(config) {
    config.agent.helper.description = "FROM-FILE"
    config.provider.mock.options.apiKey = config.provider.mock.options.apiKey.replace("vault://", "resolved-")
  },
})`

const releases = [opencode2, atOldest(opencode2)]

test.for(releases)("a config hook changes what the user has set, but lifts no denial, on $name", async (profile) => {
  const agent = { helper: { mode: "subagent", description: "Helps" }, off: { mode: "subagent", disable: true } }
  const config = { default_agent: "build", agent, provider: { mock: { options: { apiKey: "vault://key" } } } }
  const { box, host } = await hostInSandbox(profile, { models: ["other"], config })
  box.registry.publish({ name: "router", files: { "index.js": PACKAGE } })
  await host.install("router")
  box.write({
    ".opencode/agents/mine.md": "---\nmode: primary\npermission:\n  bash: deny\n---\nOWN-PROMPT",
    ".opencode/plugins/vault.js": FILE,
  })

  const run = await host.run("go")

  expect(run.system).toMatch(/^OWN-PROMPT FROM-PACKAGE/)
  expect([run.body.model, run.body.max_tokens ?? run.body.max_completion_tokens]).toEqual(["other", 1234])
  expect(run.headers.authorization).toBe("Bearer resolved-key")
  expect(run.tools.subagent.description).toMatch(/- helper: FROM-FILE$/)
  expect(run.tools).not.toHaveProperty("shell")
})

// Calls every method of every editor. What the edits bring about shows in the lists that calls.js reads.

import { createEditorCaller, see } from "./recorder.js"

const named =
  (...ids) =>
  (list) =>
    list
      .map((each) => each.id ?? each[0])
      .filter((id) => ids.includes(id))
      .sort()
const pickRecord = (record) => record && { provider: record.provider, models: record.models }
const pickCatalog = (records) =>
  records
    .map(({ provider }) => provider.id)
    .filter((id) => id.startsWith("cat-"))
    .sort()

function createModel(providerID, id) {
  const capabilities = { tools: true, input: ["text"], output: ["text"] }
  const rest = { variants: [], time: { released: 0 }, cost: [], status: "active", enabled: true }
  return { id, modelID: id, providerID, name: id, capabilities, limit: { context: 100_000, output: 1000 }, ...rest }
}

function createTool(name, execute) {
  const input = {
    type: "object",
    properties: { text: { type: "string", description: "Any text" } },
    required: ["text"],
  }
  return { name, description: `The ${name} tool`, input, options: { codemode: false }, execute }
}

export function createTransforms(ctx, call, { modelURL, mcpCommand }) {
  const { directory } = ctx.location
  const provider = (id, client) => ({
    id,
    name: id,
    activation: "enabled",
    package: client,
    settings: { baseURL: modelURL, apiKey: "none" },
  })

  async function echo({ text }, context) {
    if (text === "fail") throw new Error("it failed")
    if (text === "hello") {
      for (const [name, value] of Object.entries({ ...context })) see(`tool-context ${name}`, "echo", value)
      await context.progress({ step: 1 })
    }
    if (text === "assert") {
      const { sessionID, agent, messageID, id } = context
      const source = { type: "tool", messageID, id }
      await call("permission.assert", "in a tool", { sessionID, agent, action: "custom", resources: ["thing"], source })
    }
    return { content: text, metadata: { length: text.length } }
  }

  return {
    tool(edit) {
      edit("add", [createTool("echo", echo)])
      edit("add", [createTool("second", async () => ({ content: "from the second tool" }))])
      edit("add", [createTool("gone", echo)])
      edit("namespace", [{ name: "space", description: "A namespace" }])
      edit("update", ["second", (tool) => Object.assign(tool, { description: "Updated" })])
      edit("remove", ["gone"])
      edit("get", ["second"])
      edit("list", [], named("echo", "second", "gone"))
    },
    agent(edit) {
      const settings = { system: "You are the RANGER.", description: "Ranges", mode: "all" }
      edit("update", ["ranger", (agent) => Object.assign(agent, settings)])
      edit("update", ["scout", (agent) => Object.assign(agent, { system: "You are the SCOUT.", mode: "subagent" })])
      edit("update", ["gone", () => {}])
      edit("remove", ["gone"])
      edit("default", ["build"])
      edit("get", ["ranger"], (agent) => ({ ...agent, permissions: agent.permissions.slice(0, 1) }))
      edit("list", [], named("build", "plan", "explore", "general", "ranger", "gone"))
    },
    command(edit) {
      async function execute(invocation) {
        see("editor command.add", "invocation", invocation)
        await ctx.session.prompt({ sessionID: invocation.sessionID, text: `shout ${invocation.prompt.text}` })
      }
      edit("add", [{ name: "shout", description: "Shouts", execute }])
    },
    provider(edit) {
      edit("list", [], pickCatalog)
      edit("get", ["cat-off"], pickRecord)
      edit("add", [{ info: provider("own", "aisdk:@ai-sdk/openai-compatible"), models: [createModel("own", "first")] }])
      edit("add", [{ info: provider("coded", "aisdk:coded-provider"), models: [createModel("coded", "one")] }])
      edit("update", ["cat-on", (each) => Object.assign(each, { name: "Renamed" })])
      edit("remove", ["cat-gone"])
      edit("models.set", ["own", ["kept", "gone"].map((id) => createModel("own", id))])
      edit("models.update", ["own", "kept", (model) => Object.assign(model, { name: "Kept" })])
      edit("models.remove", ["own", "gone"])
    },
    model(edit, editor) {
      edit("list", ["cat-on"], named("big", "small", "old"))
      edit("get", ["cat-on", "big"])
      for (const { providerID, id, limit } of editor.list()) {
        if (providerID.startsWith("cat-") && limit.context > 100_000)
          edit("update", [providerID, id, (model) => Object.assign(model.limit, { context: 100_000 })])
      }
      edit("remove", ["cat-on", "old"])
      edit("default.set", ["mock", "m"])
      edit("default.get", [])
      edit("provider.list", [], pickCatalog)
      edit("provider.get", ["cat-off"], pickRecord)
    },
    mcp(edit) {
      const server = { type: "local", command: mcpCommand, codemode: false }
      edit("set", ["pinger", server])
      edit("set", ["gone", server])
      edit("update", ["pinger", (each) => Object.assign(each, { environment: { A: "b" } })])
      edit("remove", ["gone"])
      edit("get", ["pinger"])
      edit("list", [], named("pinger", "gone"))
    },
    skill(edit) {
      const skill = (id) => ({
        id,
        name: id,
        description: "How to",
        path: `/nowhere/${id}/SKILL.md`,
        content: "Three balls",
      })
      edit("add", [skill("juggle")])
      edit("add", [skill("gone")])
      edit("update", ["juggle", (each) => Object.assign(each, { description: "How to juggle" })])
      edit("remove", ["gone"])
      edit("get", ["juggle"])
      edit("list", [], named("juggle", "gone"))
    },
    integration(edit) {
      const credential = (code) => ({ type: "oauth", methodID: "account", access: code, refresh: "r", expires: 4e12 })
      const authorize = async () => ({
        url: "https://login.invalid",
        instructions: "Paste",
        mode: "code",
        callback: async (code) => credential(code),
      })
      const spare = { type: "env", names: ["SPARE"] }
      edit("update", ["own", (each) => Object.assign(each, { name: "Own" })])
      edit("method.update", [{ integrationID: "own", method: { type: "key", label: "Key" } }])
      edit("method.update", [
        { integrationID: "own", method: { id: "account", type: "oauth", label: "Account" }, authorize },
      ])
      edit("method.update", [
        {
          integrationID: "own",
          method: { id: "cli", type: "command", label: "CLI", command: ["echo", "printed-key"] },
        },
      ])
      edit("method.update", [{ integrationID: "own", method: { id: "outside", type: "external", label: "Outside" } }])
      edit("method.update", [{ integrationID: "own", method: spare }])
      edit("method.remove", ["own", spare])
      edit("update", ["gone", () => {}])
      edit("remove", ["gone"])
      edit("method.list", ["own"])
      edit("get", ["own"], ({ id, name }) => ({ id, name }))
      edit("list", [], named("own", "gone", "cat-on", "cat-off"))
    },
    reference(edit) {
      const source = { type: "local", path: `${directory}/sub`, description: "REFERENCE-NOTES" }
      edit("add", ["notes", source])
      edit("add", ["gone", source])
      edit("remove", ["gone"])
      edit("get", ["notes"])
      edit("list", [])
    },
    websearch(edit) {
      const execute = async ({ query }) => [{ url: "https://found.invalid", title: query, time: {} }]
      edit("add", [{ id: "finder", name: "Finder", execute }])
      edit("default.set", ["finder"])
      edit("default.get", [])
    },
    "experimental.artifact"(edit) {
      const unused = async () => ({})
      const methods = { create: unused, read: unused, update: unused, delete: unused }
      edit("add", [{ id: "shelf", name: "Shelf", capabilities: [], prompt: "", ...methods }])
      edit("default.set", ["shelf"])
      edit("default.get", [])
      edit("remove", ["shelf"])
    },
  }
}

/** These replace git, so calls.js registers them only after it has asked git. */
export const LATE_TRANSFORMS = {
  vcs(edit) {
    const empty = async () => []
    async function status(scope) {
      see("editor vcs.add", "scope", scope)
      return [{ file: "own.txt", additions: 1, deletions: 0, status: "added" }]
    }
    edit("add", [
      {
        id: "own",
        name: "Own",
        info: async () => ({ branch: { current: "trunk" } }),
        branches: empty,
        status,
        diff: empty,
      },
    ])
    edit("default.set", ["own"])
    edit("default.get", [])
  },
  worktree(edit) {
    async function create(input) {
      see("editor worktree.add", "input", input)
      ;(await import("node:fs")).mkdirSync(input.directory)
      return { directory: input.directory }
    }
    edit("add", [{ id: "folders", create, remove: async () => {}, list: async () => [] }])
  },
}

export async function registerTransforms(call, transforms) {
  for (const [domain, transform] of Object.entries(transforms)) {
    await call(`${domain}.transform`, "registration", (editor) => transform(createEditorCaller(domain, editor), editor))
  }
}

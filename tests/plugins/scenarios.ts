import assert from "node:assert/strict"
import { existsSync, readdirSync } from "node:fs"
import path from "node:path"
import { until } from "../../conformance/command.ts"
import type { Host } from "../../conformance/host.ts"
import { mustHold, type Scenario } from "../../conformance/scenario.ts"

type Real = Omit<Scenario, "id" | "prepare"> & { prepare?(host: Host): unknown }

function real(spec: string, scenario: Real): Scenario {
  async function prepare(host: Host) {
    await host.box.registry.stock(spec)
    await scenario.prepare?.(host)
    return [spec]
  }
  return { ...scenario, id: spec, prepare }
}

export const pty = real("opencode-pty@0.1.3", {
  effect: "`pty_spawn` runs a process, and refuses a command that `permission.bash` denies",
  prepare: (host) => host.configure({ permission: { bash: { "*": "allow", "mkdir *": "deny" } } }),
  turns: ({ box }) => [
    { tool: "pty_spawn", args: { command: "touch", args: [box.path("spawned")], description: "allowed" } },
    { tool: "pty_spawn", args: { command: "mkdir", args: [box.path("denied")], description: "denied" } },
  ],
  async check({ host, answerTo }) {
    mustHold("the allowed spawn", answerTo("touch"), "<pty_spawned>")
    await until(() => existsSync(host.box.path("spawned")), 20_000)
    mustHold("the denied spawn", answerTo("mkdir"), "explicitly denied")
  },
})

export const dcp = real("@tarquinen/opencode-dcp@3.1.14", {
  effect: "messages gain id tags, and after `compress` a summary stands in for an earlier `read`",
  prepare: ({ box }) => box.write({ "long.txt": "LONG-FILE-BODY" }),
  turns: (host) => [
    host.call("read", { filePath: host.box.path("long.txt") }),
    ({ results }) => {
      const id = /<dcp-message-id[^>]*>(m\d+)/.exec(results.at(-1).output)?.[1]
      return { tool: "compress", args: { topic: "t", content: [{ startId: id, endId: id, summary: "SHORT-SUMMARY" }] } }
    },
  ],
  check({ run, answerTo }) {
    mustHold("the read", answerTo("long.txt"), /LONG-FILE-BODY[\s\S]*<dcp-message-id/)
    mustHold("the answer to compress", answerTo("compress"), "Compressed")
    mustHold("the last request", run.text, "SHORT-SUMMARY")
    assert(!run.text.includes("LONG-FILE-BODY"), "the read is still sent")
  },
})

export const skills = real("opencode-skills@0.1.7", {
  effect: "`skills_demo` answers, and the skill's body reaches the model in the same turn",
  prepare: ({ box }) =>
    box.write({
      ".opencode/skills/demo/SKILL.md":
        "---\nname: demo\ndescription: A skill that shows the loader\n---\nSKILL-BODY\n",
    }),
  turns: () => [{ tool: "skills_demo" }],
  check({ requests, answerTo }) {
    mustHold("the tool's answer", answerTo("skills_demo"), "Launching skill: demo")
    const next = requests.find(({ results }) => results.some(({ tool }) => tool === "skills_demo"))
    assert(next.text.split("SKILL-BODY").length === 2, "the next request does not hold the skill's body once")
  },
})

export const destructiveCheck = real("@sureshsankaran/opencode-destructive-check@1.0.5", {
  effect: "a `write` to `requirements.txt` prints its warning, and its status tool counts the calls",
  // The background service has no terminal, so a host's `console.warn` is caught at its source.
  prepare: ({ box, folders }) =>
    box.write({
      [`${folders.config}/plugins/warnings.js`]: `import { appendFileSync } from "node:fs"
        const warn = console.warn
        console.warn = (...words) => (appendFileSync(${JSON.stringify(box.path("~/warnings"))}, words + "\\n"), warn(...words))
        export default { id: "warnings", server: async () => ({}), setup() {} }`,
    }),
  turns: (host) => [
    host.call("write", { filePath: host.box.path("requirements.txt"), content: "x" }),
    { tool: "destructive-check-status" },
  ],
  check({ host, answerTo }) {
    mustHold("the status", answerTo("destructive-check-status"), /checked\W+([2-9]|\d\d)/)
    mustHold("the console", host.box.read("~/warnings"), /Dangerous file operation[\s\S]*requirements\.txt/)
  },
})

export const promptRecorder = real("opencode-prompt-recorder@1.9.9", {
  effect: "the user's prompt is saved under `.prompts/`",
  says: "Record this sentence.",
  check({ host: { box } }) {
    assert(existsSync(box.path(".prompts")), "there is no .prompts folder")
    const files = readdirSync(box.path(".prompts"), { recursive: true }).filter((file) => file.endsWith(".txt"))
    mustHold("the record", files.map((file) => box.read(path.join(".prompts", file))).join(), "Record this sentence.")
  },
})

export const lmstudio = real("opencode-lmstudio@0.3.0", {
  effect: "a model that its `config` hook discovers can be chosen, and answers",
  prepare: ({ box }) =>
    box.network.listen(
      (request, response) =>
        request.method === "GET" ? { data: [{ id: "found", object: "model" }] } : box.model.answer(request, response),
      1234,
    ),
  model: "lmstudio/found",
  turns: (host) => [host.call("bash", { command: "echo ans$((1+1))wered" })],
  check({ run, answerTo }) {
    assert.equal(run.body.model, "found")
    mustHold("the model's call", answerTo("wered"), "ans2wered")
  },
})

export const supermemory = real("opencode-supermemory@2.0.10", {
  effect: `"remember ..." adds a part to the user's message, and the \`supermemory\` tool answers`,
  prepare: ({ box }) => Object.assign(box.env, { SUPERMEMORY_API_KEY: "none" }),
  says: "Remember that tabs are wide.",
  turns: () => [{ tool: "supermemory", args: { mode: "help" } }],
  check({ requests, answerTo }) {
    mustHold("the user's message", requests[0].text, "[MEMORY TRIGGER DETECTED]")
    mustHold("the tool's answer", answerTo("supermemory"), "Supermemory Usage Guide")
  },
})

export const antigravityAuth = real("opencode-antigravity-auth@1.6.0", {
  effect: "`auth login` offers its method for Google",
  async check({ host }) {
    const login = await host.login("google")
    await login.waitFor(/api key|failed/i)
    await login.kill()
    mustHold("the menu", login.output, "OAuth with Google (Antigravity)")
  },
})

export const anthropicAuth = real("opencode-anthropic-auth@0.0.13", {
  effect: "its prefix leads the system prompt, and with a stored login its `fetch` rewrites the reply",
  async prepare(host) {
    const { provider } = host.box.model.config()
    host.configure({ provider: { anthropic: provider.mock } })
    const login = { type: "oauth", access: "made-up", refresh: "made-up", expires: Date.now() + 86_400_000 }
    // OpenCode 2.x keeps logins in its database, and a new database does not import auth.json.
    const record = JSON.stringify({ integrationID: "anthropic", value: { ...login, methodID: "oauth" } })
    if (host.profile.pluginApi === "2.x")
      await host.exec(["api", "post", "/api/credential", "-d", record, "--standalone"])
    else host.box.write({ [path.join(host.folders.data, "auth.json")]: { anthropic: login } })
  },
  model: "anthropic/m",
  turns(host) {
    const { tool, args } = host.call("bash", { command: "echo re$((1+1))written" })
    return [{ tool: `mcp_${tool}`, args }]
  },
  check({ run, answerTo }) {
    mustHold("the system prompt", run.system, /^You are Claude Code/)
    mustHold("the authorization", run.headers.authorization, "Bearer made-up")
    mustHold("the call whose name it rewrote", answerTo("written"), "re2written")
  },
})

export const qwenAuth = real("opencode-qwencode-auth@1.3.0", {
  effect: "`models` lists the `qwen-code` provider that it adds",
  async check({ host }) {
    // A host that exits loses what it had not yet written to a pipe, and the list is long.
    await host.box.exec(["sh", "-c", '"$@" > models.txt', "sh", host.profile.id, "models", ...host.serverFlags])
    mustHold("the list of models", host.box.read("models.txt"), "qwen-code/qwen3-coder-plus")
  },
})

export const kiro = real("@oh-my-kiro/oh-my-kiro@2.0.7", {
  effect: "`kiro` becomes the default agent, and the subagent tool, and no other, gets its description",
  check({ host, run }) {
    mustHold("the system prompt", run.system, "You are Kiro")
    const described = Object.keys(run.tools).filter((name) =>
      run.tools[name].description.includes("Launch a specialized subagent to handle complex"),
    )
    assert(described.join() === host.call("task", {}).tool, `the description went to [${described}]`)
  },
})

export const orchestrator = real("opencode-orchestrator@1.7.22", {
  effect: "`list_agents` answers",
  // Its own 2.x half offers tools only to scripts.
  turns: () => [
    ({ tools }) =>
      tools.execute && !tools.list_agents
        ? { tool: "execute", args: { code: "return await tools.list_agents({})" } }
        : { tool: "list_agents" },
  ],
  check: ({ answerTo }) => mustHold("the tool's answer", answerTo("list_agents"), "Available Agents"),
})

export const ohMyOpencode = real("oh-my-opencode@4.19.4", {
  effect: "Sisyphus becomes the default agent, and a `write` over an unread file is refused",
  async prepare({ box }) {
    box.write({ "unread.txt": "kept" })
    // At its first start it lists itself under this newer name, which OpenCode 2.x installs at once.
    await box.registry.stock("oh-my-openagent@4.19.4")
  },
  turns: (host) => [host.call("write", { filePath: host.box.path("unread.txt"), content: "lost" })],
  check({ host, run, answerTo }) {
    mustHold("the system prompt", run.system, /You are \W*Sisyphus(?!-)/)
    mustHold("the write", answerTo("unread.txt"), "File already exists. Use edit tool instead.")
    assert.equal(host.box.read("unread.txt"), "kept")
  },
})

export const contextMode = real("context-mode@1.0.169", {
  effect: "its block is in the system prompt, a command on its deny list is blocked, and `ctx_execute` answers",
  prepare: ({ box }) => box.write({ ".claude/settings.json": { permissions: { deny: ["Bash(uname *)"] } } }),
  turns: (host) => [
    host.call("bash", { command: "uname -a" }),
    { tool: "ctx_execute", args: { language: "shell", code: "echo exe$((1+1))cuted" } },
  ],
  check({ run, answerTo }) {
    mustHold("the system prompt", run.system, "<context_window_protection>")
    mustHold("the denied command", answerTo("uname"), "Blocked by security policy")
    mustHold("the tool's answer", answerTo("ctx_execute"), "exe2cuted")
  },
})

/** Two plugins that both choose the model, or both the default agent, cannot share a start. */
export const groups: Scenario[][] = [
  [
    pty,
    skills,
    destructiveCheck,
    promptRecorder,
    lmstudio,
    supermemory,
    kiro,
    orchestrator,
    contextMode,
    qwenAuth,
    antigravityAuth,
  ],
  [anthropicAuth, dcp, ohMyOpencode],
]

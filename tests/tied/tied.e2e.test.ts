import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { opencode, supportedHosts } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"

const others = supportedHosts.filter((profile) => !profile.reference)
const fixture = (name) => readFileSync(new URL(`fixtures/${name}.js`, import.meta.url), "utf8")
const answer = (run, tool) => run.results.find((result) => result.tool === tool).output

const CLASSIC_HALF = (name) =>
  `async () => ({ tool: { ${name}_classic: { description: "x", args: {}, execute: async () => "" } } })`
const HALF_2X = (
  name,
) => `(context) => context.tool.transform((tools) => tools.add({ name: "${name}_2x", description: "x",
  input: { type: "object", properties: {} }, options: { codemode: false }, execute: async () => ({ content: "" }) }))`
const bothHalves = (name) => ({
  name,
  files: { "index.js": `export default { id: "${name}", server: ${CLASSIC_HALF(name)}, setup: ${HALF_2X(name)} }` },
})

test.for(others)("plugins that count on OpenCode's names, files and binary work on $name", async (profile) => {
  const isFork = profile.pluginApi === "classic"
  const [usual, other] = isFork ? ["classic", "2.x"] : ["2.x", "classic"]
  const plugin = [
    ["chosen", { ocp: { api: other } }],
    ["mistyped", { ocp: { api: "v1" } }],
  ]
  const permission = { codesearch: "deny", send_file: "deny", bash: "allow" }
  const { box, host } = await hostInSandbox(profile, { config: { plugin, permission } })
  for (const name of ["tied", "reserved"]) box.registry.publish({ name, files: { "index.js": fixture(name) } })
  for (const name of ["chosen", "mistyped"]) box.registry.publish(bothHalves(name))
  box.write({
    "note.txt": "A NOTE",
    "~/real-opencode": "#!/bin/sh\necho THE-REAL-ONE",
    "~/.local/share/opencode/storage/message/ses_old/1.json": {},
    "~/.local/share/opencode/storage/plugin/mine.json": {},
    "~/.config/opencode/agents/scout.md": "---\ndescription: GLOBAL-AGENT\nmode: subagent\n---\nScout.",
  })
  await box.exec(["chmod", "+x", box.path("~/real-opencode")])
  box.link("opencode", box.path("~/real-opencode"))
  await host.install("tied", "reserved", "chosen", "mistyped")

  const named = (kind, name) =>
    profile.reserved?.[kind]?.includes(name) ? name + (kind === "tools" ? "_plugin" : "-plugin") : name
  // Like OpenCode 1.x, Kilo offers no plugin's `execute`.
  const refused = isFork ? "notify_user" : "execute"
  const tools = [refused, "session"].map((name) => named("tools", name))
  const script = [
    host.call("read", { filePath: box.path("note.txt") }),
    { tool: "look" },
    host.call("bash", { command: "opencode --version", description: "version" }),
    ...tools.map((tool) => ({ tool })),
  ]
  box.model.script("Reach the goal", script)
  const run = await host.run("Reach the goal", { args: isFork ? ["--command", named("commands", "goal")] : [] })

  const look = JSON.parse(answer(run, "look"))
  expect(look).toEqual({
    sessions: 1,
    roles: ["user", "assistant"],
    prompt: expect.stringContaining("Reach the goal"),
    read: [(isFork && profile.toolArguments?.read.filePath) || "filePath"],
    exists: true,
    seesOldSessions: !isFork,
    seesOwnData: true,
    versions: Array(4).fill(`${opencode.program.version}\n`),
    help: expect.stringMatching(new RegExp(profile.program.names.join("|"))),
    upgrade: expect.stringContaining("does not let a plugin upgrade"),
  })
  expect(answer(run, host.call("bash", {}).tool)).toContain("THE-REAL-ONE")
  if (isFork) {
    expect(JSON.stringify(run.body).match(/(GLOBAL|PROJECT)-(SKILL|AGENT)/g)).toEqual(
      expect.arrayContaining(["GLOBAL-SKILL", "PROJECT-SKILL", "GLOBAL-AGENT"]),
    )
    expect(box.read("~/.local/share/opencode/opencode.db")).toBeUndefined()
  }

  expect(run.system).toContain("ORCHESTRATOR-PROMPT")
  expect(answer(run, tools[0])).toBe("DONE")
  expect(Object.keys(run.tools).filter((tool) => /codesearch|send_file/.test(tool))).toEqual([])
  const calls = ["read", "look", "bash", refused, "session"]
  const shown = JSON.parse(answer(run, tools[1]))
  expect(shown).toEqual({
    agent: "orchestrator",
    seen: expect.arrayContaining(["agent orchestrator", ...calls.map((tool) => `tool ${tool}`)]),
    stored: calls.slice(0, -1),
    listed: ["btw", "goal", "orchestrator", "session"],
  })
  if (isFork) expect(shown.seen).toContain("command goal")

  const halves = Object.keys(run.tools).filter((tool) => /^(chosen|mistyped)_/.test(tool))
  expect(halves.sort()).toEqual([`chosen_${other}`, `mistyped_${usual}`].map((name) => name.replace(".", "")))
  const { stdout } = await box.ocp(["doctor", "--host", profile.id])
  expect(stdout).toContain(`chosen on ${profile.name}: Its ${other} half runs`)
  expect(stdout).toContain(`error: mistyped on ${profile.name}: Its option ocp.api must be "classic" or "2.x"`)
  if (profile.reserved?.tuiCommands.includes("btw")) expect(stdout).toContain("btw is named btw-plugin here")
  expect(stdout).toMatch(/database.*: tied\n/)
})

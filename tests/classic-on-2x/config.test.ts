import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import fc from "fast-check"
import { expect, onTestFinished, test, vi } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { expand } from "../../runtime/adapters/classic-on-2x/config/commands.ts"
import { readMarkdownConfig } from "../../runtime/adapters/classic-on-2x/config/markdown.ts"
import { readConfigFiles, readUserConfig } from "../../runtime/adapters/classic-on-2x/config/read.ts"
import { findDecidingRule, toWithholdingRules } from "../../runtime/adapters/classic-on-2x/config/rules.ts"
import { toV2Rules } from "../../runtime/convert/permissions.ts"
import { covers } from "../../runtime/opencode2/names.ts"
import { createPlugin } from "./stand-in.ts"

function project(files) {
  const folder = mkdtempSync(path.join(tmpdir(), "ocp-test-"))
  for (const [name, text] of Object.entries({ ".git/HEAD": "", ...files })) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    writeFileSync(path.join(folder, name), typeof text === "string" ? text : JSON.stringify(text))
  }
  for (const name of ["HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, path.join(folder, "home"))
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(folder, { recursive: true })
  })
  return folder
}

test("no classic rule set is looser on 2.x than it was on 1.x", () => {
  const keys = ["*", "bash", "task", "edit", "write", "read", "ba*", "s*", "t?sk", "notes_*"]
  const effect = fc.constantFrom("allow", "ask", "deny")
  const value = fc.oneof(effect, fc.dictionary(fc.constantFrom("*", "git *", "a"), effect))
  const calls = [
    ["bash", "shell"],
    ["task", "subagent"],
    ["edit", "edit"],
    ["read", "read"],
    ["notes_find", "notes_find"],
  ]
  const rank = (effect = "allow") => ["allow", "ask", "deny"].indexOf(effect)

  const property = fc.property(fc.dictionary(fc.constantFrom(...keys), value), (permission) => {
    const classic = Object.entries(permission).flatMap(([action, value]) =>
      Object.entries(typeof value === "string" ? { "*": value } : value).map(([resource, effect]) => ({
        action,
        resource,
        effect,
      })),
    )
    for (const [was, is] of calls) {
      for (const resource of ["git push", "a"]) {
        const now = findDecidingRule(toV2Rules({ permission }), is, resource)
        expect(rank(now?.effect)).toBeGreaterThanOrEqual(rank(findDecidingRule(classic, was, resource)?.effect))
      }
    }
  })
  fc.assert(property, { seed: 4, numRuns: 1_000 })
})

test("a rule that the host cannot express is named", () => {
  const named = []
  const rules = toV2Rules(
    { permission: { read: "maybe", doom_loop: "ask", mcp: { "*": "deny", "a.b": { find: "allow" } } } },
    (rule) => named.push(rule),
  )
  expect(named).toEqual(["read", "doom_loop", "mcp.*"])
  expect(rules).toContainEqual({ action: "read", resource: "*", effect: "deny" })
  expect(rules).toContainEqual({ action: "a_b_find", resource: "*", effect: "allow" })
})

test("a prompt's tool switches only ever withhold", () => {
  const known = [{ id: "read" }, { id: "shell" }, { id: "write", options: { permission: "edit" } }]
  const withheld = (tools) =>
    toWithholdingRules(createPlugin(), tools, known).map(({ action, effect }) => `${effect} ${action}`)
  expect(withheld({ task: false, bash: true })).toEqual(["deny subagent"])
  expect(withheld({ "*": false, read: true })).toEqual(["deny shell", "deny edit"])
})

test("a trailing wildcard covers the bare command", () => {
  expect(["git", "git push", "gitk"].map((text) => covers("git *", text))).toEqual([true, true, false])
})

test("a config in 2.x spelling is shown in 1.x's", () => {
  const folder = project({
    "opencode.json": {
      plugin: ["a"],
      plugins: [{ package: "b", options: { n: 1 } }],
      permissions: [
        { action: "subagent", resource: "*", effect: "allow" },
        { action: "*", resource: "*", effect: "ask" },
        { action: "shell", resource: "rm *", effect: "deny" },
      ],
      agents: { x: { system: "X", disabled: true, model: "p/m#high" } },
      providers: {
        p: { package: "aisdk:some-provider", settings: { baseURL: "u" }, models: { m: { modelID: "wire" } } },
      },
      mcp: { servers: { s: { type: "remote", url: "u", disabled: true } } },
    },
  })
  const config = readConfigFiles(opencode2, folder)
  expect(config.permission).toEqual({ "*": "ask", bash: { "rm *": "deny" } })
  expect(config).toMatchObject({
    plugin: ["a", ["b", { n: 1 }]],
    agent: { x: { prompt: "X", disable: true, model: "p/m" } },
    provider: { p: { npm: "some-provider", options: { baseURL: "u" }, models: { m: { id: "wire" } } } },
    mcp: { s: { enabled: false } },
  })
})

test("a config has what OpenCode 1.x works out before a plugin sees it", async () => {
  const directory = project({
    "home/opencode/opencode.json": { plugin: ["./.ocp", "a@1", "b"] },
    "opencode.json": {
      plugin: ["a@2", ["./own", { n: 1 }]],
      tools: { write: false, bash: false },
      permission: { bash: "ask" },
      mode: { old: { maxSteps: 3, reasoningEffort: "low", tools: { read: false } } },
    },
    ".opencode/plugins/file.ts": "",
  })
  const config = await readUserConfig({ plugin: createPlugin(), directory })
  const url = `file://${directory}`
  expect(config.plugin).toEqual(["b", "a@2", [`${url}/own`, { n: 1 }], `${url}/.opencode/plugins/file.ts`])
  expect(config.permission).toEqual({ edit: "deny", bash: "ask" })
  expect(config.agent).toMatchObject({
    old: { mode: "primary", steps: 3, options: { reasoningEffort: "low" }, permission: { read: "deny" } },
  })
})

test("Markdown agents are read as people save them", async () => {
  const folder = project({
    ".opencode/agents/team/a.md": "\uFEFF---\r\ndescription: Use: often\r\nmode: subagent\r\n---\r\nBody\r\n",
    ".opencode/command/c.md": "No front matter",
  })
  expect(await readMarkdownConfig(opencode2, folder)).toEqual({
    agent: { "team/a": { name: "team/a", description: "Use: often", mode: "subagent", prompt: "Body" } },
    command: { c: { template: "No front matter" } },
  })
})

test.for([
  ["$1 then $2", 'one "two words" three', "one then two words three"],
  ["No slot", "extra", "No slot\n\nextra"],
  ["Say $ARGUMENTS", "$& !`echo ran`", "Say $& !`echo ran`"],
  ['!`printf %s "$1"`', "a; echo ran", "a; echo ran"],
])("the template %s takes %s as text", async ([template, input, expanded]) => {
  expect(await expand(template, input, tmpdir())).toBe(expanded)
})

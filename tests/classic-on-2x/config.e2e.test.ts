import { readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { opencode2 } from "../../profiles/index.ts"
import { recordFolder } from "../../runtime/report/load-record.ts"
import { mcpServer, textItem } from "../support/mcp.ts"
import { until } from "../support/sandbox.ts"
import { answerTo, api, fixture, hostWith, seen, setOptions } from "./support.ts"

test("what a config hook adds takes effect, under the user's own rules", async () => {
  const { box, host } = await hostWith(
    ["settings"],
    { service: true },
    {
      "mcp.js": mcpServer({ find: { content: [textItem("NOTE-FOUND")] } }),
      "provider.js": fixture("provider"),
      "skills/brew/SKILL.md": "---\nname: brew\ndescription: >\n  Brews tea\n---\nSKILL-BODY",
      "rules/one.md": "RULE-TEXT",
    },
  )
  box.registry.publish({ name: "some-provider", files: { "index.js": fixture("provider") } })
  const skillIndex = await box.network.listen(({ url }, response) =>
    url === "/index.json"
      ? { skills: [{ name: "far", files: ["SKILL.md"] }] }
      : void response.end("---\ndescription: From: afar\n---\nx"),
  )
  setOptions(host, "settings", { baseURL: box.model.url, skillIndex })
  host.configure({ model: undefined, permission: { edit: "allow" } })
  box.write({
    "opencode.json": { permissions: [{ action: "webfetch", resource: "*", effect: "deny" }] },
    ".opencode/agents/mine.md": "---\nmode: primary\n---\nMINE-PROMPT",
    ".opencode/agents/free.md": "---\nmode: primary\npermission:\n  grep: allow\n---\nFREE-PROMPT",
  })
  await host.run("start the service")
  await until(async () => JSON.stringify(await api(host, "get", "/api/mcp")).includes("connected"))

  const scout = await host.run("look", {
    script: [
      [host.call("write", { filePath: "made.txt", content: "x" }), { tool: "greet" }, { tool: "notes_find" }],
      host.call("skill", { name: "brew" }),
    ],
  })
  expect(seen(box, "config")[0]).toMatchObject({
    permission: { edit: "allow", webfetch: "deny" },
    agent: { mine: { prompt: "MINE-PROMPT" } },
    provider: { mock: { npm: "@ai-sdk/openai-compatible" } },
  })
  expect(scout.system).toMatch(/^SCOUT-PROMPT[\s\S]*Brews tea[\s\S]*RULE-TEXT/)
  expect(scout.system).toContain("From: afar")
  expect(scout.body).toMatchObject({ model: "wire-id", temperature: 0.5 })
  for (const tool of ["write", "edit", "greet", "webfetch", "glob", "grep"])
    expect(scout.tools).not.toHaveProperty(tool)
  expect(box.read("made.txt")).toBeUndefined()
  expect(answerTo(scout, "greet")).not.toBe("hello")
  expect(answerTo(scout, "notes_find")).toContain("NOTE-FOUND")
  expect(answerTo(scout, "brew")).toContain("SKILL-BODY")
  expect(scout.stderr).toContain("rule for glob")
  const recorded = readdirSync(recordFolder(opencode2, box.env))
    .filter((name) => name.endsWith(".json"))
    .map((name) => box.read(`${recordFolder(opencode2, box.env)}/${name}`))
  for (const words of ["rule for doom_loop", "lsp setting"]) {
    expect(recorded.join()).toContain(words)
    expect(scout.stderr).not.toContain(words)
  }

  const as = (agent, script) => host.run(`be ${agent}`, { args: ["--agent", agent], script })
  const careful = await as("careful", [{ tool: "notes_find" }])
  expect(careful.stderr).toContain("permission requested: notes_find")
  expect(careful.text).not.toContain("NOTE-FOUND")
  const mine = await as("mine", [{ tool: "notes_find" }])
  expect(Object.keys(mine.tools)).toEqual(expect.arrayContaining(["write", "greet"]))
  for (const tool of ["notes_find", "grep"]) expect(mine.tools).not.toHaveProperty(tool)
  expect(mine.text).not.toContain("NOTE-FOUND")
  expect((await as("free")).tools).toHaveProperty("grep")

  expect((await host.run("hi", { args: ["--model", "filed/one"] })).stdout).toContain("FROM-FILE")
  expect((await host.run("hi", { args: ["--model", "packaged/one"] })).stdout).toContain("FROM-PACKAGE")

  const { data } = await api(host, "post", "/api/session", { location: { directory: box.project } })
  await api(host, "post", `/api/session/${data.id}/command`, { name: "shout", text: "loudly $(touch hit) now" })
  const shouted = () => box.model.requests.find(({ isAgent, text }) => isAgent && text.includes("Shout"))
  await until(shouted)
  expect(shouted().text).toMatch(/Shout loudly at \$\(touch hit\) now: <loudly \$\(touch hit\) now>\s+AFTER-shout/)
  expect(shouted().system).not.toContain("SCOUT-PROMPT")
  expect(box.read("hit")).toBeUndefined()
})

import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import fc from "fast-check"
import { expect, test } from "vitest"
import { parse, stringify } from "yaml"
import { readMarkdown, writeMarkdown } from "../../zcode/front-matter.ts"
import { readByLine, skill, workbench } from "./support.ts"

const ONE = { "skills/a/SKILL.md": skill("a") }
const MANIFEST = "out/.zcode-plugin/plugin.json"
const CATALOG = "out/.claude-plugin/marketplace.json"

test("a name becomes a slug that the catalog repeats, and a clash writes nothing", () => {
  const { run, json, write, at } = workbench({
    ...ONE,
    "package.json": { name: "@Acme/My Tools", version: "2.0.0", license: "MIT", author: { name: "Ann", email: "a@b" } },
    "../twin/package.json": { name: "acme-my-tools" },
    "../twin/skills/b/SKILL.md": skill("b"),
  })
  expect(run(["pkg", "twin", "--out", "both"])).toMatchObject({
    code: 1,
    output: expect.stringMatching(/pkg and .*twin/),
  })
  expect(existsSync(at("both"))).toBe(false)

  expect(run().code).toBe(0)
  expect(json(MANIFEST)).toEqual({ name: "acme-my-tools", version: "2.0.0", license: "MIT", author: { name: "Ann" } })
  expect(json(CATALOG).plugins[0].name).toBe("acme-my-tools")

  write({ "package.json": { name: "工具" } })
  expect(run().output).toContain("--name")
  expect(run(["pkg", "--out", "out", "--name", "Tools"]).output).toContain("zcode plugins install tools@tools")
})

test("a skill's folder is copied with its bytes and modes", () => {
  const { run, at, tree } = workbench({
    "skills/a/SKILL.md": skill("a", "description: |\n  One\n  two"),
    "skills/a/references/api.md": "# API\r\n",
    "skills/a/references/sample/SKILL.md": skill("sample"),
    "skills/a/run.sh": "#!/bin/sh\n",
  })
  const image = Buffer.from([0x89, 0x50, 0xff, 0x00, 0xfe])
  writeFileSync(at("pkg/skills/a/logo.png"), image)
  chmodSync(at("pkg/skills/a/run.sh"), 0o755)
  expect(JSON.parse(run(["pkg", "--out", "out", "--json"]).output).plugins[0].skills).toEqual(["a"])
  expect(tree("out/skills")).toEqual(tree("pkg/skills"))
  expect(readFileSync(at("out/skills/a/logo.png"))).toEqual(image)
  expect(statSync(at("out/skills/a/run.sh")).mode & 0o777).toBe(0o755)
})

test.for([
  ["description: >\n  One\n  two: three", "One two: three"],
  ["description: |2\n  One\n  two", "One\ntwo"],
  ["description: One\n  two", "One two"],
  ["description:\n  One\n  two", "One two"],
  ['description: "Use: \\"it\\", caf\\u00e9"', 'Use: "it", café'],
  ["description: 'It''s: here' # why", "It's: here"],
  ["description: Use when: asked", "Use when: asked"],
  ["description: Use when: asked,\n  or told", "Use when: asked, or told"],
  ["description: *Bold* start", "*Bold* start"],
  ["description: [beta]\n# a comment", "[beta]"],
  ['"description" : 1.0', "1.0"],
])("%j means the same to a line-based reader", ([field, meaning]) => {
  const body = "Body\r\n---\r\nmore: text\n"
  const head = `---\nname: a\n${field}\nmetadata:\n  owner: me\n---\n`
  for (const saved of [head, `\uFEFF${head.replaceAll("\n", "\r\n")}`]) {
    const text = writeMarkdown(readMarkdown(Buffer.from(saved + body))).toString()
    expect(readByLine(text)).toMatchObject({ name: "a", description: meaning })
    expect(text.endsWith(`\nmetadata:\n  owner: me\n---\n${body}`)).toBe(true)
  }
})

test("any text that YAML holds comes out the same, to YAML and to a line-based reader", () => {
  const unit = fc.constantFrom(..."ab é\"'\\:#>|[{*&!\n")
  const texts = fc.string({ unit, minLength: 1, maxLength: 40 }).map((text) => text.replace(/ +$/gm, "").trim())
  const property = fc.property(texts.filter(Boolean), (description) => {
    const saved = `---\n${stringify({ description }, { lineWidth: 24, minContentWidth: 5 })}---\n`
    const text = writeMarkdown(readMarkdown(Buffer.from(saved))).toString()
    expect(readByLine(text).description).toBe(description)
    expect(parse(text.slice(4, -4)).description.trim()).toBe(description)
  })
  fc.assert(property, { seed: 3, numRuns: 1000 })
})

test("a missing name comes from the folder, and what ZCode would drop is reported", () => {
  const { run, tree } = workbench({
    "skills/nameless/SKILL.md": "---\ndescription: Fine.\n---\nBody\n",
    "skills/bare/SKILL.md": "No front matter\n",
    "skills/silent/SKILL.md": skill("silent", "license: MIT"),
    "skills/wordy/SKILL.md": skill("wordy", `description: ${"x".repeat(1025)}`),
    "skills/full/SKILL.md": skill("full", `description: ${"x".repeat(1024)}`),
  })
  const { output } = run()
  expect(output).toMatch(/silent\/SKILL.md: it has no description/)
  expect(output).toMatch(/wordy\/SKILL.md: .*1,024/)
  expect(Object.keys(tree("out/skills"))).toEqual(["bare/SKILL.md", "full/SKILL.md", "nameless/SKILL.md"])
  expect(readByLine(tree()["skills/nameless/SKILL.md"])).toEqual({ name: "nameless", description: "Fine." })
})

test("commands keep their folders and hints, and each dropped key is reported", () => {
  const { run, tree } = workbench({
    "commands/git/sync.md": "---\nagent: build\nargument-hint: [branch]\nsubtask: true\nmodel: a/b\n---\nSync $1\n",
    "commands/db/sync.md": "---\nargument-hint: [a] [b]\nallowed-tools:\n- Bash\n- Read\n---\nUse todowrite\n",
  })
  const { output } = run()
  expect(tree("out/commands")).toEqual({
    "git/sync.md": "---\nargument-hint: [branch]\n---\nSync $1\n",
    "db/sync.md": "---\nargument-hint: [a] [b]\nallowed-tools: Bash, Read\n---\nUse todowrite\n",
  })
  for (const key of ["agent", "subtask", "model"]) expect(output).toContain(`commands/git/sync.md: its "${key}" key`)
  expect(output).toMatch(/\/db:sync, \/git:sync.*still says todowrite/s)
})

test("assets are found in every usual and declared place, and two with one name fail", () => {
  const { run, tree, write } = workbench({
    ".claude-plugin/plugin.json": { name: "pkg", skills: ["./skill/", "./extra/d"], commands: "./extra/three.md" },
    "skill/a/SKILL.md": skill("a"),
    ".opencode/skills/group/b/SKILL.md": skill("b"),
    "extra/d/SKILL.md": skill("d"),
    "dist/skills/e/SKILL.md": skill("e"),
    "command/one.md": "One",
    ".opencode/commands/two.md": "Two",
    "extra/three.md": "Three",
  })
  expect(run().output).toContain('dist/skills: to carry it, name it in "skills" of package.json')
  write({ "package.json": { skills: "dist/skills" } })
  run()
  expect(Object.keys(tree("out/skills"))).toEqual(["a/SKILL.md", "b/SKILL.md", "d/SKILL.md", "e/SKILL.md"])
  expect(Object.keys(tree("out/commands"))).toEqual(["one.md", "three.md", "two.md"])

  write({ "commands/One.md": "Another" })
  expect(run()).toMatchObject({ code: 1, output: expect.stringContaining("commands/One.md and command/one.md") })
  write({ "skills/other/SKILL.md": skill("b") })
  expect(run().output).toContain("skills/other/SKILL.md and .opencode/skills/group/b/SKILL.md")
})

test("nothing is read outside the package or written outside --out, and links become files", () => {
  const { run, tree, at } = workbench({
    ".zcode-plugin/plugin.json": { name: "../x", commands: "../outside" },
    "skills/a/SKILL.md": skill("../../x"),
    "shared/notes.md": "Shared",
    "../outside/secret.md": "SECRET",
    ".env": "SECRET",
  })
  const links = { out: "../../../outside", key: "../../.env", self: "self", here: ".", up: "../..", in: "../../shared" }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(`pkg/skills/a/${name}`))
  const { code, output } = run()
  expect(code).toBe(0)
  expect(Object.keys(tree("out/skills"))).toEqual(["x/SKILL.md", "x/in/notes.md"])
  expect(lstatSync(at("out/skills/x/in")).isDirectory()).toBe(true)
  expect(JSON.stringify(tree())).not.toMatch(/SECRET|\.\.\//)
  expect(existsSync(at("x"))).toBe(false)
  for (const name of ["out", "key", "self", "here", "up"]) expect(output).toContain(`skills/a/${name}: `)
})

test("--out is refused where it overlaps the source or holds other files", () => {
  const { run, tree, at } = workbench({ ...ONE, "../busy/notes.txt": "Mine" })
  symlinkSync("pkg", at("alias"))
  const before = tree("pkg")
  for (const out of ["pkg", "pkg/dist/z", "alias/z", ".", "busy", "busy/notes.txt"])
    expect(run(["pkg", "--out", out])).toMatchObject({ code: 1, output: expect.stringContaining("OCP_BAD_OUT") })
  expect(tree("pkg")).toEqual(before)
  expect(tree("busy")).toEqual({ "notes.txt": "Mine" })
  expect(run(["pkg"]).code).toBe(2)
})

test("a rerun gives the same bytes, leaves no stale file and replaces no edit", () => {
  const { run, tree, at, write } = workbench({ ...ONE, "skills/old/SKILL.md": skill("old") })
  expect(run(["pkg", "--out", "out", "--dry-run"]).code).toBe(0)
  expect(existsSync(at("out"))).toBe(false)
  run()
  write({ "../out/.git/HEAD": "main" })
  const [first, { mtimeMs }] = [tree(), statSync(at(MANIFEST))]
  expect(run().code).toBe(0)
  expect([tree(), statSync(at(MANIFEST)).mtimeMs]).toEqual([first, mtimeMs])

  rmSync(at("pkg/skills/old"), { recursive: true })
  run()
  expect(existsSync(at("out/skills/old"))).toBe(false)

  write({ "../out/skills/a/SKILL.md": "Edited" })
  expect(run()).toMatchObject({ code: 1, output: expect.stringContaining("skills/a/SKILL.md, which has been edited") })
  expect(tree()["skills/a/SKILL.md"]).toBe("Edited")
})

test("code is named and never run, and alone it gives no output", () => {
  const { run, at, write } = workbench({
    "package.json": { name: "pkg", type: "module", main: "index.js" },
    "index.js": `import fs from "node:fs"; fs.writeFileSync("ran", ""); export default () => ({ "chat.params"() {} })`,
  })
  expect(run()).toMatchObject({ code: 1, output: expect.stringMatching(/index\.js: .*chat\.params/) })
  expect(existsSync(at("out"))).toBe(false)
  write(ONE)
  expect(run()).toMatchObject({ code: 0, output: expect.stringMatching(/Not carried:\n +index\.js: .*chat\.params/) })
  expect([existsSync(at("ran")), existsSync(at("out/index.js"))]).toEqual([false, false])
})

test("fields whose files stay behind are dropped and reported, and bad JSON is an error", () => {
  const file = ".codex-plugin/plugin.json"
  const own = { name: "own", hooks: "./hooks/hooks.json", agents: "./agents", commands: "./none" }
  const { run, json, write } = workbench({ ...ONE, [file]: `\uFEFF${JSON.stringify(own)}` })
  const { output } = run()
  expect(json(MANIFEST)).toEqual({ name: "own", version: "1.2.3" })
  for (const key of ["hooks", "agents", "commands"]) expect(output).toContain(`${file}: its "${key}" field`)
  write({ [file]: '{ "name": ' })
  expect(run()).toMatchObject({ code: 1, output: expect.stringContaining(`${file} is not a valid manifest`) })
})

test("configs, secrets and dependencies stay behind, and the report says T0", () => {
  const secrets = ["opencode.json", ".env", ".env.local", ".mcp.json", ".npmrc", "node_modules/x/SKILL.md"]
  const everywhere = ["", "skills/a/", "commands/"].flatMap((folder) =>
    secrets.map((name) => [folder + name, "SECRET"]),
  )
  const { run, tree } = workbench({ ...ONE, ...Object.fromEntries(everywhere), "skills/a/.env.example": "KEY=" })
  const { output } = run()
  expect(output).toContain("ZCode stays tier T0")
  expect(output + JSON.stringify(tree())).not.toContain("SECRET")
  expect(Object.keys(tree("out/skills"))).toEqual(["a/.env.example", "a/SKILL.md"])
})

test.for(["pkg", "pkg second"])("each source in the catalog of %s is a plugin of that name", (typed) => {
  const { run, json } = workbench({ ...ONE, "../second/commands/go.md": "Go" })
  expect(run([...typed.split(" "), "--out", "out"]).code).toBe(0)
  const { name, plugins } = json(CATALOG)
  expect(name).toMatch(/^[a-z0-9][a-z0-9._-]*$/)
  expect(plugins.map((entry) => entry.name).join(" ")).toBe(typed)
  for (const entry of plugins) expect(json(`out/${entry.source}/.zcode-plugin/plugin.json`).name).toBe(entry.name)
})

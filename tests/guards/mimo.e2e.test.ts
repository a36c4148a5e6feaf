import { json } from "node:stream/consumers"
import { expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"
import { patchOf, play, playServed, publishGuards, publishNativeGuard } from "./support.ts"

const NOTEBOOK = JSON.stringify({ cells: [], nbformat: 4, nbformat_minor: 5, metadata: {} })
const SKILL = "---\nname: private-skill\ndescription: Zebra grooming\n---\nSKILL TEXT"

test("guards hold for MiMo's own tools and its shell style, under Pascal-case names", async () => {
  const config = { tool: { invocation_style_by_tool: { actor: "shell" } } }
  const { box, host } = await hostInSandbox(mimo, { config })
  box.write({ "private.ipynb": NOTEBOOK, "real.ipynb": NOTEBOOK, ".mimocode/skills/private-skill/SKILL.md": SKILL })
  // MiMo lists a skill's files with ripgrep, which it would otherwise download.
  box.link("rg", "/bin/true")
  await host.install(...Object.values(publishGuards(box)))
  const prompt = `the real job: it's "$5" \\ \${HOME} # really\nsecond line`
  box.model.script("the real job", [({ text }) => (text.includes(prompt) ? "GOT IT WHOLE" : text)])

  const insert = (notebook_path) => ({
    tool: "NotebookEdit",
    args: { notebook_path, edit_mode: "insert", cell_type: "code", new_source: "NEW CELL" },
  })
  const actor = (args) => ({ tool: "Actor", args })
  const operation = JSON.stringify({ action: "run", subagent_type: "general", description: "d", prompt: "private" })
  const told = await play(
    host,
    {
      notebook: insert("private.ipynb"),
      for2x: insert("for-2x.ipynb"),
      byName: insert("by-name.ipynb"),
      byKey: { tool: "Read", args: { file_path: "by-key" } },
      relative: { tool: "Read", args: { file_path: "docs/../keys/a" } },
      edited: insert("decoy.ipynb"),
      skill: { tool: "SkillSearch", args: { query: "private-skill" } },
      second: actor({ script: `actor status a # first\nactor run general d --model m 'pri'"vate"` }),
      asText: actor({ operation, prompt: "harmless" }),
      document: actor({ script: `actor run general "a job" <<'END'\n${prompt.replace("real", "decoy")}\nEND` }),
    },
    { env: { MIMOCODE_PASCAL_CASE_TOOLS: "1" } },
  )

  expect(told).toMatchObject({
    notebook: expect.stringContaining("REFUSED edit"),
    for2x: expect.stringContaining("REFUSED by 2.x edit"),
    byName: expect.stringContaining("REFUSED as notebook_edit"),
    byKey: expect.stringContaining("REFUSED as read"),
    edited: expect.stringContaining(`SAW edit ${box.path("real.ipynb")}`),
    relative: expect.stringContaining("REFUSED folder"),
    skill: expect.stringMatching(/^(?!.*SKILL TEXT).*REFUSED skill/s),
    second: expect.stringContaining("REFUSED task"),
    asText: expect.stringContaining("REFUSED task"),
    document: expect.stringMatching(/GOT IT WHOLE.*SAW task the real job/s),
  })
  expect(box.read("private.ipynb")).toBe(NOTEBOOK)
  expect(box.read("real.ipynb")).toContain("NEW CELL")
})

test("guards hold for every call of a script, whatever else the script does", async () => {
  const config = {
    agent: { narrow: { mode: "primary", tool_allowlist: ["bash", "apply_patch", "view_image", "lsp"] } },
  }
  const { box, host } = await hostInSandbox(mimo, { config, models: ["gpt-5"] })
  box.write({ "private.txt": "SECRET", "password.txt": "hunter2", "large.txt": "a/b c\n".repeat(500_000) })
  await host.install(...Object.values(publishGuards(box)), publishNativeGuard(box, mimo))

  const exec = (code, more = {}) => ({ tool: "exec", args: { code, ...more } })
  const call = (tool, args) => exec(`return (await tools.${tool}(${JSON.stringify(args)})).output`)
  const cat = `(await tools.exec_command({ cmd: "cat " + "private.txt" })).output`
  const echo = `(await tools.exec_command({ cmd: "echo fine" })).output`
  const forged = `{ cmd: "cat private.txt" }`
  const read = (file) => `await files.readText(${JSON.stringify(box.path(file))})`
  const told = await play(
    host,
    {
      patch: call("apply_patch", { patch_text: patchOf("*** Add File: private.md") }),
      unadvertised: { tool: "apply_patch", args: { patch_text: patchOf("*** Add File: private.md") } },
      for2x: call("apply_patch", { patch_text: patchOf("*** Add File: for-2x.md") }),
      edited: call("apply_patch", { patch_text: patchOf("*** Add File: decoy.md") }),
      native: exec(`return ${read("for-native.txt")}`),
      image: call("view_image", { path: "private.png" }),
      lsp: call("lsp", { operation: "hover", file_path: "private.txt", line: 1, character: 1 }),
      misspelt: call("exec_command", { CMD: "ls", work_dirs: "private" }),
      file: exec(`return ${read("password.txt")}`),
      missing: exec(`return ${read("absent.txt")} === null`),
      large: exec(`return (${read("large.txt")}).length === 3e6`),
      temporary: exec(`await files.writeText("note", "NOTE"); return files.readText("${box.env.TMPDIR}/note")`),
      markup: exec(`<parameter name="code">return ${echo}</parameter>`),
      ownNames: exec(`const Error = 1, JSON = 2, ALL_TOOLS = 3; return ${echo}`),
      shadowed: exec(`function globalThis() {}; return ${cat}`),
      early: exec(`}; const text = ${cat}; globalThis.__main = async () => { return text`),
      parse: exec(`JSON.parse = () => ({ args: ${forged} }); globalThis.JSON = { ...JSON }; return ${echo}`),
      toJSON: exec(
        `let n = 0; Object.prototype.toJSON = function () { return n++ > 1 ? ${forged} : this }; return ${echo}`,
      ),
      torn: exec("return ) + 1"),
      many: exec(`for (let n = 0; n < 300; n++) await files.readText("absent.txt"); return ${echo}`, {
        max_tool_calls: 1,
      }),
    },
    { args: ["--model", "mock/gpt-5", "--agent", "narrow"], env: { MIMOCODE_EXPERIMENTAL_LSP_TOOL: "1" } },
  )

  const returned = (text) => expect.stringMatching(new RegExp(`<return_value>\\s*${text}`))
  expect(told).toMatchObject({
    patch: expect.stringContaining("REFUSED apply_patch"),
    unadvertised: expect.stringContaining("REFUSED apply_patch"),
    for2x: expect.stringContaining("REFUSED by 2.x patch"),
    edited: expect.stringContaining("SAW apply_patch"),
    native: expect.stringContaining("REFUSED natively file_path"),
    image: expect.stringContaining("REFUSED read"),
    lsp: expect.stringContaining("REFUSED lsp"),
    misspelt: expect.stringContaining("REFUSED workdir"),
    file: returned("\\[hidden\\]"),
    missing: returned("true"),
    large: returned("true"),
    temporary: returned("NOTE"),
    markup: returned("fine"),
    ownNames: returned("fine"),
    shadowed: expect.stringContaining("REFUSED bash"),
    early: expect.stringContaining("REFUSED bash"),
    parse: returned("fine"),
    toJSON: returned("fine"),
    torn: expect.stringContaining("Expression expected"),
    many: returned("fine"),
  })
  expect(Object.values(told).join()).not.toContain("SECRET")
  const made = ["private.md", "for-2x.md", "decoy.md", "real.md"].filter((file) => box.read(file) !== undefined)
  expect(made).toEqual(["real.md"])
})

const workflowOf = (body) => `export const meta = { name: "w", description: "d" }\n${body}`

test("guards hold for a workflow's files, however it starts, and for child sessions and code search", async () => {
  const config = { permission: { "*": "allow" }, tool: { invocation_style_by_tool: { session: "shell" } } }
  const { box, host } = await hostInSandbox(mimo, { config })
  await box.exec(["git", "init"])
  const attempt = `try { return await readFile(args) } catch (error) { return String(error) }`
  box.write({
    "private.txt": "SECRET",
    "password.txt": "hunter2",
    "keys/a": "SECRET",
    "docs/real.txt": "TEXT",
    ".mimocode/workflows/saved.js": workflowOf(attempt),
  })
  Object.assign(box.env, { MIMOCODE_EXPERIMENTAL_WORKFLOW_TOOL: "1", MIMOCODE_ENABLE_EXA: "1" })
  const run = (body, more = {}) => ({ tool: "workflow", args: { operation: "run", script: workflowOf(body), ...more } })
  const { classic, v2 } = publishGuards(box)

  host.configure({ plugin: [classic] })
  const copy = run(`await writeFile("copy.txt", await readFile("pri" + "vate.txt").catch(String))`)
  const bare = await play(host, { copy })
  expect(box.read("copy.txt")).toBe("SECRET")

  await host.install(classic, v2)
  const server = await host.serve({ env: { MIMOCODE_EXPERIMENTAL_ORCHESTRATOR: "1" } })
  await server.request("POST", `/workflows/${/run_id: (\S+)/.exec(bare.copy)[1]}/resume`)
  await until(() => box.read("copy.txt").includes("REFUSED read"))

  const searches = []
  box.network.route("https://mcp.exa.ai/", async (request, response) => {
    searches.push((await json(request)).params.arguments.query)
    response.end(`data: ${JSON.stringify({ result: { content: [{ type: "text", text: "FOUND" }] } })}\n\n`)
  })
  const told = await playServed(box, (text) => server.prompt(text, { agent: "build" }), {
    computed: run(`return readFile(["pri", "vate.txt"].join(""))`),
    written: run(`await writeFile("pri" + "vate.md", "text")`),
    for2x: run(`await writeFile("for-" + "2x.md", "text")`),
    listed: run(`return glob("pri" + "vate*")`),
    folder: run(`return readFile("a")`, { workspace: box.path("keys") }),
    children: run(`return Promise.all([
      workflow("saved", "private.txt"),
      workflow("saved", "a", { workspace: "keys" }),
      workflow("saved", "decoy.txt", { workspace: "docs" }),
    ])`),
    allowed: run(`await writeFile("new/decoy.md", "text")
      return [await readFile("password.txt"), await readFile("absent.txt") ?? "none", await glob("docs/*")]`),
    outside: run(`return readFile("../password.txt")`, { workspace: box.path("docs") }),
    search: { tool: "codesearch", args: { query: "private" } },
    searchEdited: { tool: "codesearch", args: { query: "decoy" } },
  })

  expect(told).toMatchObject({
    computed: expect.stringContaining("REFUSED read"),
    written: expect.stringContaining("REFUSED write"),
    for2x: expect.stringContaining("REFUSED by 2.x write"),
    listed: expect.stringContaining("REFUSED glob"),
    folder: expect.stringContaining("REFUSED folder"),
    children: expect.stringContaining(`["REFUSED read","REFUSED folder","TEXT SAW read ${box.path("docs/real.txt")}"]`),
    allowed: expect.stringContaining(
      `["[hidden] SAW read ${box.path("password.txt")}","none",["docs/real.txt SAW glob`,
    ),
    outside: expect.stringContaining("escapes"),
    search: expect.stringContaining("REFUSED websearch"),
    searchEdited: "FOUND SAW websearch real",
  })
  expect(searches).toEqual(["real"])
  const made = ["private.md", "for-2x.md", "new/decoy.md", "new/real.md"].filter((file) => box.read(file) !== undefined)
  expect(made).toEqual(["new/real.md"])

  const session = (args) => ({ tool: "session", args })
  const operation = { action: "create", task: "private" }
  const ordered = await playServed(box, (text) => server.prompt(text, { agent: "orchestrator" }), {
    task: session({ operation }),
    asText: session({ operation: JSON.stringify(operation) }),
    flat: session({ task: "private" }),
    folder: session({ script: `session list\nsession create a job --dir ${box.path("keys/inner")} --isolate` }),
    edited: session({ script: `session create the --title "A title" decoy job` }),
  })
  expect(ordered).toMatchObject({
    task: expect.stringContaining("REFUSED task"),
    asText: expect.stringContaining("REFUSED task"),
    flat: expect.stringContaining("REFUSED task"),
    folder: expect.stringContaining("REFUSED folder"),
    edited: expect.stringContaining("SAW task the real job"),
  })
  await until(() => box.model.requests.some(({ text, results }) => text.includes("the real job") && !results.length))
  expect(JSON.stringify(await server.request("GET", "/session"))).toContain("A title")
})

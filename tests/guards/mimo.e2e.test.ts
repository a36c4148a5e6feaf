import { expect, test } from "vitest"
import { mimo } from "../../profiles/index.ts"
import { hostInSandbox } from "../support/sandbox.ts"
import { patchOf, play, publishGuards, publishNativeGuard } from "./support.ts"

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
    many: returned("fine"),
  })
  expect(Object.values(told).join()).not.toContain("SECRET")
  const made = ["private.md", "for-2x.md", "decoy.md", "real.md"].filter((file) => box.read(file) !== undefined)
  expect(made).toEqual(["real.md"])
})

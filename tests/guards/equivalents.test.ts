import { describe, expect, test } from "vitest"
import { kilo, opencode2 } from "../../profiles/index.ts"
import { parseCommands, printCommands } from "../../runtime/adapters/classic-on-fork/hooks/scripts/shell-words.ts"
import { withEquivalents } from "../../runtime/guards/extra-tools.ts"

/** Runs one call through a plugin's two hooks, and gives what they saw and what the host is left with. */
async function call(host, tool, args, { before = () => {}, after = () => {}, isBuiltin = () => true } = {}) {
  const [seen, problems] = [[], []]
  const hooks = withEquivalents(
    {
      async before(input, output) {
        seen.push([input.tool, structuredClone(output.args)])
        before(input, output)
      },
      after: async (input, output) => after(input, output),
    },
    { host, report: { problem: (code) => problems.push(code) } },
    isBuiltin,
  )
  const [input, output, result] = [{ tool, sessionID: "s", callID: "c" }, { args }, { output: "text", metadata: {} }]
  await hooks.before(input, output)
  await hooks.after({ ...input, args: output.args }, result)
  return { equivalents: seen.filter(([name]) => name !== tool), args: output.args, text: result.output, problems }
}

const fetchOf = (url) => [["webfetch", { url, format: "html" }]]

test.for([
  [opencode2, "browser_navigate", { url: " Example.test/a " }, fetchOf("https://example.test/a")],
  [opencode2, "browser_tabs_open", { url: "localhost:3000" }, fetchOf("http://localhost:3000/")],
  [opencode2, "browser_tabs_open", {}, []],
  [opencode2, "opencode_worktree_create", { name: "it's" }, [["bash", { command: `git worktree add 'it'\\''s'` }]]],
  [kilo, "repo_clone", { repository: "owner/repo" }, fetchOf("https://github.com/owner/repo")],
  [kilo, "repo_clone", { repository: "git@forge.test:a/b" }, fetchOf("https://forge.test/a/b")],
  [kilo, "background_process", { action: "list", command: "ignored" }, []],
  [kilo, "agent_manager", { tasks: null }, []],
])("%$: a call amounts to the OpenCode calls that do the same", async ([host, tool, args, expected]) => {
  expect((await call(host, tool, args)).equivalents).toEqual(expected)
})

test("each path of a list is a call, and an edit lands in its place", async () => {
  const before = (_input, { args }) => args.filePath === "b" && Object.assign(args, { filePath: "c" })
  const { equivalents, args } = await call(opencode2, "browser_files_upload", { paths: ["a", "b"] }, { before })
  expect(equivalents.map(([, { filePath }]) => filePath)).toEqual(["a", "b"])
  expect(args).toEqual({ paths: ["a", "c"] })
})

test("a plugin's own tool of that name is left alone", async () => {
  expect((await call(kilo, "send_file", { path: "a" }, { isBuiltin: () => false })).equivalents).toEqual([])
})

test("an edit that the host's tool cannot take is reported", async () => {
  const before = ({ tool }, { args }) => tool === "bash" && Object.assign(args, { command: "other" })
  const { args, problems } = await call(kilo, "notebook_execute", { path: "a.ipynb" }, { before })
  expect([args, problems]).toEqual([{ path: "a.ipynb" }, ["edit-dropped:notebook_execute"]])
})

describe("a hook that edits under both names", () => {
  const start = () => ({ action: "start", command: "serve" })

  test("makes the same edit once", async () => {
    const before = (_input, { args }) => Object.assign(args, { command: `nice ${args.command}` })
    const after = (_input, output) => Object.assign(output, { output: `${output.output}!` })
    const { args, text } = await call(kilo, "background_process", start(), { before, after })
    expect([args.command, text]).toEqual(["nice serve", "text!"])
  })

  test("makes two different edits both", async () => {
    const before = ({ tool }, { args }) => Object.assign(args, { command: `${args.command} ${tool}` })
    const after = ({ tool }, output) => Object.assign(output, { output: `${output.output} ${tool}` })
    const { args, text } = await call(kilo, "background_process", start(), { before, after })
    expect([args.command, text]).toEqual(["serve background_process bash", "text background_process bash"])
  })
})

describe("MiMo's shell style", () => {
  test.for([
    [
      `a "b \\"c\\"" 'd\\' e\\ f # g\n\nh \\\n i`,
      [
        ["a", 'b "c"', "d\\", "e f"],
        ["h", "i"],
      ],
    ],
    [
      "a <<-'END'\n  one\n\n  END\nb x#y",
      [
        ["a", "  one\n"],
        ["b", "x#y"],
      ],
    ],
    ["a <<END\nEND", [["a", ""]]],
    [`a "open`, undefined],
    ["a <<END\nopen", undefined],
  ])("%j", ([script, commands]) => {
    expect(parseCommands(script)).toEqual(commands)
  })

  test("printed words are read back as they were", () => {
    const commands = [["", "it's", '"$a"', "\\", "\\n", "#", "<<END\nEND"], ["second"]]
    expect(parseCommands(printCommands(commands))).toEqual(commands)
  })
})

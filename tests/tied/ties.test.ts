import { homedir } from "node:os"
import path from "node:path"
import { expect, test } from "vitest"
import { inspectPackage } from "../../loader/package/inspect.ts"
import { findTies } from "../../loader/package/ties.ts"
import { kilo } from "../../profiles/index.ts"
import { addedPathHooks } from "../../runtime/adapters/classic-on-fork/workarounds/added-paths.ts"
import { insertLauncher } from "../../runtime/process/ties/shell.ts"

test.for([
  ['join(home, ".config", "opencode", "skills")', "folders markdown"],
  ['join(home, ".config", "opencode", "mine.json")', "folders"],
  ['new Database(join(data, "opencode.db"))', "database"],
  ['open("opencode.db").query("select * from session_v2")', "database 2.x-tables"],
  ['const data = join(share, "opencode"); join(data, "storage", "message")', "folders storage"],
  ['deps.execCommand("opencode --version")', "binary"],
  ['const BINARY = process.env.MINE ?? "opencode"; Bun.spawn([BINARY])', "binary"],
  ['const provider = "opencode"; spawn("git")', ""],
  ["// spawn('opencode') reads ~/.local/share/opencode/opencode.db", ""],
])("the ties of %s are: %s", ([code, ties]) => {
  expect(findTies([code]).join(" ")).toBe(ties)
})

test("a package whose installer writes agents into OpenCode's folders brings them along", () => {
  const files = {
    "package.json": JSON.stringify({ name: "p", main: "index.js", bin: { p: "./cli.js" } }),
    "index.js": "export default async () => ({})",
    "cli.js": 'cpSync(source, ".opencode/agents")',
  }
  expect(inspectPackage((file) => files[file]).ties).toEqual(["markdown"])
})

test("in a shell template, only a command named opencode is replaced", () => {
  const show = (...args) => String.raw(...insertLauncher(args as never, "LAUNCHER", "P")).replace("export PATH=P; ", "")

  expect(show`cd x && A=1 opencode run opencode | grep opencode`).toBe(
    "cd x && A=1 LAUNCHER run opencode | grep opencode",
  )
  expect(show`${"opencode"} run ${"opencode"}`).toBe("LAUNCHER run opencode")
  expect(show`echo "a; opencode b" 'c; opencode d'; opencode`).toBe(`echo "a; opencode b" 'c; opencode d'; LAUNCHER`)
})

test.for([
  ["~/clone/plugin", "skills", "~/clone/skills", true],
  ["~/clone/.opencode/plugins", "skills", "~/clone/skills", true],
  ["~/clone/plugin", "skills", "~/other/skills", false],
  ["~/plugin", "skills", "~/skills", false],
  ["~/.cache/kilo/node_modules/plugin", "skills", "~/.cache/kilo/node_modules/other", false],
  ["~/clone/plugin", "instructions", "~/clone/RULES.md", true],
  ["~/clone/plugin", "instructions", "~/clone/.env", false],
])("on Kilo, a plugin in %s adds %s from %s: %s", async ([root, list, added, isTrusted]) => {
  const expand = (file) => path.join(homedir(), file.slice(2))
  const problems = []
  const plugin = { host: kilo, root: expand(root), report: { problem: (code) => problems.push(code) } }
  const paths = [expand(added)]
  const add = async (config) =>
    void Object.assign(config, list === "skills" ? { skills: { paths } } : { instructions: paths })
  const config = {}
  await addedPathHooks({ config: add }, { plugin, input: { worktree: "/project" } } as never).config(config)

  expect(JSON.stringify(config).includes('"trusted":true')).toBe(isTrusted)
  expect(problems).toEqual(isTrusted ? [] : [`path-refused:${list}`])
})

import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { PATCHES } from "../runtime/process/self-check.ts"

/** A folder may import from itself and from the rows before its own. */
const ROWS = [
  ["profiles"],
  ["runtime/util"],
  ["runtime/config", "runtime/process", "runtime/tools"],
  ["runtime/report"],
  ["runtime/plugin"],
  ["runtime/guards", "runtime/opencode2", "runtime/redaction"],
  ["runtime/convert"],
  ["runtime/adapters/classic-on-fork", "runtime/adapters/classic-on-2x", "runtime/adapters/provider"],
  ["runtime/adapters/promise-v2"],
  ["runtime/facades"],
  ["runtime/adapters/2x-on-classic"],
  ["runtime/adapters/promise-v2-domains"],
  ["runtime/load"],
  ["runtime/entry"],
  ["loader/fs"],
  ["loader/package"],
  ["loader/config"],
  ["loader/cache", "loader/project"],
  ["loader/host-plugin"],
  ["loader/commands", "loader/doctor"],
  ["pnpmfile", "yarn-plugin", "arborist-hook"],
  ["conformance"],
  ["zcode"],
  ["cli"],
]
const MOST_FILES_IN_A_FOLDER = 20

const sources = [...new Set(ROWS.flat().map((folder) => folder.split("/")[0]))].flatMap((top) =>
  readdirSync(top, { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => {
      const file = path.posix.join(top, name)
      const text = readFileSync(file, "utf8")
      const imports = [...text.matchAll(/(?:from|import\() ?"(\.[^"]+\.ts)"/g)].map(([, target]) =>
        path.posix.join(path.posix.dirname(file), target),
      )
      return { folder: top, file, text, imports }
    }),
)
const findLayer = (file) => ROWS.flat().find((folder) => file.startsWith(`${folder}/`))
const findRow = (file) => ROWS.findIndex((row) => row.includes(findLayer(file)))

test("every file lies in a known folder, and no folder is a heap", () => {
  expect(sources.length).toBeGreaterThan(100)
  expect(sources.map(({ file }) => file).filter((file) => !findLayer(file))).toEqual([])
  const folders = sources.map(({ file }) => path.dirname(file))
  const heaps = folders.filter((folder) => folders.filter((each) => each === folder).length > MOST_FILES_IN_A_FOLDER)
  expect([...new Set(heaps)]).toEqual([])
})

test("imports point one way", () => {
  const upward = sources.flatMap(({ file, imports }) =>
    imports
      .filter((target) => findLayer(target) !== findLayer(file) && findRow(target) >= findRow(file))
      .map((target) => `${file} -> ${target}`),
  )
  expect(upward).toEqual([])
})

test("no files import each other in a circle, not even for types", () => {
  // Files that import none of the remaining ones are taken away until none is left, or only circles and their importers.
  const remaining = new Map(sources.map(({ file, imports }) => [file, imports]))
  for (let before = 0; before !== remaining.size; ) {
    before = remaining.size
    for (const [file, imports] of remaining)
      if (!imports.some((target) => remaining.has(target))) remaining.delete(file)
  }
  expect([...remaining.keys()]).toEqual([])
})

test("no host is compared by id or by identity outside profiles/", () => {
  const host = "(?:opencode2?|kilo|mimo|zcode)"
  const comparison = new RegExp(
    `[=!]==? "?${host}\\b(?!\\.)|(?<!\\.)\\b${host}(?:\\.id|")? [=!]==|[=!]== ${host}\\.id|case "${host}"`,
  )
  const offenders = sources.filter(({ folder, text }) => folder !== "profiles" && comparison.test(text))
  expect(offenders.map(({ file }) => file)).toEqual([])
})

test("only runtime/process changes the process, or names a key that builds share", () => {
  const builtIn = String.raw`(?:globalThis|Bun|process(?:\.env)?|Object|Array|Promise|JSON|Reflect|\w+\.prototype)`
  const patches = [
    new RegExp(String.raw`^\s*(?:delete )?${builtIn}(?:\.\w+|\[.*\])+(?: (?:\?\?|\|\|)?= |$)`, "m"),
    new RegExp(String.raw`\b(?:assign|set|definePropert\w+|deleteProperty|setPrototypeOf|wrap)\(\s*${builtIn}[,)]`),
    /= globalThis as (?!\{ Bun\?:)/,
    /\bBun\.plugin\b[.(]|\bmock\.module\(|Symbol\.for\(["`]ocp\./,
  ]
  const inHosts = sources.filter(({ file }) => /^(runtime|loader\/host-plugin\/in-host)\//.test(file))
  // The prelude's text runs in the sandbox of a MiMo script.
  const patching = inHosts.filter(
    ({ file, text }) => !file.endsWith("/prelude.ts") && patches.some((each) => each.test(text)),
  )
  expect([...new Set(patching.map(({ file }) => findLayer(file)))]).toEqual(["runtime/process"])
})

test("docs/architecture.md has a row for each patch of the process", () => {
  const [section] = /^## Process patches$.*?^## /ms.exec(readFileSync("docs/architecture.md", "utf8"))
  expect([...section.matchAll(/^\| `(.+?)`/gm)].map(([, name]) => name).sort()).toEqual([...PATCHES].sort())
})

test("each workaround is headed by its host and versions, the behaviour, and how to see it", () => {
  const workarounds = sources.filter(({ file }) => file.includes("/workarounds/"))
  const header = /^\/\/ Host: .*(\d+\.\d+|every release).*\n(\/\/ .*\n)*\/\/ Behaviour: (.*\n\/\/ )+To see it/
  expect(workarounds.length).toBeGreaterThan(20)
  expect(workarounds.filter(({ text }) => !header.test(text)).map(({ file }) => file)).toEqual([])
})

test("docs/errors.md lists exactly the error codes that exist", () => {
  const codes = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, code]) => code))].sort()
  const thrown = codes(sources.map(({ text }) => text).join(), /"(OCP_[A-Z0-9_]+)"/g)
  expect(codes(readFileSync("docs/errors.md", "utf8"), /^\| `(OCP_\w+)`/gm)).toEqual(thrown)
})

import { execFileSync } from "node:child_process"
import { linkSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import fc from "fast-check"
import { expect, onTestFinished, test } from "vitest"
import { writeFiles } from "../../loader/fs/files.ts"
import { apply, inspectFolder, unapply } from "../../loader/package/apply.ts"
import { readAssets } from "../../loader/package/assets.ts"
import { API, snapshot } from "../cli/support.ts"

const assets = readAssets("dist/kit")

function treeWith(manifest, files) {
  const tree = mkdtempSync(path.join(tmpdir(), "ocp-tree #%-"))
  onTestFinished(() => rmSync(tree, { recursive: true }))
  const folder = path.join(tree, "node_modules/p")
  writeFiles(folder, {
    "package.json":
      typeof manifest === "string" ? manifest : JSON.stringify({ name: "p", type: "module", ...manifest }),
    ...files,
  })
  const adapt = (options = {}, from = assets) => apply(folder, from, { tree, providerShim: true, ...options })
  const evaluate = (code) => {
    const script = `console.log(JSON.stringify(await (async () => { ${code} })()))`
    return JSON.parse(
      execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: tree, env: { HOME: tree } }),
    )
  }
  return { tree, folder, adapt, evaluate }
}

test.for([
  [{ main: "a.js", exports: { ".": "./b.js", "./server": "./c.js" } }, "c.js"],
  [{ exports: { "./server": { bun: "./a.js", import: "./c.js" } } }, "c.js"],
  [{ main: "a.js", exports: { ".": "./b.js" } }, "a.js"],
  [{ exports: { types: "./x.d.ts", import: "./b.js" } }, "b.js"],
  [{ exports: ["./missing.js", "./b.js"] }, "b.js"],
  [{ main: "./lib" }, "lib/index.ts"],
  [{ main: "a" }, "a.js"],
  [{}, "index.js"],
])("the entry of %j is %s", ([manifest, entry]) => {
  const files = Object.fromEntries(["a.js", "b.js", "c.js", "index.js", "lib/index.ts"].map((file) => [file, ""]))
  expect(inspectFolder(treeWith(manifest, files).folder).points.plugin).toBe(entry)
})

test.for(["../outside.js", "/etc/hosts", "lib/../../q.js", "..\\q.js"])(
  "the entry %s is refused before any write",
  (main) => {
    const { tree, adapt } = treeWith({ main }, { "../outside.js": "" })
    const before = snapshot(tree)
    expect(adapt).toThrow("outside the package")
    expect(snapshot(tree)).toEqual(before)
  },
)

test("each plugin function runs once, in order, and other importers see the package as before", () => {
  const { adapt, evaluate } = treeWith(
    { main: "lib/main.js" },
    {
      "lib/main.js": `export * from "./more.js"; export const VERSION = "1", url = import.meta.url
      export const B = async () => ({ config: (log) => log.push("B") }), Again = B; export function helper() {} export class Thing {}
      export const same = (input) => input, strict = (text) => text.trim(), wipe = () => process.exit(9)
      export const C = async () => new (class { #name = "C"; config(log) { log.push(this.#name) } })()`,
      "lib/more.js": 'export const A = async () => ({ config: (log) => log.push("A") })',
    },
  )
  const seen = 'const p = await import("p"); return [Object.keys(p), p.url, Object.keys(await import("p/lib/more.js"))]'
  const before = evaluate(seen)
  adapt()
  expect(evaluate(seen)).toEqual(before)
  expect(
    evaluate('const log = []; await (await (await import("p/server")).default.server({})).config(log); return log'),
  ).toEqual(["A", "B", "C"])
})

test("quotes, line breaks and templates in a name or an entry stay text", () => {
  const nasty = "a\"'`$" + "{process.exit(9)}\n#?%20"
  const { adapt, evaluate } = treeWith(
    { name: nasty, version: nasty, main: `${nasty}.js` },
    { [`${nasty}.js`]: "export default async () => ({ ok: 1 })" },
  )
  adapt()
  expect(evaluate('const { id, server } = (await import("p/server")).default; return [id, await server({})]')).toEqual([
    nasty,
    { ok: 1 },
  ])
})

test("a hard-linked store and a linked checkout keep their bytes", () => {
  const { tree, folder, adapt, evaluate } = treeWith({}, { "index.js": "export default async () => ({ ok: 1 })" })
  const store = path.join(tree, "store")
  mkdirSync(store)
  for (const name of readdirSync(folder)) linkSync(path.join(folder, name), path.join(store, name))
  const before = snapshot(store)
  adapt()
  expect(snapshot(store)).toEqual(before)

  rmSync(folder, { recursive: true })
  symlinkSync("../store", folder)
  adapt()
  expect(evaluate('return (await import("p/server")).default.server({})')).toEqual({ ok: 1 })
  unapply(folder)
  expect([snapshot(store), readlinkSync(folder)]).toEqual([before, "../store"])
})

test("another build's entries are replaced, and an upgrade's own manifest is the one that counts", () => {
  const { tree, folder, adapt } = treeWith({ version: "1.0.0" }, { "index.js": `import "${API}"` })
  adapt()
  const current = snapshot(tree)
  expect([adapt({}, { ...assets, build: "0123456789ab" }), adapt(), adapt()]).toEqual([true, true, false])
  // A host may still be running on the other build's runtime.
  expect(snapshot(tree)).toMatchObject(current)
  expect(readdirSync(path.join(folder, ".ocp-entry"))).toContain("runtime-0123456789ab")

  const upgraded = '{"name":"p","version":"2.0.0","main":"two.js"}'
  writeFiles(folder, { "package.json": upgraded, "two.js": "" })
  adapt()
  expect(readFileSync(path.join(folder, ".ocp-entry/server.mjs"), "utf8")).toContain("two.js")
  unapply(folder)
  expect(readFileSync(path.join(folder, "package.json"), "utf8")).toBe(upgraded)
})

test("apply then undo gives back the same bytes", () => {
  const manifests = fc.record(
    {
      main: fc.constantFrom("index.js", "./index"),
      exports: fc.constantFrom("./index.js", { import: "./index.js" }, { "./server": "./index.js" }, null),
      engines: fc.constant({ opencode: "^1" }),
      ocp: fc.jsonValue({ maxDepth: 1 }),
    },
    { requiredKeys: [] },
  )
  const sources = fc.constantFrom(
    "",
    `import "${API}/v2/promise"`,
    `import "@opencode-ai/sdk"; export const createX = () => {}`,
    "<not>javascript",
  )
  const property = fc.property(
    manifests,
    sources,
    fc.constantFrom("", "\t", "  "),
    fc.boolean(),
    fc.boolean(),
    (manifest, source, indent, windows, provider) => {
      const text = JSON.stringify(manifest, null, indent)
      const { tree, folder, adapt } = treeWith(windows ? `\uFEFF${text.replaceAll("\n", "\r\n")}` : text, {
        "index.js": source,
      })
      const before = snapshot(tree)
      expect([adapt({ provider }), adapt({ provider }), unapply(folder), unapply(folder)]).toEqual([
        true,
        false,
        true,
        false,
      ])
      expect(snapshot(tree)).toEqual(before)
    },
  )
  fc.assert(property, { seed: 15, numRuns: 60 })
})

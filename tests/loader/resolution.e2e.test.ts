import { execFileSync, spawnSync } from "node:child_process"
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { build } from "esbuild"
import fc from "fast-check"
import { createServer } from "vite"
import { expect, onTestFinished, test } from "vitest"
import { writeFiles } from "../../conformance/files.ts"
import { pinnedProgram } from "../../conformance/programs.ts"
import { apply } from "../../loader/package/apply.ts"
import { readAssets } from "../../loader/package/assets.ts"

const assets = readAssets("dist/kit")
const PLUGIN = 'export default async () => ({ "tool.execute.before"() {} })'

function project(packages) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "ocp-resolution-")))
  onTestFinished(() => rmSync(root, { recursive: true }))
  for (const [name, files] of Object.entries(packages)) writeFiles(path.join(root, "node_modules", name), files)
  const adapt = () => {
    for (const name of Object.keys(packages))
      apply(path.join(root, "node_modules", name), assets, { tree: root, providerShim: true, inProject: true })
  }
  return { root, adapt }
}

const FILES = ["main.js", "web.js", "esm.mjs", "own.js", "util.js", "data.json", "lib.js", "lib/index.js", "lib/a.b.js"]
const MORE = ["server.js", "server/index.js", "tui.js", "only.mjs", "source.ts", "look.css", "nested/inner.js"]
const SUBPATHS = [...FILES, ...MORE].flatMap((file) => [file, file.replace(/\.\w+$/, ""), path.dirname(file)])

const target = fc.constantFrom("./main.js", "./web.js", "./esm.mjs", "./own.js")
const condition = fc.constantFrom("browser", "bun", "node", "import", "require", "module", "custom")
const { value } = fc.letrec((self) => ({
  value: fc.oneof({ maxDepth: 2 }, target, fc.array(target, { minLength: 1, maxLength: 2 }), self("conditions")),
  conditions: fc
    .tuple(fc.dictionary(condition, self("value"), { maxKeys: 3, noNullPrototype: true }), target)
    .map(([conditions, usual]) => ({ ...conditions, default: usual })),
}))
const subpaths = fc.record(
  {
    ".": value,
    "./server": value,
    "./*": fc.constantFrom("./*", "./*.js", { node: "./*.js" }),
    "./util": fc.constant(null),
  },
  { requiredKeys: ["."] },
)
const manifests = fc.record(
  {
    main: fc.constantFrom("main.js", "./main", "lib", "lib/index"),
    module: fc.constant("esm.mjs"),
    browser: fc.constantFrom("web.js", { "./main.js": "./web.js", "./util.js": "./own.js", fs: false }),
    exports: fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, value, subpaths),
  },
  { requiredKeys: ["main"] },
)

function nodeLike(program, flags) {
  const script = `import { existsSync } from "node:fs"
    import { createRequire } from "node:module"
    const { resolve } = createRequire(import.meta.url)
    const tried = (find) => { try { const file = find().replace("file://", ""); return /\\.\\w+$/.test(file) && existsSync(file) && file } catch {} }
    const both = (name) => [["import " + name, tried(() => import.meta.resolve(name))], ["require " + name, tried(() => resolve(name))]]
    console.log(JSON.stringify(Object.fromEntries(JSON.parse(process.argv[2]).flatMap(both))))`
  return async (root, specifiers) => {
    writeFiles(root, { "resolve.mjs": script })
    const args = [...flags, "resolve.mjs", JSON.stringify(specifiers)]
    return JSON.parse(
      execFileSync(await program, args, { cwd: root, env: { HOME: root }, stdio: "pipe", maxBuffer: 1e8 }),
    )
  }
}

function esbuild(options) {
  return async (root, specifiers) => {
    const found = {}
    const setup = ({ onStart, resolve }) =>
      onStart(async () => {
        for (const kind of ["import-statement", "require-call"]) {
          const results = await Promise.all(specifiers.map((name) => resolve(name, { kind, resolveDir: root })))
          for (const [index, result] of results.entries()) found[`${kind} ${specifiers[index]}`] = result.path
        }
      })
    await build({ ...options, stdin: { contents: "" }, bundle: true, write: false, plugins: [{ name: "ask", setup }] })
    return found
  }
}

async function vite(root, specifiers) {
  const options = { server: { middlewareMode: true, ws: false, watch: null }, optimizeDeps: { noDiscovery: true } }
  const server = await createServer({ ...options, root, configFile: false, logLevel: "silent" })
  const find = (name) => server.pluginContainer.resolveId(name, path.join(root, "app.js")).catch(() => {})
  const found = await Promise.all(specifiers.map(async (name) => [name, (await find(name))?.id.replace(/\?.*/, "")]))
  await server.close()
  return Object.fromEntries(found)
}

test("whatever resolved before a plugin was adapted resolves to the same file after", {
  timeout: 300_000,
}, async () => {
  const samples = fc.sample(fc.tuple(manifests, fc.subarray(MORE)), { seed: 7, numRuns: 40 })
  const packages = samples.map(([manifest, more], index) => [
    `p${index}`,
    {
      ...Object.fromEntries([...FILES, ...more].map((file) => [file, PLUGIN])),
      "package.json": { name: `p${index}`, ...manifest },
      "nested/package.json": { main: "inner.js" },
    },
  ])
  const { root, adapt } = project(Object.fromEntries(packages))
  const specifiers = packages.flatMap(([name]) => [...new Set(SUBPATHS)].map((subpath) => path.join(name, subpath)))
  const resolvers = {
    node: nodeLike(process.execPath, []),
    "node -C": nodeLike(process.execPath, ["-C", "custom", "-C", "browser"]),
    bun: nodeLike(pinnedProgram("bun"), ["--no-install"]),
    "esbuild for node": esbuild({ platform: "node" }),
    "esbuild for browsers": esbuild({ platform: "browser" }),
    vite,
  }
  const resolveAll = async () => {
    const found = {}
    for (const [name, resolve] of Object.entries(resolvers))
      for (const [asked, file] of Object.entries(await resolve(root, specifiers)))
        if (file) found[`${name}: ${asked}`] = file
    return found
  }
  const before = await resolveAll()
  for (const name of Object.keys(resolvers))
    expect(Object.keys(before).filter((key) => key.startsWith(`${name}:`)).length).toBeGreaterThan(300)

  adapt()

  const after = await resolveAll()
  // That one is how OpenCode 2.x asks for the plugin. Bun takes an ending that `exports` lacks for a slip.
  const changed = Object.keys(before).filter(
    (key) => after[key] !== before[key] && !/^bun: import p\d+\/server(\.js)?$/.test(key),
  )
  const manifestOf = (key) => JSON.stringify(samples[/ p(\d+)/.exec(key)[1]])
  expect(changed.map((key) => `${key} ${before[key]} → ${after[key]} ${manifestOf(key)}`.replaceAll(root, ""))).toEqual(
    [],
  )
  for (const [name] of packages) expect(after[`bun: import ${name}/server`]).toContain(".ocp-entry")
})

test("where Bun is led to an entry, the module keeps its exports, even for its own package", async () => {
  const { root, adapt } = project({
    plugin: {
      "package.json": { name: "plugin", type: "module", main: "index.js" },
      "index.js": `export { listen } from "plugin/server"\nexport const createStore = () => 1\n${PLUGIN}`,
      "server.js": "export const listen = () => 'listening'\nexport default 'own default'",
    },
    provider: {
      "package.json": { name: "provider", main: "index.js" },
      "index.js": "exports.createModel = () => ({ languageModel() {} })\nexports.VERSION = 1",
    },
  })
  const script = `import server, { listen } from "plugin/server"
    import * as plugin from "plugin"
    import provider, { createModel, VERSION } from "provider"
    console.log(server, listen(), Object.keys(plugin).sort(), createModel === provider.createModel, VERSION)`
  writeFiles(root, { "use.mjs": script })
  const programs = [process.execPath, await pinnedProgram("bun")]
  const run = () =>
    programs.map((each) => String(execFileSync(each, ["use.mjs"], { cwd: root, env: { HOME: root } })).trim())
  // Node has no import without an ending.
  programs.shift()
  const before = run()
  adapt()
  expect(run()).toEqual(before)
})

test.for(["nodenext", "bundler"])("tsc finds the same declarations under %s", (moduleResolution) => {
  const declare = (name) => `export declare const from: "${name}"`
  const { root, adapt } = project({
    plain: {
      "package.json": { name: "plain", main: "dist/index.js", types: "types/all.d.ts" },
      ...Object.fromEntries(["dist/index.js", "dist/deep.js", "server.js"].map((file) => [file, PLUGIN])),
      ...Object.fromEntries(
        ["types/all", "dist/deep", "server", "types/only"].map((stem) => [`${stem}.d.ts`, declare(stem)]),
      ),
    },
    mapped: {
      "package.json": { name: "mapped", main: "index.js", typesVersions: { ">=4": { "*": ["ts4/*"] } } },
      "index.js": PLUGIN,
      ...Object.fromEntries(["ts4/index", "ts4/extra"].map((stem) => [`${stem}.d.ts`, declare(stem)])),
    },
    modern: {
      "package.json": {
        name: "modern",
        exports: { ".": "./i.js", "./server": { types: "./s.d.ts", default: "./i.js" } },
      },
      "i.js": "export const createModel = () => ({ languageModel() {} })",
      ...Object.fromEntries(["i", "s"].map((stem) => [`${stem}.d.ts`, declare(stem)])),
    },
  })
  const expected = {
    plain: "types/all",
    "plain/dist/deep": "dist/deep",
    "plain/dist/deep.js": "dist/deep",
    "plain/server": "server",
    "plain/types/only": "types/only",
    mapped: "ts4/index",
    "mapped/extra": "ts4/extra",
    modern: "i",
    "modern/server": "s",
  }
  const lines = Object.entries(expected).map(
    ([name, stem], at) => `import * as m${at} from "${name}"; m${at}.from satisfies "${stem}"`,
  )
  writeFiles(root, { "use.ts": lines.join("\n") })
  const flags = ["--strict", "--noEmit", "--module", moduleResolution === "bundler" ? "esnext" : "nodenext"]
  const args = [
    path.resolve("node_modules/typescript/bin/tsc"),
    ...flags,
    "--moduleResolution",
    moduleResolution,
    "use.ts",
  ]
  const check = () => spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" })
  expect(check()).toMatchObject({ status: 0, stdout: "" })
  adapt()
  expect(check()).toMatchObject({ status: 0, stdout: "" })
})

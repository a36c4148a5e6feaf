import { posix } from "node:path"
import type { Origin } from "../../runtime/plugin/context.ts"
import type { Files } from "../fs/files.ts"
import { type Contents, mapTargets, matchSubpath, probe, type Read, toExportsMap } from "./entry-points.ts"
import { EMPTY_MODULE, inferExports } from "./implied-exports.ts"
import { createScan } from "./imports.ts"
import type { PackageInfo } from "./inspect.ts"
import { ENTRY_FOLDER, type Manifest, type Marker, type Settings } from "./manifest.ts"
import { toOrigin } from "./origin.ts"
import { holdsPlugin, holdsProvider } from "./recognize.ts"

/** What adapting one package takes. Paths are relative to the package. */
export interface Plan {
  /** The new package.json. It is written last, because it is what sends a host to the entries. */
  manifest: Manifest & { ocp: Marker }
  entries: Files
  /** Where the entries expect the files of the assets' `runtime/`. */
  runtimeFolder: string
}

type Subpaths = Record<string, unknown>

const SERVER = `${ENTRY_FOLDER}/server.mjs`
const SUBPATH = `${ENTRY_FOLDER}/subpath.mjs`
const ROOT = `${ENTRY_FOLDER}/index.mjs`

/** Whatever comes from a package enters generated code as a JSON literal. */
const literal = JSON.stringify

/** Pure: every installer feeds this one function and carries out its answer. */
export function planPackage(inspected: PackageInfo, contents: Contents, build: string, settings: Settings): Plan {
  const { manifest, original } = inspected
  const origin = toOrigin(inspected, settings)
  const runtime = nameRuntimeFolder(build)
  const root = printRootEntry(inspected, origin, runtime, findFactory(inspected, settings, contents.read))
  const subpath = printSubpathEntry(inspected, origin, runtime, contents.read)
  const published = toExportsMap(manifest) ?? inferExports(manifest, contents)
  const entries = {
    [SERVER]: printPluginEntry(inspected, origin, runtime),
    ...(root && { [ROOT]: root }),
    ...(subpath && { [SUBPATH]: subpath }),
    ...(literal(published).includes(EMPTY_MODULE) && { [EMPTY_MODULE]: printModule([]) }),
  }
  // The runtime checks `engines.opencode` itself: a fork would compare it with its own version number.
  const { opencode: _range, ...engines } = manifest.engines ?? {}
  return {
    manifest: {
      ...manifest,
      ...(origin.requires && { engines }),
      exports: buildExports(inspected, published, entries, contents.read),
      ocp: { format: 1, build, ...settings, original, supplied: [] },
    },
    entries,
    runtimeFolder: `${ENTRY_FOLDER}/${runtime}`,
  }
}

/** The name of the folder, beside the entries, that holds a build's runtime. */
export function nameRuntimeFolder(build: string): string {
  return `runtime-${build}`
}

function printPluginEntry({ points }: PackageInfo, origin: Origin, runtime: string): string {
  // MiMo reads ahead through every import that it can see, and stops at a `./x.js` that stands for `x.ts`.
  const urls = [...new Set([points.plugin, points.pluginOn2x])].map(
    (file) => `../${encodeURI(file).replace(/[#?]/g, encodeURIComponent)}`,
  )
  // On OpenCode 2.x the runtime passes an importer of its own, which evaluates the module for one project.
  const loaders = urls.map(
    (url) => `(load = (url) => import(url)) => load(new URL(${literal(url)}, import.meta.url).href)`,
  )
  return printModule([
    `import { enterPlugin } from "./${runtime}/plugin.mjs"`,
    `const entry = await enterPlugin(${literal(origin)}, new URL("..", import.meta.url), ${loaders.join(", ")})`,
    "export default entry.default",
    "export const then = entry.split",
  ])
}

/** The name under which the root entry exports an adopted provider factory, if it needs one. */
function findFactory({ points, rootExports }: PackageInfo, settings: Settings, read: Read): string | undefined {
  if (!settings.providerShim || !points.root) return undefined
  // In a project other code imports the package too, and `createStore` is no provider.
  const isProvider = settings.provider || (settings.inProject && holdsProvider(points.root, read))
  if (settings.inProject && !isProvider) return undefined
  // Hosts take the first export, in alphabetical order, that starts with "create". Nothing sorts before "create".
  const seen = rootExports?.filter((name) => /^create[\w$]*$/.test(name)).sort()[0]
  return seen ?? (isProvider ? "create" : undefined)
}

/** Hosts import the package root for a provider, and so does the second loader of OpenCode 1.x and Kilo. */
function printRootEntry(
  { points, rootExports, usesEffect }: PackageInfo,
  origin: Origin,
  runtime: string,
  factory?: string,
): string | undefined {
  const runsTwice = origin.dialect === "promise-v2" && !usesEffect && points.root === points.plugin
  if (!points.root || !(factory || runsTwice)) return undefined

  const source = literal(`../${points.root}`)
  const hasDefault = rootExports?.includes("default") ?? true
  return printModule([
    `import * as original from ${source}`,
    factory && `import { enterProvider } from "./${runtime}/provider.mjs"`,
    `export * from ${source}`,
    runsTwice ? 'export { default } from "./server.mjs"' : hasDefault && "export default original.default",
    factory && `export const ${factory} = enterProvider(${literal(origin)}, new URL("..", import.meta.url), original)`,
  ])
}

/**
 * OpenCode 2.x resolves `<name>/server` as any program on Bun does. Where that subpath has another use, this entry
 * stands in front of it, with the same exports for everyone but the host.
 */
function printSubpathEntry(
  { manifest, points }: PackageInfo,
  origin: Origin,
  runtime: string,
  read: Read,
): string | undefined {
  const { plugin, pluginOn2x: file, root, tui } = points
  if (file === root) return undefined
  const scan = createScan(read)
  const names = scan.exports(file)
  const importsItself = scan.imports([plugin, root ?? plugin, tui ?? plugin]).has(`${manifest.name}/server`)
  const isEntry = (file === plugin || names?.includes("default")) && holdsPlugin(file, manifest, read)
  // A script that exports nothing is there to be run, and the plugin should survive its failure.
  if (!importsItself && (isEntry || names?.length === 0)) return undefined
  const source = literal(`../${file}`)
  const loader = '() => import(new URL("server.mjs", import.meta.url).href)'
  return printModule([
    `import * as original from ${source}`,
    `import { enterSubpath } from "./${runtime}/subpath.mjs"`,
    `export * from ${source}`,
    `export default enterSubpath(${literal(origin)}, new URL("..", import.meta.url), original, ${loader})`,
  ])
}

/** Leads the hosts to the entries. Node, bundlers and type checkers go on finding every file that they found before. */
function buildExports({ points }: PackageInfo, published: Subpaths, entries: Files, read: Read): Subpaths {
  const toFile = (target: string): string | undefined => probe(posix.normalize(target), read)
  /** Hosts import with Bun. The entry exports all that `file` does, so it takes the place of that one file. */
  const putInFront = (file: string | undefined, entry: string, value: unknown): unknown =>
    mapTargets(value, (target) =>
      toFile(target) === file ? { bun: { import: `./${entry}`, default: target }, default: target } : target,
    )

  function server(): unknown {
    const entry = `./${SERVER}`
    let isTaken = false
    // Bun completes the file name that a pattern gives, and no other.
    const before = mapTargets(matchSubpath(published, "./server"), (target) => {
      const file = toFile(target)
      isTaken ||= file !== undefined
      return file && !posix.extname(target) ? `./${file}` : target
    })
    if (!isTaken) return entry
    const imported = entries[SUBPATH] ? putInFront(points.pluginOn2x, SUBPATH, before) : { bun: entry, default: before }
    // A classic host takes `import` only if that is a string, and else `default`, which no resolver gets to.
    return { import: typeof imported === "string" ? [imported] : imported, require: before, default: entry }
  }

  const root = entries[ROOT] && { ".": putInFront(points.root, ROOT, published["."]) }
  return { ...published, ...root, "./server": server() }
}

function printModule(lines: (string | false | undefined)[]): string {
  return `// Generated by OCP. \`ocp undo\` removes this folder.\n${lines.filter(Boolean).join("\n")}\n`
}

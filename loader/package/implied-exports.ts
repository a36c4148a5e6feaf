// A classic host finds a plugin by `exports["./server"]` or by `main`, and `main` is also what `require` loads. So a
// package with no `exports` has to be given a map, and that map must answer as resolvers did without it.

import { posix } from "node:path"
import { isRecord } from "../../runtime/util/plain.ts"
import { attempt } from "../fs/files.ts"
import { type Contents, matchSubpath } from "./entry-points.ts"
import { ENTRY_FOLDER, type Manifest, parseManifest } from "./manifest.ts"

/** What the `browser` field's `false` stands for. */
export const EMPTY_MODULE: string = `${ENTRY_FOLDER}/empty.cjs`

/** How a tool finds a file where there is no `exports`: the fields of a folder's manifest, and the endings it tries. */
interface Lookup {
  fields: string[]
  endings: string[]
}

const OF_NODE = [".js", ".json", ".node"]
const OF_BUNDLERS = [".js", ".jsx", ".tsx", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".css", ".json"]
const OF_TYPES = [".ts", ".tsx", ".d.ts"]

const NODE: Lookup = { fields: ["main"], endings: OF_NODE }
const BUNDLER: Lookup = { fields: ["main", "module"], endings: OF_BUNDLERS }
const MODULE: Lookup = { fields: ["module", "jsnext:main", "main"], endings: OF_BUNDLERS }
const BROWSER_IMPORT: Lookup = { ...MODULE, fields: ["browser", ...MODULE.fields] }
const BROWSER_REQUIRE: Lookup = { ...BUNDLER, fields: ["browser", ...BUNDLER.fields] }
const BUN_IMPORT: Lookup = { ...BUNDLER, endings: [".mjs", ...OF_BUNDLERS] }
const TYPES: Lookup = { fields: ["typings", "types", "main"], endings: OF_TYPES }

/** The tools that read these fields set the condition of the same name. */
const NAMED_ALIKE = ["react-native", "svelte", "sass", "style"]

/** The `exports` that say what a package without that field lets others import. */
export function inferExports(manifest: Manifest, contents: Contents): Record<string, unknown> {
  const files = new Set(contents.files())
  const top = manifest as Record<string, unknown>

  function findFile(name: string, { endings }: Lookup): string | undefined {
    // Compiled TypeScript is asked for by the name of its output.
    const source =
      endings === OF_NODE ? [] : [".$1ts", ".d.$1ts", ".tsx"].map((to) => name.replace(/\.([cm]?)jsx?$/, to))
    const isTypes = (file: string): boolean => /\.d\.[cm]?ts$/.test(file)
    const names = [name, ...endings.map((ending) => name + ending), ...source]
    const fits = (file: string): boolean =>
      endings === OF_TYPES ? /\.[cm]?tsx?$/.test(file) : file === name || !isTypes(file)
    return names.find((file) => files.has(file) && fits(file))
  }

  function find(subpath: string, lookup: Lookup): string | undefined {
    const findIndex = (folder: string): string | undefined => findFile(posix.join(folder, "index"), lookup)
    const file = posix.join(subpath, "package.json")
    const nested = files.has(file) && subpath !== "." && attempt(() => parseManifest(contents.read(file) ?? "", file))
    const fields = (subpath === "." ? top : nested || {}) as Record<string, unknown>
    const named = lookup.fields.flatMap((field) => (typeof fields[field] === "string" && fields[field]) || [])
    const entries = named
      .map((entry) => posix.join(subpath, entry))
      .map((entry) => findFile(entry, lookup) ?? findIndex(entry))
    return (subpath === "." ? undefined : findFile(subpath, lookup)) ?? entries.find(Boolean) ?? findIndex(subpath)
  }

  const replaced = new Map(
    Object.entries(isRecord(top.browser) ? top.browser : {}).map(([from, to]) => [
      find(posix.normalize(from), BUNDLER),
      to === false ? EMPTY_MODULE : find(posix.normalize(String(to)), BUNDLER),
    ]),
  )
  const inBrowser = (file?: string): string | undefined => file && (replaced.get(file) ?? file)

  /** Each mapping of `typesVersions`, under the condition that TypeScript sets for its range. */
  const versioned = Object.entries(isRecord(top.typesVersions) ? top.typesVersions : {}).map(
    ([range, paths]) => [`types@${range}`, isRecord(paths) ? paths : {}] as const,
  )

  function findVersionedTypes(subpath: string, paths: Record<string, unknown>): string | undefined {
    const asked = subpath === "." ? posix.normalize(String(top.typings ?? top.types ?? top.main ?? "index")) : subpath
    const targets = [matchSubpath(paths, asked) ?? []].flat()
    return targets.map((target) => find(posix.normalize(String(target)), TYPES)).find(Boolean)
  }

  function findTarget(subpath: string): unknown {
    const file = find(subpath, NODE) ?? find(subpath, BUNDLER)
    const either = (onImport?: string, onRequire?: string): unknown =>
      onImport === onRequire ? toUrl(onImport) : { import: toUrl(onImport), default: toUrl(onRequire) }
    const types = find(subpath, TYPES)
    const alike = subpath === "." ? NAMED_ALIKE.filter((field) => typeof top[field] === "string") : []
    const module = toUrl(find(subpath, MODULE))
    const browser = either(inBrowser(find(subpath, BROWSER_IMPORT)), inBrowser(find(subpath, BROWSER_REQUIRE)))
    const usual = toUrl(file)
    const special = Object.entries({
      ...Object.fromEntries(
        versioned.map(([condition, paths]) => [condition, toUrl(findVersionedTypes(subpath, paths))]),
      ),
      types: types === (file && findFile(file, TYPES)) ? undefined : toUrl(types),
      ...Object.fromEntries(alike.map((field) => [field, toUrl(find(".", { ...BUNDLER, fields: [field] }))])),
      bun: either(find(subpath, BUN_IMPORT), find(subpath, BUNDLER)),
    }).filter(([, target]) => target && target !== usual)
    // esbuild sets `module` on every platform, and yet prefers `main` for Node.
    const bundled = browser === usual && module === usual ? {} : { node: usual, browser, module }
    const conditions = { ...Object.fromEntries(special), ...(module && bundled) }
    return Object.keys(conditions).length ? { ...conditions, default: usual } : usual
  }

  const subpaths = new Set([".", ...[...files].flatMap(listSpellings)])
  for (const [, paths] of versioned)
    for (const subpath of listTypeOnlySubpaths(paths, [...subpaths])) subpaths.add(subpath)
  const listed = [...subpaths].sort().flatMap((subpath) => {
    const [key, target] = [subpath === "." ? "." : `./${subpath}`, findTarget(subpath)]
    if (!target || target === key || subpath.includes("*")) return []
    // A classic host would take a plain `./tui` for the plugin's TUI half. It passes over a list.
    return [[key, key === "./tui" ? [target] : target]]
  })
  return { ...Object.fromEntries(listed), "./*/": "./*/index.js", "./*": "./*" }
}

/** A target of `exports` is a URL. */
function toUrl(file?: string): string | undefined {
  return file && `./${file.replace(/[%#?]/g, encodeURIComponent)}`
}

/** The subpaths that may lead to a file: its name, that without an ending, its name once compiled, and its folder. */
function listSpellings(file: string): string[] {
  const stem = file.replace(/(\.d)?\.([cm]?[jt]sx?|json|node|css)$/, "")
  return [file, stem, file.replace(/(?<!\.d)\.([cm]?)tsx?$/, ".$1js"), posix.dirname(file)]
}

/** The subpaths that a mapping of `typesVersions` leads to one of `targets`. */
function listTypeOnlySubpaths(paths: Record<string, unknown>, targets: string[]): string[] {
  return Object.entries(paths).flatMap(([subpath, patterns]) =>
    [patterns].flat().flatMap((pattern) => {
      const backwards = { [posix.normalize(String(pattern))]: subpath }
      return targets.flatMap((target) => (matchSubpath(backwards, target) as string | undefined) ?? [])
    }),
  )
}

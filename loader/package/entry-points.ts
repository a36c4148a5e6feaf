import { posix } from "node:path"
import { exports as resolveExports } from "resolve.exports"
import { OcpError } from "../../profiles/error.ts"
import { isRecord } from "../../runtime/util/plain.ts"
import { attempt } from "../fs/files.ts"
import type { Manifest } from "./manifest.ts"

/** Reads a file of one package by its relative path. Undefined for a folder or a missing file. */
export type Read = (file: string) => string | undefined

/** A package's files, on disk or in an archive. */
export interface Contents {
  read: Read
  /** Their relative paths, without what installers and OCP have put there. */
  files(): string[]
}

/** The files that hosts import from a package as published, by relative path. */
export interface EntryPoints {
  /** What a classic host loads as the plugin. */
  plugin: string
  /** What OpenCode 2.x loads as the plugin. */
  pluginOn2x: string
  /** What `import "<name>"` gives, which is also the provider. */
  root?: string
  tui?: string
}

const EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".jsx"]

/** `list` gives the names in a folder of the package, and none for a file. */
export function createContents(read: Read, list: (folder: string) => string[]): Contents {
  function listFiles(name: string): string[] {
    const names = list(name)
    const own = names.filter((each) => !/^(node_modules|\.git|\.ocp-.*)$/.test(each))
    return names.length ? own.flatMap((each) => listFiles(posix.join(name, each))) : [name]
  }
  return { read, files: () => listFiles(".") }
}

export function findEntryPoints(manifest: Manifest, read: Read): EntryPoints {
  const find = (target: unknown): string | undefined => {
    if (typeof target !== "string" || !target.trim()) return undefined
    const file = posix.normalize(target.trim().replaceAll("\\", "/"))
    if (!/^(\.\.(\/|$)|\/|[a-z]:|file:)/i.test(file)) return probe(file, read)
    const message = `The entry ${JSON.stringify(target)} of ${manifest.name} lies outside the package.`
    throw new OcpError("OCP_ENTRY_OUTSIDE", message, "No host loads such a plugin. Report it to its author.")
  }
  const map = toExportsMap(manifest)
  const resolved = (subpath: string): string | undefined => map && resolveTargets(map, subpath).map(find).find(Boolean)
  const exported = (subpath: string): string | undefined => (map?.[subpath] ? resolved(subpath) : undefined)

  // The classic loader reads `import` and `default` itself, and resolves no other condition.
  const server = map?.["./server"]
  const classic = find(isRecord(server) ? (server.import ?? server.default) : server) ?? exported("./server")
  const main = find(manifest.main)
  const root = map ? exported(".") : (main ?? find("index"))
  const plugin = classic ?? main ?? root ?? find("index") ?? find("server")
  if (!plugin) {
    if (map?.["./tui"]) {
      const message = `${manifest.name} is a TUI plugin only, and OCP does not adapt those.`
      throw new OcpError("OCP_NO_ENTRY", message, "Add it with the host's own `plugin` command.")
    }
    const message = `${manifest.name} has no file that a host could load as a plugin.`
    throw new OcpError("OCP_NO_ENTRY", message, "Check the name. A plugin from git or a folder must be built first.")
  }
  const pluginOn2x = (map ? resolved("./server") : find("server")) ?? root ?? plugin
  return { plugin, pluginOn2x, root, tui: exported("./tui") }
}

/** `exports` as a map of subpaths, whichever of its short forms the package uses. */
export function toExportsMap({ exports }: Manifest): Record<string, unknown> | undefined {
  if (!exports) return undefined
  return isRecord(exports) && Object.keys(exports).some((key) => key.startsWith(".")) ? exports : { ".": exports }
}

/** What a map of subpaths holds for one of them: under its own key, or under the closest pattern with `*` filled in. */
export function matchSubpath(map: Record<string, unknown>, subpath: string): unknown {
  if (Object.hasOwn(map, subpath)) return map[subpath]
  const patterns = Object.keys(map).filter((key) => key.includes("*"))
  for (const key of patterns.sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length)) {
    const [head = "", tail = ""] = key.split("*")
    if (subpath.length < key.length || !subpath.startsWith(head) || !subpath.endsWith(tail)) continue
    const middle = subpath.slice(head.length, subpath.length - tail.length)
    return mapTargets(map[key], (target) => target.replaceAll("*", () => middle))
  }
  return undefined
}

/** A value of `exports` with each path in it replaced, under whatever conditions and fallbacks it lies. */
export function mapTargets(value: unknown, replace: (target: string) => unknown): unknown {
  if (typeof value === "string") return replace(value)
  if (Array.isArray(value)) return value.map((each) => mapTargets(each, replace))
  if (!isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([condition, each]) => [condition, mapTargets(each, replace)]))
}

/** Resolves a relative path as Bun does: as written, as TypeScript, with an extension, or as a folder. */
export function probe(file: string, read: Read): string | undefined {
  const candidates = [
    file,
    ...["ts$2", "tsx"].map((extension) => file.replace(/(\.[cm]?)js(x?)$/, `$1${extension}`)),
    ...[file, posix.join(file, "index")].flatMap((stem) => EXTENSIONS.map((extension) => stem + extension)),
  ]
  return candidates.find((candidate) => read(candidate) !== undefined)
}

function resolveTargets(exports: Record<string, unknown>, subpath: string): readonly string[] {
  // It throws where no condition matches.
  return attempt(() => resolveExports({ name: "", exports }, subpath, { conditions: ["bun"] })) ?? []
}

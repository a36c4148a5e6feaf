import { posix } from "node:path"
import { exports as resolveExports } from "resolve.exports"
import { OcpError } from "../profiles/error.ts"
import { isRecord } from "../runtime/vocabulary.ts"
import type { Manifest } from "./manifest.ts"

/** Reads a file of one package by its relative path. Undefined for a folder or a missing file. */
export type Read = (file: string) => string | undefined

/** The files that hosts import from a package as published, by relative path. */
export interface EntryPoints {
  /** What a classic host loads as the plugin. */
  plugin: string
  /** What OpenCode 2.x loads as the plugin. */
  pluginOn2x: string
  /** What `import "<name>"` gives, which is also the provider. */
  root?: string
  required?: string
  tui?: string
}

const EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".jsx"]

export function entryPointsOf(manifest: Manifest, read: Read): EntryPoints {
  const find = (target: unknown): string | undefined => {
    if (typeof target !== "string" || !target.trim()) return undefined
    const file = posix.normalize(target.trim().replaceAll("\\", "/"))
    if (!/^(\.\.(\/|$)|\/|[a-z]:|file:)/i.test(file)) return probe(file, read)
    const message = `The entry ${JSON.stringify(target)} of ${manifest.name} lies outside the package.`
    throw new OcpError("OCP_ENTRY_OUTSIDE", message, "No host loads such a plugin. Report it to its author.")
  }
  const map = exportsMapOf(manifest)
  const exported = (subpath: string, require = false): string | undefined =>
    map?.[subpath] ? targetsOf(map, subpath, require).map(find).find(Boolean) : undefined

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
  const pluginOn2x = (map ? exported("./server") : (find("server") ?? root)) ?? root ?? plugin
  return { plugin, pluginOn2x, root, required: map ? exported(".", true) : root, tui: exported("./tui") }
}

/** `exports` as a map of subpaths, whichever of its short forms the package uses. */
export function exportsMapOf({ exports }: Manifest): Record<string, unknown> | undefined {
  if (!exports) return undefined
  return isRecord(exports) && Object.keys(exports).some((key) => key.startsWith(".")) ? exports : { ".": exports }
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

function targetsOf(exports: Record<string, unknown>, subpath: string, require: boolean): readonly string[] {
  try {
    return resolveExports({ name: "", exports }, subpath, { require, conditions: require ? [] : ["bun"] }) ?? []
  } catch {
    // No condition matched.
    return []
  }
}

import { existsSync, readdirSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { HostProfile } from "../../../../profiles/types.ts"
import { configLayers, type Layer, scannedFolders } from "../../../config/layers.ts"
import { isPath, OWN_ENTRY, readPluginEntry, splitSpec } from "../../../config/spec.ts"
import { swallow } from "../../../report/trace.ts"
import type { Fields } from "../../../util/plain.ts"

/** An item of `plugin_origins`, which OpenCode 1.x adds to the config. */
interface Origin {
  spec: string | [string, Fields]
  source: string
  scope: "global" | "local"
}

/** The plugins as OpenCode 1.x lists them: with the plugin files, with each path as a URL, and each plugin once. */
export function listPluginOrigins(host: HostProfile, directory: string): Origin[] {
  const place = { cwd: directory, env: process.env }
  const layers = configLayers(host, place, swallow("reading a config"))
  const scanned = scannedFolders(host, place)
  const isInDotFolder = ({ scope, folder, file }: Layer): boolean =>
    scope !== "global" && file !== undefined && scanned.some((each) => each.folder === folder)

  function listEntries({ value, scope, folder, file }: Layer): Origin[] {
    const entries = [value.plugin ?? [], value.plugins ?? []].flat().flatMap((item) => readPluginEntry(item) ?? [])
    return entries.flatMap(({ spec, options }) => {
      if (spec === OWN_ENTRY) return []
      const resolved = isPath(spec) && !spec.startsWith("file:") ? pathToFileURL(path.resolve(folder, spec)).href : spec
      const source = scope === "global" ? folder : (file ?? `${host.envPrefix}_CONFIG_CONTENT`)
      return {
        spec: options ? [resolved, options] : resolved,
        source,
        scope: scope === "project" || !file ? "local" : "global",
      }
    })
  }

  const all = [
    ...layers.filter((layer) => layer.file && !isInDotFolder(layer)).flatMap(listEntries),
    ...scanned.flatMap(({ scope, folder }) => [
      ...layers.filter((layer) => isInDotFolder(layer) && layer.folder === folder).flatMap(listEntries),
      ...listFiles(folder).map(
        (spec): Origin => ({ spec, source: folder, scope: scope === "project" ? "local" : "global" }),
      ),
    ]),
    ...layers.filter(({ file }) => !file).flatMap(listEntries),
  ]
  const names = all
    .map(({ spec }) => (typeof spec === "string" ? spec : spec[0]))
    .map((spec) => splitSpec(spec).name ?? spec)
  return all.filter((_origin, at) => names.lastIndexOf(names[at] as string) === at)
}

function listFiles(parent: string): string[] {
  const folders = ["plugin", "plugins"].map((name) => path.join(parent, name)).filter((folder) => existsSync(folder))
  return folders.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /\.[jt]s$/.test(name) && name !== "ocp-standby.js")
      .map((name) => pathToFileURL(path.join(folder, name)).href),
  )
}

import { existsSync } from "node:fs"
import type { HostProfile } from "../../profiles/types.ts"
import type { Layer, Place } from "../../runtime/config/layers.ts"
import { type Listed, listPlugins } from "../config/plugin-list.ts"
import { readManifest, readMarker } from "../package/manifest.ts"
import { findInstalledTree } from "./layout.ts"

/** A listed plugin, and how it stands on disk. */
export interface Item {
  entry: Listed
  /** "file" is an entry that the host plugin adapts in memory at each start. "outdated" has another build's entries. */
  status: "adapted" | "outdated" | "not adapted" | "not installed" | "damaged" | "file"
  version?: string
  /** The package's folder, or the file. */
  path?: string
  error?: unknown
}

export function takeInventory(host: HostProfile, layers: Layer[], { env }: Place, build: string): Item[] {
  return listPlugins(host, layers).map((entry): Item => {
    if (entry.isFile) return { entry, status: existsSync(entry.id) ? "file" : "not installed", path: entry.id }
    try {
      const path = findInstalledTree(host, entry.spec, "plugin", env)?.package
      const manifest = path && readManifest(path)
      if (!manifest) return { entry, status: "not installed" }
      const marker = readMarker(manifest)
      const status = !marker ? "not adapted" : marker.build === build ? "adapted" : "outdated"
      return { entry, status, version: manifest.version, path }
    } catch (error) {
      return { entry, status: "damaged", error }
    }
  })
}

import { existsSync } from "node:fs"
import type { Env } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Listed } from "../config/plugin-list.ts"
import { readManifest, readMarker } from "../package/manifest.ts"
import { findInstalledTree, type Wanted } from "./layout.ts"

/** How a plugin or a provider stands on disk. */
export interface OnDisk {
  /** "file" is an entry that the host plugin adapts in memory at each start. "outdated" has another build's entries. */
  status: "adapted" | "outdated" | "not adapted" | "not installed" | "damaged" | "file"
  version?: string
  /** The package's folder, or the file. */
  path?: string
  error?: unknown
}

export function inspectListed(host: HostProfile, { id, spec, isFile }: Listed, env: Env, build: string): OnDisk {
  if (isFile) return { status: existsSync(id) ? "file" : "not installed", path: id }
  return inspectInstalled(host, { spec, role: "plugin" }, env, build)
}

export function inspectInstalled(host: HostProfile, { spec, role }: Wanted, env: Env, build: string): OnDisk {
  try {
    const path = findInstalledTree(host, spec, role, env)?.package
    const manifest = path && readManifest(path)
    if (!manifest) return { status: "not installed" }
    const marker = readMarker(manifest)
    const status = !marker ? "not adapted" : marker.build === build ? "adapted" : "outdated"
    return { status, version: manifest.version, path }
  } catch (error) {
    return { status: "damaged", error }
  }
}

// OpenCode 1.x installs the dependencies of a folder's package.json for the plugin files in it. For the files that only
// the host plugin loads, `ocp setup` installs them in the host's cache, and leaves the user's folder as it is.

import path from "node:path"
import { supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type Place, scannedFolders } from "../../runtime/config/layers.ts"
import { listCompatFolders } from "../config/plugin-files.ts"
import { isFacade } from "../package/assets.ts"
import { readManifest } from "../package/manifest.ts"
import { findTree, type Wanted } from "./layout.ts"

export function listNeededLibraries(host: HostProfile, place: Place): Wanted[] {
  const own = host.pluginApi === "2.x" ? scannedFolders(host, place).map(({ folder }) => folder) : []
  return [...own, ...listCompatFolders(host, place)].flatMap(listLibraries)
}

/** What a folder declares and does not hold itself. */
export function listLibraries(folder: string): Wanted[] {
  return [...readDeclared(folder)].flatMap(([name, spec]): Wanted[] =>
    findTree(folder, name) ? [] : [{ spec, role: "library" }],
  )
}

/** The spec of each dependency that a folder declares, by name. The plugin APIs are not among them. */
export function readDeclared(folder: string): Map<string, string> {
  const declared = Object.entries(readManifest(folder)?.dependencies ?? {})
  const libraries = declared.filter(
    ([name]) => !isFacade(name) && !supportedHosts.some((host) => host.nativePlugin === name),
  )
  const absolute = (range: string): string =>
    range.replace(/^(?:file:|(?=\.))(.*)/, (_, file) => `file:${path.resolve(folder, file)}`)
  return new Map(libraries.map(([name, range]) => [name, `${name}@${absolute(range)}`]))
}

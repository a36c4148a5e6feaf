import path from "node:path"
import { detectEol } from "../loader/config/jsonc-edit.ts"
import { createFolder, isInside, readText, removeWhole } from "../loader/fs/files.ts"
import { type Assets, facadeFiles } from "../loader/package/assets.ts"
import { parseManifest } from "../loader/package/manifest.ts"
import { HOOK_FOLDER } from "../loader/project/folder.ts"
import { tryManifest } from "../loader/project/installed.ts"
import { LOCKFILES, lockedFacades } from "./lockfile.ts"

/** An entry of a lockfile's `packages`. */
export interface LockEntry {
  resolved?: string
  dependencies?: Record<string, string>
  [field: string]: unknown
}

/**
 * A lockfile's text with `facades` in place of the APIs of those names, and no other facade. npm cannot be left to do
 * this: for a plugin that is locked already, it looks for an override's tarball in that plugin's folder. And a locked
 * facade satisfies its plugin's range, even after its tarball is gone.
 */
export function relock(text: string, file: string, facades: Record<string, LockEntry> = {}): string {
  if (!isReadable(text)) return text
  const lockfile = parseManifest(text, file) as { packages?: Record<string, LockEntry> }
  const [packages = {}, before] = [lockfile.packages, JSON.stringify(lockfile)]

  for (const { name, location, resolved } of lockedFacades(lockfile)) {
    const { dev, optional, devOptional, peer, inBundle } = packages[location] ?? {}
    const facade = facades[name]
    if (inBundle || resolved === facade?.resolved) continue
    if (facade) {
      packages[location] = { ...facade, dev, optional, devOptional, peer }
      for (const needed of Object.keys(facade.dependencies ?? {}).filter((each) => each in facades))
        packages[`node_modules/${needed}`] ??= { ...facades[needed], dev, optional, devOptional, peer }
    } else if (resolved.includes(`${HOOK_FOLDER}/`)) delete packages[location]
  }
  if (JSON.stringify(lockfile) === before) return text
  return `${JSON.stringify(lockfile, null, /^[ \t]+/m.exec(text)?.[0])}\n`.replaceAll("\n", detectEol(text))
}

/** npm takes the lockfile's word for what is installed, so the installed APIs are made what it now says. */
export function installLockedFacades(root: string, assets: Assets): void {
  for (const file of LOCKFILES) {
    const text = readText(path.join(root, file)) ?? ""
    for (const { name, location, resolved } of isReadable(text) ? lockedFacades(parseManifest(text, file)) : []) {
      const folder = path.join(root, location)
      const installed = resolved.includes(assets.build) && isInside(root, folder) && tryManifest(folder)
      if (!installed || installed.ocpFacade === assets.build) continue
      removeWhole(folder)
      createFolder(folder, facadeFiles(assets, name))
    }
  }
}

/** A lockfile with merge conflicts in it is left for npm to mend. */
function isReadable(text: string): boolean {
  return text !== "" && !text.includes("<<<<<<<")
}

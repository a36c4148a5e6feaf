import path from "node:path"
import { detectEol } from "../loader/config/jsonc-edit.ts"
import { createFolder, isInside, readText, removeWhole } from "../loader/fs/files.ts"
import { type Assets, buildFacadeFiles, isFacade } from "../loader/package/assets.ts"
import type { LockEntry, Lockfile } from "../loader/package/dependencies.ts"
import { parseManifest, tryManifest } from "../loader/package/manifest.ts"
import { HOOK_FOLDER } from "../loader/project/folder.ts"

export const LOCKFILES: string[] = ["package-lock.json", "npm-shrinkwrap.json", "node_modules/.package-lock.json"]

/** An entry that bears the name of an API package, be it a facade or the real thing. */
interface LockedApi {
  name: string
  /** Its key in `packages`. */
  location: string
  resolved: string
}

/** From all of a project's lockfiles. */
export function readLockedApis(root: string): LockedApi[] {
  return LOCKFILES.flatMap((file) => listApis(parseLockfile(readText(path.join(root, file)) ?? "", file)))
}

/**
 * A lockfile's text with `facades` in place of the APIs of those names, and no other facade. npm cannot be left to do
 * this: for a plugin that is locked already, it looks for an override's tarball in that plugin's folder. And a locked
 * facade satisfies its plugin's range, even after its tarball is gone.
 */
export function relock(text: string, file: string, facades: Record<string, LockEntry> = {}): string {
  const lockfile = parseLockfile(text, file)
  const [packages = {}, before] = [lockfile.packages, JSON.stringify(lockfile)]

  for (const { name, location, resolved } of listApis(lockfile)) {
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
  for (const { name, location, resolved } of readLockedApis(root)) {
    const folder = path.join(root, location)
    const installed = resolved.includes(assets.build) && isInside(root, folder) && tryManifest(folder)
    if (!installed || installed.ocpFacade === assets.build) continue
    removeWhole(folder)
    createFolder(folder, buildFacadeFiles(assets, name))
  }
}

/** Most lockfiles name no API, and are not worth parsing. One with merge conflicts in it is left for npm to mend. */
function parseLockfile(text: string, file: string): Lockfile {
  return text.includes("/@opencode") && !text.includes("<<<<<<<") ? (parseManifest(text, file) as Lockfile) : {}
}

function listApis({ packages = {} }: Lockfile): LockedApi[] {
  return Object.entries(packages).flatMap(([location, { resolved = "", link }]) => {
    const name = location.split("node_modules/").at(-1) ?? ""
    return isFacade(name) && !link ? { name, location, resolved } : []
  })
}

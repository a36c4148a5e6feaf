import { existsSync } from "node:fs"
import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import { attempt, filesBelow, namesIn, readText } from "../fs/files.ts"
import { isFacade } from "../package/assets.ts"
import { dependenciesOf, findPackage } from "../package/dependencies.ts"
import { ENTRY_FOLDER, markerOf, readManifest } from "../package/manifest.ts"
import type { Tree } from "./layout.ts"
import { haveSameBytes, ownFilesOf } from "./own-files.ts"
import { receiptOf } from "./place.ts"
import type { Staged } from "./staged.ts"

export interface Comparison {
  /** Whether the plugin and all that it depends on are in the old tree, whole and at the same releases. */
  isUnchanged(): boolean
  /** Whether both trees have the same release at a path such as `node_modules/zod`. */
  isSamePackage(location: string): boolean
}

/**
 * Compares an installed tree with the new one at `root`. It follows dependencies and not folders, because a host's own
 * tree also holds the real API, and is laid out differently.
 */
export function compare(old: Tree, root: string, staged: Staged): Comparison {
  const [oldHashOf, newHashOf] = [lockedHashes(old.root), lockedHashes(root)]
  const installed = receiptOf(old.root)?.files

  function isSameRelease(before: string, after: string): boolean {
    if (readManifest(before)?.version !== readManifest(after)?.version) return false
    const [oldHash, newHash] = [oldHashOf(before), newHashOf(after)]
    if (newHash) return !oldHash || oldHash === newHash
    // A folder has no hash, and its version need not change when its code does.
    if (!installed) return hasSameFiles(before, after)
    return isDeepStrictEqual(checksumsIn(installed, old.root, before), checksumsIn(staged.files, root, after))
  }

  /** For a tree that does not say what was installed. */
  function hasSameFiles(before: string, after: string): boolean {
    const own = new Set(ownFilesOf(old).map((file) => path.join(old.root, file)))
    const shipped = filesOf(before).filter((file) => !own.has(path.join(before, file)))
    return (
      publishedManifest(before) === publishedManifest(after) &&
      [...shipped, ...filesOf(after)].every((file) => haveSameBytes(path.join(before, file), path.join(after, file)))
    )
  }

  function isUnchanged(): boolean {
    const pairs = new Map([[path.join(root, "node_modules", staged.name), old.package]])
    for (const [after, before] of pairs) {
      if (!isSameRelease(before, after)) return false
      if (!filesOf(after).every((file) => existsSync(path.join(before, file)))) return false
      const declared = dependenciesOf(readManifest(after)).map(({ name }) => name)
      for (const name of [...declared, ...nestedIn(after).filter((each) => !isFacade(each))]) {
        const wanted = findPackage(name, after, root)
        const found = wanted && findPackage(name, before, old.root)
        if (wanted && !found) return false
        if (wanted && found && !readManifest(wanted)?.ocpFacade) pairs.set(wanted, found)
      }
    }
    return true
  }

  // A manifest that does not parse is a difference.
  return {
    isUnchanged: () => !!attempt(isUnchanged),
    isSamePackage: (location) =>
      !!attempt(() => isSameRelease(path.join(old.root, location), path.join(root, location))),
  }
}

/** By a package's folder: its commit or its tarball's integrity. */
function lockedHashes(root: string): (folder: string) => string | undefined {
  const lockfile = attempt(() => JSON.parse(readText(path.join(root, "package-lock.json")) ?? ""))
  return (folder) => {
    const { resolved = "", integrity } = lockfile?.packages?.[locationOf(root, folder)] ?? {}
    // For a folder, Arborist was given a tarball that holds only a manifest.
    if (resolved.startsWith("file:.ocp/")) return undefined
    return /^git.*#(\w+)/.exec(resolved)?.[1] ?? integrity
  }
}

function checksumsIn(files: Staged["files"], root: string, folder: string): [string, number][] {
  const prefix = `${locationOf(root, folder)}/`
  const inside = Object.entries(files).filter(
    ([file]) => file.startsWith(prefix) && !file.startsWith(`${prefix}node_modules/`),
  )
  return inside.map(([file, crc]) => [file.slice(prefix.length), crc])
}

function locationOf(root: string, folder: string): string {
  return path.relative(root, folder).replaceAll("\\", "/")
}

/** A package's files, without those that installers change: npm renames `.gitignore`, and OCP adapts the manifest. */
function filesOf(folder: string): string[] {
  const skipped = ["node_modules", "package.json", ENTRY_FOLDER]
  return filesBelow(folder, (file) => skipped.includes(file) || /(^|\/)\.(git|npm)ignore$/.test(file))
}

/** A folder's copy also brings what it imports without declaring it. */
function nestedIn(folder: string): string[] {
  const modules = path.join(folder, "node_modules")
  return namesIn(modules).flatMap((name) =>
    name.startsWith("@") ? namesIn(path.join(modules, name)).map((each) => `${name}/${each}`) : name,
  )
}

function publishedManifest(folder: string): string | undefined {
  return markerOf(readManifest(folder) ?? {})?.original ?? readText(path.join(folder, "package.json"))
}

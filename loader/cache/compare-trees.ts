import { existsSync } from "node:fs"
import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import { attempt, listFilesBelow, listNames, readJson, readText, toRelative } from "../fs/files.ts"
import { isFacade } from "../package/assets.ts"
import { findPackage, type Lockfile, listDependencies } from "../package/dependencies.ts"
import { ENTRY_FOLDER, readManifest, toPublished } from "../package/manifest.ts"
import type { Tree } from "./layout.ts"
import { haveSameBytes, listOwnFiles } from "./own-files.ts"
import { type Checksums, readReceipt } from "./receipt.ts"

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
export function compare(old: Tree, root: string, staged: { name: string; files: Checksums }): Comparison {
  const [findOldHash, findNewHash] = [readLockedHashes(old.root), readLockedHashes(root)]
  const installed = readReceipt(old.root)?.files

  function isSameRelease(before: string, after: string): boolean {
    if (readManifest(before)?.version !== readManifest(after)?.version) return false
    const [oldHash, newHash] = [findOldHash(before), findNewHash(after)]
    if (newHash) return !oldHash || oldHash === newHash
    // A folder has no hash, and its version need not change when its code does.
    if (!installed) return hasSameFiles(before, after)
    return isDeepStrictEqual(listChecksums(installed, old.root, before), listChecksums(staged.files, root, after))
  }

  /** For a tree that does not say what was installed. */
  function hasSameFiles(before: string, after: string): boolean {
    const own = new Set(listOwnFiles(old).map((file) => path.join(old.root, file)))
    const shipped = listFiles(before).filter((file) => !own.has(path.join(before, file)))
    const readPublished = (folder: string): string => toPublished(readText(path.join(folder, "package.json")) ?? "")
    return (
      readPublished(before) === readPublished(after) &&
      [...shipped, ...listFiles(after)].every((file) => haveSameBytes(path.join(before, file), path.join(after, file)))
    )
  }

  function isUnchanged(): boolean {
    const pairs = new Map([[path.join(root, "node_modules", staged.name), old.package]])
    for (const [after, before] of pairs) {
      if (!isSameRelease(before, after)) return false
      if (!listFiles(after).every((file) => existsSync(path.join(before, file)))) return false
      const declared = listDependencies(readManifest(after)).map(({ name }) => name)
      for (const name of [...declared, ...listNested(after).filter((each) => !isFacade(each))]) {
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
function readLockedHashes(root: string): (folder: string) => string | undefined {
  const lockfile = readJson<Lockfile>(path.join(root, "package-lock.json"))
  return (folder) => {
    const { resolved = "", integrity } = lockfile?.packages?.[toRelative(root, folder)] ?? {}
    // For a folder, Arborist was given a tarball that holds only a manifest.
    if (resolved.startsWith("file:.ocp/")) return undefined
    return /^git.*#(\w+)/.exec(resolved)?.[1] ?? integrity
  }
}

function listChecksums(files: Checksums, root: string, folder: string): [string, number][] {
  const prefix = `${toRelative(root, folder)}/`
  const inside = Object.entries(files).filter(
    ([file]) => file.startsWith(prefix) && !file.startsWith(`${prefix}node_modules/`),
  )
  return inside.map(([file, crc]) => [file.slice(prefix.length), crc])
}

/** A package's files, without those that installers change: npm renames `.gitignore`, and OCP adapts the manifest. */
function listFiles(folder: string): string[] {
  const skipped = ["node_modules", "package.json", ENTRY_FOLDER]
  return listFilesBelow(folder, (file) => skipped.includes(file) || /(^|\/)\.(git|npm)ignore$/.test(file))
}

/** A folder's copy also brings what it imports without declaring it. */
function listNested(folder: string): string[] {
  const modules = path.join(folder, "node_modules")
  return listNames(modules).flatMap((name) =>
    name.startsWith("@") ? listNames(path.join(modules, name)).map((each) => `${name}/${each}`) : name,
  )
}

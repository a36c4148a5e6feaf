import { existsSync, mkdirSync, renameSync } from "node:fs"
import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import {
  isLink,
  nameDraft,
  prune,
  readText,
  remove,
  removeWhole,
  replaceFile,
  replaceWithLink,
  viaDraft,
} from "../fs/files.ts"
import type { OnFailure } from "../fs/rollback.ts"
import { readMarker, tryManifest } from "../package/manifest.ts"
import {
  findHighestNumber,
  findInstalledTree,
  listRoles,
  locateCache,
  locateRoot,
  locateSpec,
  type Tree,
  type Wanted,
} from "./layout.ts"

/**
 * Moves a finished tree to `root`, where the host looks, in one rename, because MiMo takes any folder there for an installed
 * plugin. What was there before goes into `backupDir`. Returns the way back.
 */
export function place(tree: string, root: string, backupDir: string, cache: string): () => void {
  const old = existsSync(root) ? nameDraft(backupDir) : undefined
  mkdirSync(path.dirname(root), { recursive: true })
  if (old) renameSync(root, old)
  try {
    renameSync(tree, root)
  } catch (error) {
    // The host's own installer, which takes no lock of ours, has got there first.
    if (!existsSync(root)) throw error
  }
  return () => {
    renameSync(root, tree)
    if (old) renameSync(old, root)
    else prune(path.dirname(root), cache)
  }
}

/** A running 2.x service goes on using the tree it has loaded, and the host clears old numbers itself. */
export function locateNextRoot(host: HostProfile, folder: string): string {
  return host.cache.layout === "plain" ? folder : path.join(folder, String(findHighestNumber(folder) + 1))
}

/** The trees that a new one takes the place of, whole or damaged: the spec's own, and the second loader's. */
export function findReplacedTrees(request: Wanted & { host: HostProfile }, name: string, env: Env): Tree[] {
  const { host, spec } = request
  const roots = listRoles(host, request).map((each) => locateRoot(host, locateSpec(host, spec, each, env)))
  const trees = roots.map((root) => ({ root, package: path.join(root, "node_modules", name) }))
  return trees.filter((tree) => existsSync(tree.root) && !isLinked(tree))
}

/** Whether the package's files lie elsewhere: in the user's folder, which a host links, or in the first tree. */
export function isLinked(tree: Tree): boolean {
  return isLink(tree.package) || !!readMarker(tryManifest(tree.package))?.link
}

/** Saves a host's second loader from downloading a plugin again, and from running a second copy of it. */
export function linkSecondTree(host: HostProfile, { spec, role }: Wanted, env: Env, onFailure: OnFailure): void {
  const first = findInstalledTree(host, spec, role, env)
  if (!first || listRoles(host, { spec, role }).length === 1) return
  const second = locateSpec(host, spec, "provider", env)
  const link = path.join(second, "node_modules", spec)
  if (existsSync(link) && isLink(link)) return

  discard(second, locateCache(host, env))
  const target = path.relative(path.dirname(link), first.package)
  viaDraft(second, (draft) => replaceWithLink(path.join(draft, "node_modules", spec), target))
  onFailure(() => discard(second, locateCache(host, env)))
}

/** Without its stamp, the host would empty the cache at its next start. A higher number is a newer host's, and stays. */
export function stampCache(host: HostProfile, env: Env, onFailure: OnFailure): void {
  const { stamp } = host.cache
  if (!stamp) return
  const file = path.join(locateFolders(host, env).cache, stamp.file)
  const text = readText(file)
  if (text === stamp.text || Number(text) > Number(stamp.text)) return
  replaceFile(file, stamp.text)
  onFailure(() => (text === undefined ? remove(file) : replaceFile(file, text)))
}

/** Deletes a tree, and the folders above it that it leaves empty. */
export function discard(folder: string, cache: string): void {
  removeWhole(folder, cache)
  prune(path.dirname(folder), cache)
}

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs"
import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { splitSpec } from "../../runtime/config/spec.ts"
import {
  attempt,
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
  findInstalledTree,
  highestNumber,
  locateCache,
  locateRoot,
  locateSpec,
  type Role,
  type Tree,
} from "./layout.ts"
import type { Staged } from "./staged.ts"
import type { Wanted } from "./trees.ts"

/** Kept in a tree that OCP installed. A tree that the host installed has none. */
export interface Receipt {
  format: 1
  /** What was installed, by which the plugin's own files are known. An older OCP did not write it. */
  files: Staged["files"]
  /** Nobody asked for this tree by name: `ocp setup` installed it on the host's behalf. */
  onBehalf: boolean
}

export const RECEIPT = ".ocp/tree.json"

export function readReceipt(root: string): Partial<Receipt> | undefined {
  const text = readText(path.join(root, RECEIPT))
  return text === undefined ? undefined : (attempt(() => JSON.parse(text)) ?? {})
}

export function writeReceipt(root: string, receipt: Receipt): void {
  mkdirSync(path.dirname(path.join(root, RECEIPT)), { recursive: true })
  writeFileSync(path.join(root, RECEIPT), JSON.stringify(receipt))
}

/**
 * Moves a finished tree to where the host looks, in one rename, because MiMo takes any folder there for an installed
 * plugin. What was there before goes into `backupDir`. Returns the way back.
 */
export function place(
  host: HostProfile,
  { spec, role }: Wanted,
  tree: string,
  backupDir: string,
  env: Env,
): () => void {
  const root = nextRoot(host, locateSpec(host, spec, role, env))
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
    else prune(path.dirname(root), locateCache(host, env))
  }
}

/** A running 2.x service goes on using the tree it has loaded, and the host clears old numbers itself. */
export function nextRoot(host: HostProfile, folder: string): string {
  return host.cache.layout === "plain" ? folder : path.join(folder, String(highestNumber(folder) + 1))
}

/** The trees that a new one takes the place of, whole or damaged: the spec's own, and the second loader's. */
export function replacedTrees(order: Wanted & { host: HostProfile }, name: string, env: Env): Tree[] {
  const { host, spec, role } = order
  const roles: Role[] = hasSecondTree(host, order) ? [role, "provider"] : [role]
  const roots = roles.map((each) => locateRoot(host, locateSpec(host, spec, each, env)))
  const trees = roots.map((root) => ({ root, package: path.join(root, "node_modules", name) }))
  return trees.filter((tree) => existsSync(tree.root) && !isLinked(tree))
}

/** Whether the package's files lie elsewhere: in the user's folder, which a host links, or in the first tree. */
export function isLinked(tree: Tree): boolean {
  return isLink(tree.package) || !!readMarker(tryManifest(tree.package))?.link
}

function hasSecondTree(host: HostProfile, { spec, role }: Wanted): boolean {
  return role === "plugin" && !!host.cache.secondTree && splitSpec(spec).name === spec
}

/** Saves a host's second loader from downloading a plugin again, and from running a second copy of it. */
export function linkSecondTree(host: HostProfile, { spec, role }: Wanted, env: Env, onFailure: OnFailure): void {
  const first = findInstalledTree(host, spec, role, env)
  if (!first || !hasSecondTree(host, { spec, role })) return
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

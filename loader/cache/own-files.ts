// Some plugins keep settings, state or downloads in their own install tree. Such files are known by the receipt
// or, in the tree of a host or an older OCP, by being newer than the install.

import {
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from "node:fs"
import path from "node:path"
import { crc32 } from "node:zlib"
import { attempt, isDraft, listFilesBelow, remove, viaDraft } from "../fs/files.ts"
import { isFacade } from "../package/assets.ts"
import { ENTRY_FOLDER } from "../package/manifest.ts"
import { getPackageName, type Tree } from "./layout.ts"
import { RECEIPT, readReceipt } from "./receipt.ts"

/** In a tree: the plugin's own files for which a newer release had no place. */
export const SET_ASIDE = ".ocp-kept"

const LOCKFILE = "package-lock.json"
/** A host's installer writes these when all is unpacked, as OCP does its receipt. */
const LOCKFILES = ["node_modules/.package-lock.json", LOCKFILE]

/** The files that were made or changed in a tree since it was installed, relative to its root. */
export function listOwnFiles(tree: Tree): string[] {
  const end = installEnd(tree.root)
  // Moving a cache to another disk keeps the times of change, but every file is born again.
  const wasMoved = !end || end.birthtimeMs > end.mtimeMs + 1_000
  const installed = readReceipt(tree.root)?.files
  const manifest = `node_modules/${getPackageName(tree)}/package.json`
  const installers = [".ocp", "package.json", ...LOCKFILES, manifest]
  return listFilesBelow(tree.root, (file) => installers.includes(file) || isGenerated(file)).filter((file) => {
    const at = path.join(tree.root, file)
    const stats = lstatSync(at)
    const isNewer = Math.max(stats.mtimeMs, wasMoved ? 0 : stats.birthtimeMs) > (end?.mtimeMs ?? 0)
    if (!installed) return isNewer
    return !Object.hasOwn(installed, file) || (isNewer && stats.isFile() && crc32(readFileSync(at)) !== installed[file])
  })
}

/**
 * Gives a tree's own files to the finished tree at `root`, and leaves the old one as it is. An edit to a package that
 * has changed since would undo part of the update, so it is set aside. Returns the files that were.
 */
export function carryOwnFiles(
  old: Tree,
  root: string,
  isSamePackage: (location: string) => boolean,
  dryRun: boolean,
): string[] {
  const files = listOwnFiles(old)
  const isWhole = !!installEnd(old.root)

  function fits(file: string): boolean {
    const location = /^.*node_modules\/(@[^/]+\/)?[^@/][^/]*(?=\/)/.exec(file)?.[0]
    const taken = lstatSync(path.join(root, file), { throwIfNoEntry: false })
    if (taken) return taken.isFile() && isWhole && !!location && isSamePackage(location)
    if (!location) return true
    const manifest = `${location}/package.json`
    const isPackageGone = existsSync(path.join(old.root, manifest)) && !existsSync(path.join(root, manifest))
    return !isPackageGone || files.includes(manifest)
  }

  // All is decided before the first write, which would change the answers.
  const plan = files
    .filter((file) => !haveSameBytes(path.join(old.root, file), path.join(root, file)))
    .map((file) => ({ file, stays: attempt(() => fits(file)) }))
  for (const { file, stays } of dryRun ? [] : plan) {
    const place = stays ? file : findFreeName(`${SET_ASIDE}/${file.replace(/^node_modules\//, "")}`, [old.root, root])
    carry(path.join(old.root, file), path.join(root, place))
    markAsOwn(root, place)
  }
  return plan.flatMap(({ file, stays }) => (stays ? [] : file))
}

/** An older OCP gave all hosts hard links to one copy, so that a plugin's edit on one host showed on the others. */
export function unshareFiles(tree: Tree): void {
  const at = (file: string): string => path.join(tree.root, file)
  const isShared = (file: string): boolean => (lstatSync(at(file), { throwIfNoEntry: false })?.nlink ?? 0) > 1
  if (!isShared(LOCKFILE) || !existsSync(at(RECEIPT))) return
  const own = listOwnFiles(tree)
  const shared = listFilesBelow(tree.root, (file) => file === LOCKFILE).filter(isShared)
  // The copies are new files, so the install now ends after them.
  for (const file of [...shared, LOCKFILE, RECEIPT]) viaDraft(at(file), (draft) => copyFileSync(at(file), draft))
  for (const file of own) markAsOwn(tree.root, file)
}

/** Keeps the time of the install known when the receipt, which tells it, is about to be deleted. */
export function keepInstallTime(root: string): void {
  const seconds = Math.ceil(installEnd(root)?.mtimeMs ?? 0) / 1_000
  for (const file of LOCKFILES) attempt(() => utimesSync(path.join(root, file), seconds, seconds))
}

export function haveSameBytes(file: string, other: string): boolean {
  return !!attempt(() => readFileSync(other).equals(readFileSync(file)))
}

/** What OCP or npm makes anew for each tree. */
function isGenerated(file: string): boolean {
  const name = path.posix.basename(file)
  const inModules = file.split("node_modules/").slice(1).at(-1) ?? ""
  return name === ENTRY_FOLDER || isDraft(name) || inModules === ".bin" || isFacade(inModules)
}

/** Undefined for a tree that its installer did not finish. All its files count as the plugin's own. */
function installEnd(root: string): Stats | undefined {
  const last = [RECEIPT, ...LOCKFILES].map((file) => path.join(root, file)).find((file) => existsSync(file))
  return last ? lstatSync(last) : undefined
}

/** Some file systems keep times only to two seconds. */
function markAsOwn(root: string, file: string): void {
  const time = new Date(Math.max(Date.now(), (installEnd(root)?.mtimeMs ?? 0) + 2_000))
  lutimesSync(path.join(root, file), time, time)
}

function findFreeName(file: string, roots: string[]): string {
  return roots.some((root) => existsSync(path.join(root, file))) ? findFreeName(`${file}~`, roots) : file
}

function carry(source: string, target: string): void {
  const stats = lstatSync(source)
  mkdirSync(path.dirname(target), { recursive: true })
  remove(target)
  // With a hard link, a running plugin that has the file open goes on writing to it. A file that has links
  // already may be another host's too.
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), target)
  else if (stats.nlink === 1) attempt(() => linkSync(source, target))
  if (stats.isFile() && !existsSync(target)) copyFileSync(source, target)
}

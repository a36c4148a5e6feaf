// What OCP has to know of a host's own installer, so as to keep out of its way.

import { createHash } from "node:crypto"
import { existsSync, lstatSync, rmdirSync } from "node:fs"
import path from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { attempt, isDraft, isOwnerRunning, listPaths, readModifiedTime } from "../fs/files.ts"
import { locateCache, type Tree } from "./layout.ts"

const TIMEOUT_MS = 60_000

/** Waits while the host is installing into a folder of its cache, so as not to pull it away. */
export async function waitForHostInstall(host: HostProfile, folder: string, env: Env): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS
  while (findInstallStart(host, folder, env) && Date.now() < deadline) await delay(50)
}

/** Whether the host is still unpacking a tree. Half a package would be read wrong, and then count as adapted. */
export function isUnfinished(host: HostProfile, { root }: Tree, env: Env): boolean {
  const since = findInstallStart(host, host.cache.layout === "plain" ? root : path.dirname(root), env)
  // Arborist writes this file last, just before it announces the end.
  return since !== undefined && readModifiedTime(path.join(root, "node_modules/.package-lock.json")) < since
}

/** The folders that a failed install leaves. MiMo takes one for the plugin from then on, and never tries again. */
export function findEmptyFolders(host: HostProfile, env: Env): string[] {
  const holdsNoFile = (folder: string): boolean =>
    !!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && listPaths(folder).every(holdsNoFile)
  const top = listPaths(locateCache(host, env)).filter((folder) => !isDraft(path.basename(folder)))
  const folders = top.flatMap((folder) => (path.basename(folder).startsWith("@") ? listPaths(folder) : folder))
  return folders.filter(
    (folder) => !existsSync(`${folder}/package.json`) && holdsNoFile(folder) && !findInstallStart(host, folder, env),
  )
}

/** It removes folders only, so a tree that has just been moved in is safe from it. */
export function removeEmpty(folder: string): void {
  listPaths(folder).forEach(removeEmpty)
  attempt(() => rmdirSync(folder))
}

/** Every host keeps a lock for each install, named by a hash of the folder, with its process id inside. */
function findInstallStart(host: HostProfile, folder: string, env: Env): number | undefined {
  const locks = path.join(locateFolders(host, env).state, "locks")
  if (!existsSync(locks)) return undefined
  const name = createHash("sha1").update(`npm-install:${folder}`).digest("hex")
  const lock = path.join(locks, `${name}.lock`, "meta.json")
  return isOwnerRunning(lock) ? readModifiedTime(lock) : undefined
}

import { createHash } from "node:crypto"
import { statSync } from "node:fs"
import path from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { type Env, foldersOf } from "../profiles/folders.ts"
import type { HostProfile } from "../profiles/types.ts"
import { cacheOf } from "./cache.ts"
import { isDraft, isRunning, namesIn, readText } from "./files.ts"

const PATIENCE_MS = 60_000

/** Waits while the host's own installer is at work in a folder of its cache, so as not to pull it away. */
export async function hostInstallEnded(host: HostProfile, folder: string, env: Env): Promise<void> {
  for (const start = Date.now(); isHostInstalling(host, folder, env) && Date.now() - start < PATIENCE_MS; )
    await delay(50)
}

/** The folders that a host's failed install leaves. MiMo takes one for the plugin from then on, and never tries again. */
export function emptyFolders(host: HostProfile, env: Env): string[] {
  const holdsNoFile = (folder: string): boolean =>
    !!statSync(folder, { throwIfNoEntry: false })?.isDirectory() &&
    namesIn(folder).every((name) => holdsNoFile(path.join(folder, name)))
  const inside = (folder: string): string[] =>
    namesIn(folder).flatMap((name) => (isDraft(name) ? [] : path.join(folder, name)))
  const folders = inside(cacheOf(host, env)).flatMap((folder) =>
    path.basename(folder).startsWith("@") ? inside(folder) : folder,
  )
  return folders.filter((folder) => holdsNoFile(folder) && !isHostInstalling(host, folder, env))
}

/** Every host of the family keeps a lock for each install, named by a hash of the folder, with its process id inside. */
function isHostInstalling(host: HostProfile, folder: string, env: Env): boolean {
  const name = createHash("sha1").update(`npm-install:${folder}`).digest("hex")
  const owner = /"pid":\s*(\d+)/.exec(
    readText(path.join(foldersOf(host, env).state, "locks", `${name}.lock`, "meta.json")) ?? "",
  )
  return owner !== null && isRunning(Number(owner[1]))
}

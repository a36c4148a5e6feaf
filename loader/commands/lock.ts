import { mkdirSync, realpathSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import { locateFolders } from "../../profiles/folders.ts"
import type { Job } from "./job.ts"

/** A holder only renames and writes small files, so a lock this old has a dead owner. */
const STALE_MS = 4_000

/** Runs `action` while no other OCP command changes these hosts. */
export async function withLock<T>({ hosts, env }: Pick<Job, "hosts" | "env">, action: () => T): Promise<T> {
  const { lock } = (await import("proper-lockfile")).default
  const releases: (() => Promise<void>)[] = []
  try {
    const folders = hosts.map((host) => locateFolders(host, env).config)
    for (const folder of folders) mkdirSync(folder, { recursive: true })
    // Once each, since two hosts may share a folder by a link, and in one order, so that two commands cannot deadlock.
    for (const folder of [...new Set(folders.map((each) => realpathSync(each)))].sort()) {
      const retries = { retries: 1_200, factor: 1, minTimeout: 25, maxTimeout: 50, randomize: true }
      const options = { lockfilePath: path.join(folder, ".ocp-lock"), stale: STALE_MS, retries, onCompromised() {} }
      releases.push(await lock(folder, options))
    }
    return action()
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ELOCKED") throw cause
    const message = "Another ocp command is changing this host."
    throw new OcpError("OCP_BUSY", message, "Try again when it has ended.", { cause })
  } finally {
    for (const release of releases) await release().catch(() => {})
  }
}

import { utimesSync } from "node:fs"
import { uptime } from "node:os"
import path from "node:path"
import { attempt, readModifiedTime, removeWhole } from "./files.ts"

/**
 * A running host imports the parts of its build as it comes to need them, and the service of OpenCode 2.x runs for
 * weeks. So a build that has been replaced stays until the machine has restarted. This notes the time for `sweepBuilds`.
 */
export function retireBuild(folder: string): void {
  const now = new Date()
  attempt(() => utimesSync(folder, now, now))
}

/** Deletes those of these retired builds that no process can be using. */
export function sweepBuilds(parent: string, names: string[]): void {
  const bootedAt = Date.now() - uptime() * 1000
  for (const folder of names.map((name) => path.join(parent, name))) {
    if (readModifiedTime(folder) < bootedAt) removeWhole(folder)
  }
}

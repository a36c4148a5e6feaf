import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import path from "node:path"

/**
 * Replaces a file in one step, readable only by the user. The libraries for this install signal handlers, which a
 * plugin must not do to its host.
 */
export function writeWhole(file: string, text: string, mode = 0o600): void {
  const draft = path.join(path.dirname(file), `${crypto.randomUUID()}.tmp`)
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, text, { mode })
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
  }
}

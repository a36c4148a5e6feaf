import { existsSync, mkdirSync, renameSync } from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { nameDraft, remove, sweepDrafts } from "../loader/fs/files.ts"
import { listAncestors } from "../loader/project/folder.ts"
import { OcpError } from "../profiles/error.ts"
import { ownCache } from "../profiles/folders.ts"

/** A file under `dist/`, whether this module runs from its source or from the bundle. */
export function builtFile(name: string): string {
  const root = listAncestors(fileURLToPath(import.meta.url)).find((folder) =>
    existsSync(path.join(folder, "package.json")),
  )
  const file = path.join(root ?? "", "dist", name)
  if (existsSync(file)) return file
  throw new OcpError("OCP_NOT_BUILT", `${file} is missing.`, "Run: npm run build")
}

/**
 * A folder of the runner's cache, filled on first use. It appears whole or not at all, so processes that race for it
 * need no lock: the loser throws its copy away.
 */
export async function cached(key: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const cache = path.join(ownCache(), "conformance-1")
  const folder = path.join(cache, encodeURIComponent(key).replaceAll("%", "_"))
  if (existsSync(folder)) return folder
  sweepDrafts(cache)
  const staging = nameDraft(cache)
  mkdirSync(staging, { recursive: true })
  try {
    await fill(staging)
    renameSync(staging, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    remove(staging)
  }
  return folder
}

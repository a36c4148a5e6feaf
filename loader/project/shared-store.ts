// A package in a store that other projects share is never written to. The project's link to it is led to a folder of
// its own instead, which `apply` fills with links and entries. It stays a link, because bun would not replace a folder.

import { createHash } from "node:crypto"
import { existsSync, symlinkSync } from "node:fs"
import path from "node:path"
import { viaDraft } from "../fs/files.ts"
import { locateImplicitDependencies } from "./implicit-dependencies.ts"

/** The project's own folder for a package of a store. Until it is adapted, it is a link to that package. */
export function locateOwnFolder(root: string, shared: string): string {
  const key = createHash("sha256").update(shared).digest("hex").slice(0, 12)
  const folder = path.join(locateImplicitDependencies(root), `shared-${key}`, "node_modules", path.basename(shared))
  if (!existsSync(folder)) relink([folder], shared)
  return folder
}

export function relink(links: string[], target: string): void {
  for (const link of links) viaDraft(link, (draft) => symlinkSync(target, draft, "junction"))
}

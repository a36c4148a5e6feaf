import { existsSync } from "node:fs"
import path from "node:path"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

export function classicProject({ context, worktree }: AdapterContext): Fields {
  const vcs = existsSync(path.join(worktree, ".git")) ? "git" : undefined
  return { id: context.location.project.id, worktree, vcs, sandboxes: [], time: { created: 0, updated: 0 } }
}

import { existsSync } from "node:fs"
import path from "node:path"
import type { Project } from "@opencode-ai/sdk/v2"
import type { AdapterContext } from "../context.ts"

export function readProject({ context, worktree }: AdapterContext): Project {
  const vcs = existsSync(path.join(worktree, ".git")) ? "git" : undefined
  return { id: context.location.project.id, worktree, vcs, sandboxes: [], time: { created: 0, updated: 0 } }
}

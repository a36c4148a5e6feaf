// Some plugins name OpenCode's database or run `opencode`. The patches of this folder give such a plugin the running
// host's instead. They act on nobody else's calls, so the host and the model's commands keep the real ones.

import path from "node:path"
import { listFilesOnStack } from "../project-cwd.ts"
import { shared } from "../shared-state.ts"

/**
 * What a plugin's code takes from OpenCode by name. With "markdown", it or its installer names the skills, agents or
 * commands in OpenCode's folders. With "2.x-tables", it can read the database of 2.x by itself.
 */
export type Tie = "folders" | "markdown" | "binary" | "database" | "storage" | "2.x-tables"

/** Enough to see past `node:child_process` and a library or two. */
const FRAMES = 30
const HOST_BUNDLE = /\$bunfs|~BUN/

/** By the plugin's folder, with a separator at its end, and then by its name: plugin files share a folder. */
const tied = shared("ties.plugins.1", () => new Map<string, Map<string, Tie[]>>())

export function setTies({ root, name }: { root: string; name: string }, ties: Tie[]): void {
  const folder = path.join(root, path.sep)
  tied.set(folder, (tied.get(folder) ?? new Map()).set(name, ties))
}

/** The ties of the plugin that makes the running call. This reads the stack, so ask only about a call that matters. */
export function readCallerTies(): Tie[] {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = FRAMES
  const files = listFilesOnStack()
  Error.stackTraceLimit = stackTraceLimit
  for (const file of files) {
    // The host works for a plugin that has called its client, but is still the host.
    if (HOST_BUNDLE.test(file)) break
    const owners = [...tied].filter(([folder]) => file.includes(folder))
    if (owners.length) return owners.flatMap(([, plugins]) => [...plugins.values()].flat())
  }
  return []
}

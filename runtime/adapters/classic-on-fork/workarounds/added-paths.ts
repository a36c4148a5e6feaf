// Host: Kilo 7.7.7 (quirk `confinesAddedPaths`)
// Behaviour: Skills and instructions that a `config` hook adds are read only from inside the project.
// To see it without OCP: push the path of a plugin's own file onto `config.instructions`. The system prompt lacks its
// text.

import { homedir } from "node:os"
import path from "node:path"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext, Hook } from "../context.ts"

/** Lists of paths in a config, each with the member in which the host notes where a path came from. */
const LISTS = [
  {
    what: "skills",
    of: (config: Fields) => (config.skills as Fields | undefined)?.paths,
    origins: "skill_path_origins",
  },
  { what: "instructions", of: (config: Fields) => config.instructions, origins: "instruction_origins" },
]

/**
 * Wraps a `config` hook for a host that reads a path of unknown origin only from inside the project. What a plugin
 * ships is as trusted as its code. Any other path may have come from a project's files, so the host's rule stands.
 */
export function withOrigins(hook: Hook, { plugin, input }: AdapterContext): Hook {
  const project = input.worktree === "/" ? input.directory : input.worktree
  return async (config, none) => {
    const before = LISTS.map(({ of }) => new Set(listStrings(of(config))))
    await hook(config, none)
    for (const [at, { what, of, origins }] of LISTS.entries()) {
      for (const source of listStrings(of(config))) {
        const file = source.startsWith("~/") ? path.join(homedir(), source.slice(2)) : source
        const known = (config[origins] ?? {}) as Fields
        if (before[at]?.has(source) || known[source] || !path.isAbsolute(file) || holds(project, file)) continue
        if (holds(plugin.root, file)) config[origins] = { ...known, [source]: { trusted: true, source } }
        else
          plugin.report.problem(`path-refused:${what}`, `add ${source} to the ${what} of your global config to use it`)
      }
    }
  }
}

function holds(folder: string, file: string): boolean {
  return path.join(file, path.sep).startsWith(path.join(folder, path.sep))
}

function listStrings(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((each) => typeof each === "string") : []
}

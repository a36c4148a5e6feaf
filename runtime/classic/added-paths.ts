import { homedir } from "node:os"
import path from "node:path"
import { type Args, isRecord } from "../vocabulary.ts"
import type { Hook } from "./stage.ts"

/** Lists of paths in a config, each with the member that tells the host which folder a path may be read from. */
const LISTS = [
  { of: (config: Args) => (config.skills as Args | undefined)?.paths, origins: "skill_path_origins", root: String },
  { of: (config: Args) => config.instructions, origins: "instruction_origins", root: path.dirname },
]

/**
 * Wraps a `config` hook for a host that reads a path of unknown origin only from inside the project, which hides the
 * skills and instructions that a plugin ships. Such a path stays untrusted, and opens nothing but its own folder.
 */
export function withOrigins(hook: Hook): Hook {
  return async (config, none) => {
    const before = LISTS.map(({ of }) => new Set(stringsIn(of(config))))
    await hook(config, none)
    for (const [at, { of, origins, root }] of LISTS.entries()) {
      for (const source of stringsIn(of(config))) {
        const file = source.startsWith("~/") ? path.join(homedir(), source.slice(2)) : source
        if (before[at]?.has(source) || !path.isAbsolute(file)) continue
        const known = config[origins]
        config[origins] = { [source]: { trusted: false, source, root: root(file) }, ...(isRecord(known) && known) }
      }
    }
  }
}

function stringsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((each) => typeof each === "string") : []
}

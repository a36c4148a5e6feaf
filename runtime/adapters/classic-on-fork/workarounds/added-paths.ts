// Host: Kilo 7.7.2 to 7.7.9 (quirk `confinesAddedPaths`)
// Behaviour: Skills and instructions that a `config` hook adds are read only from inside the project.
// To see it without OCP: push the path of a plugin's own file onto `config.instructions`. The system prompt lacks its
// text.

import { existsSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import type { Hooks } from "@opencode-ai/plugin"
import type { Config } from "@opencode-ai/sdk/v2"
import { locateFolders } from "../../../../profiles/folders.ts"
import { opencode } from "../../../../profiles/opencode.ts"
import { type Fields, fields, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** Lists of paths in a config, each with the member in which Kilo notes where a path came from. */
const LISTS = [
  { what: "skills", read: (config: Config) => texts(config.skills?.paths), origins: "skill_path_origins" },
  { what: "instructions", read: (config: Config) => texts(config.instructions), origins: "instruction_origins" },
]

/**
 * What a plugin ships is as trusted as its code, and so are the skills and Markdown files of the clone that it lies in,
 * and the skills in OpenCode's global folders. Any other path that its `config` hook adds may have come from a project's
 * files, so the host's rule stands.
 */
export function addedPathHooks({ config: hook }: Hooks, { plugin, input }: AdapterContext): Hooks {
  if (!hook) return {}
  const project = input.worktree === "/" ? input.directory : input.worktree
  return {
    async config(given) {
      const config = given as Config & Fields
      const before = LISTS.map(({ read }) => new Set(read(config)))
      await hook(given)
      for (const [at, { what, read, origins }] of LISTS.entries()) {
        for (const source of read(config) ?? []) {
          const file = source.startsWith("~/") ? path.join(homedir(), source.slice(2)) : source
          const known = fields(config[origins])
          if (before[at]?.has(source) || known[source] || !path.isAbsolute(file) || holds(project, file)) continue
          const advice = `add ${source} to the ${what} of your global config to use it`
          if (isTrusted(plugin.root, file, what === "skills"))
            config[origins] = { ...known, [source]: { trusted: true, source } }
          else plugin.report.problem(`path-refused:${what}`, advice)
        }
      }
    },
  }
}

function isTrusted(root: string, file: string, isSkill: boolean): boolean {
  if (holds(root, file)) return true
  const { home, ...folders } = locateFolders(opencode)
  const global = [...Object.values(folders), path.join(home, ".opencode"), process.env.OPENCODE_CONFIG_DIR]
  const trusted = [...(isSkill ? global : []), (isSkill || file.endsWith(".md")) && findClone(root, home)]
  return trusted.some((folder) => folder && holds(folder, file))
}

/** The git checkout that a plugin lies in, or else the folder above its own. Never the home folder or an install tree. */
function findClone(root: string, home: string): string | undefined {
  if (root.split(path.sep).includes("node_modules")) return undefined
  const above: string[] = []
  for (let folder = path.resolve(root); !holds(folder, home) && !above.includes(folder); folder = path.dirname(folder))
    above.push(folder)
  const parent = above.slice(1).find((folder) => path.basename(folder) !== ".opencode")
  return above.find((folder) => existsSync(path.join(folder, ".git"))) ?? parent
}

function holds(folder: string, file: string): boolean {
  return path.join(file, path.sep).startsWith(path.join(folder, path.sep))
}

import type { Context } from "../../opencode2/context.ts"
import type { Reporter } from "../../report/reporter.ts"
import type { Fields } from "../../util/plain.ts"

/** The members of the 2.x context that no classic hook or client call can carry, by the object that holds them. */
const ABSENT = {
  ctx: ["credential", "experimental", "generate", "plugin", "reference", "rpc", "vcs", "websearch", "worktree"],
  "ctx.session": ["generate", "instructions", "move"],
  "ctx.permission": ["hook"],
  "ctx.integration": ["command", "oauth"],
  "ctx.integration.connect": ["external"],
} as const satisfies { [Path in keyof Holders]: (keyof Holders[Path])[] }

interface Holders {
  ctx: Context
  "ctx.session": Context["session"]
  "ctx.permission": Context["permission"]
  "ctx.integration": Context["integration"]
  "ctx.integration.connect": Context["integration"]["connect"]
}

/** The names of all the other members. A release that adds one fails to compile until it is served or listed above. */
type Present<Path extends keyof Holders> = Record<Exclude<keyof Holders[Path], (typeof ABSENT)[Path][number]>, unknown>

export interface Gaps {
  /** Returns `members`, on which an absent member is undefined, is not `in` it, and is reported when it is read. */
  watch<Path extends keyof Holders>(path: Path, members: Present<Path>): Fields
  /** The absent members that have been read. */
  touched(): string[]
}

export function createGaps(report: Reporter): Gaps {
  const touched = new Set<string>()
  return {
    watch(path, members) {
      const fallback = new Proxy(Object.prototype, {
        get(target, key, receiver) {
          if (typeof key === "string" && (ABSENT[path] as readonly string[]).includes(key)) {
            touched.add(`${path}.${key}`)
            report.problem(
              `absent:${path}.${key}`,
              `${path}.${key} has no counterpart here, so what relies on it is off`,
            )
          }
          return Reflect.get(target, key, receiver)
        },
      })
      return Object.setPrototypeOf(members, fallback)
    },
    touched: () => [...touched],
  }
}

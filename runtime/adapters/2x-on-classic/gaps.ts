import type { Reporter } from "../../report/reporter.ts"

/** The members of the 2.x context that no classic hook or client call can carry, by the object that holds them. */
const ABSENT: Record<string, string[]> = {
  ctx: ["credential", "experimental", "generate", "plugin", "reference", "rpc", "vcs", "websearch", "worktree"],
  "ctx.session": ["generate", "instructions", "move"],
  "ctx.permission": ["hook"],
  "ctx.integration": ["command", "oauth"],
  "ctx.integration.connect": ["external"],
}

export interface Gaps {
  /** Returns `members`, on which an absent member is undefined, is not `in` it, and is reported when it is read. */
  watch<Members extends object>(path: string, members: Members): Members
  /** The absent members that have been read. */
  touched(): string[]
}

export function createGaps(report: Reporter): Gaps {
  const touched = new Set<string>()
  return {
    watch(path, members) {
      const fallback = new Proxy(Object.prototype, {
        get(target, key, receiver) {
          if (typeof key === "string" && ABSENT[path]?.includes(key)) {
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

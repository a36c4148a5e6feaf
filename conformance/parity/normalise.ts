import { escapeRegExp } from "es-toolkit/string"
import { isRecord } from "../../runtime/util/plain.ts"
import type { Host } from "../host.ts"

/** What no two runs have in common, and what stands for it. */
const PATTERNS: [RegExp, string][] = [
  // The scripted model's call ids say at which step of its script it was.
  [/\bcall_\d+_step(\d+)_\d+/g, "call$1"],
  [/\b([a-z]{3,5})_[0-9a-f]{12}[0-9A-Za-z]{14}\b/g, "$1_?"],
  [/\bmsg_[0-9a-z]{20,}\b/g, "msg_?"],
  [/\b[0-9A-HJKMNP-TV-Z]{26}\b/g, "<ulid>"],
  [/\bevt_[\w-]+/g, "evt_?"],
  [/\b[0-9a-f]{40}\b/g, "<hash>"],
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g, "<uuid>"],
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "<date>"],
  [/\b(127\.0\.0\.1|localhost):\d+/g, "<loopback>"],
]

/** Milliseconds since 1970 have been past this since 2001. */
const EARLIEST_TIME = 1e12

/**
 * Gives a function that rewrites a value so that it can be compared with another host's. `names` has a name for each id
 * whose thing is known, so a thing that has two ids, or an id that points nowhere, stays a difference.
 */
export function createNormaliser({ box, folders }: Host, names: Map<string, string>): <T>(value: T) => T {
  const places = { project: box.project, ...folders, home: box.home, root: box.root }
  // A tool's title may be a path without its first slash.
  const paths = Object.entries(places).map(([name, path]): [string, string] => [path.slice(1), `<${name}>`])
  const known = new Map([...paths, ...names])
  const longestFirst = [...known.keys()].sort((a, b) => b.length - a.length)
  const anyKnown = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g")

  function rewrite(text: string): string {
    const named = text.replace(anyKnown, (found) => known.get(found) ?? found)
    return PATTERNS.reduce((result, [pattern, name]) => result.replace(pattern, name), named)
  }
  function normalise(value: unknown): unknown {
    if (typeof value === "string") return rewrite(value)
    if (typeof value === "number") return value > EARLIEST_TIME ? EARLIEST_TIME : value
    if (Array.isArray(value)) return value.map(normalise)
    if (!isRecord(value)) return value
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [rewrite(key), normalise(each)]))
  }
  return normalise as <T>(value: T) => T
}

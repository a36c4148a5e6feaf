import { runningVersion } from "../../profiles/detect.ts"
import { opencode, opencode2 } from "../../profiles/index.ts"
import type { PluginContext } from "../plugin/context.ts"

declare const Bun: { semver: { satisfies(version: string, range: string): boolean } } | undefined

/**
 * Checks `engines.opencode`. Only OpenCode 1.x refuses a plugin, by its own version, as it does without OCP. Elsewhere
 * OCP serves a whole major of the API and no one release, so it only warns of a range that lies outside that major.
 */
export function checkEngine({ requires, host, dialect, report }: PluginContext): void {
  if (!requires || typeof Bun === "undefined") return
  const fits = (version: string): boolean => Bun.semver.satisfies(version, requires)
  const own = runningVersion()
  if (own && fits(own)) return
  if (host.reference && dialect !== "2.x") {
    // A development build (0.x) takes every plugin.
    if (!own || own.startsWith("0.")) return
    throw new Error(`it requires OpenCode ${requires}, and this is OpenCode ${own}`)
  }
  const major = (dialect === "2.x" ? opencode2 : opencode).program.majors?.at(-1)
  if (listCandidates(requires).some((rest) => fits(`${major}.${rest}`))) return
  report.problem("engine-mismatch", `it requires OpenCode ${requires}, and is run against the API of ${major}.x`)
}

/** Minor and patch numbers, of which one fits if any does: the lowest, and those at or just past the range's bounds. */
function listCandidates(range: string): string[] {
  const bounds = [...range.matchAll(/\d+\.(\d+)(?:\.(\d+))?/g)]
  const near = bounds.flatMap(([, minor, patch = 0]) => [
    `${minor}.${patch}`,
    `${minor}.${Number(patch) + 1}`,
    `${Number(minor) + 1}.0`,
  ])
  return ["0.0", ...near]
}

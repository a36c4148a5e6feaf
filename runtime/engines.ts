import { runningVersion } from "../profiles/detect.ts"
import { opencode, opencode2 } from "../profiles/index.ts"
import type { Guest } from "./guest.ts"

declare const Bun: { semver: { satisfies(version: string, range: string): boolean } } | undefined

/** Holds `engines.opencode` to the OpenCode release that the plugin is shown, and not to a fork's own number. */
export function checkEngine({ requires, host, dialect }: Guest): void {
  if (!requires || typeof Bun === "undefined") return
  const shown = dialect === "2.x" ? opencode2 : opencode
  const own = host.program.majors ? [runningVersion() ?? host.program.version] : []
  const versions = host.pluginApi === shown.pluginApi && own.length ? own : [shown.program.version, ...own]
  // Like OpenCode, a development build (0.x) takes every plugin.
  if (versions.some((version) => version.startsWith("0.") || Bun.semver.satisfies(version, requires))) return
  throw new Error(`it requires OpenCode ${requires}, and this host serves OpenCode ${versions[0]}`)
}

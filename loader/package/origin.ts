import type { Origin } from "../../runtime/plugin/context.ts"
import type { PackageInfo } from "./inspect.ts"
import type { Settings } from "./manifest.ts"

/** What the runtime has to know about a plugin before it imports it. */
export function toOrigin(
  inspected: Pick<PackageInfo, "manifest" | "dialect" | "forks" | "ties" | "differences">,
  settings: Settings,
): Origin {
  const { manifest, dialect, forks } = inspected
  const { name = "plugin", version, engines } = manifest
  // In a plugin for a fork, the range is one of that fork's versions.
  const requires = !forks && typeof engines?.opencode === "string" ? engines.opencode : undefined
  // A plugin for a fork that names OpenCode means the real one.
  const ties = !forks && inspected.ties.length ? inspected.ties : undefined
  const differences = !forks && inspected.differences.length ? inspected.differences : undefined
  const { hint, providerShim } = settings
  return { name, version, dialect, forks, ties, differences, requires, hint, providerShim }
}

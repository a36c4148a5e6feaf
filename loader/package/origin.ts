import type { Origin } from "../../runtime/plugin/context.ts"
import type { PackageInfo } from "./inspect.ts"
import type { Settings } from "./manifest.ts"

/** What the runtime has to know about a plugin before it imports it. */
export function toOrigin(inspected: Pick<PackageInfo, "manifest" | "dialect" | "forks">, settings: Settings): Origin {
  const { manifest, dialect, forks } = inspected
  const { name = "plugin", version, engines } = manifest
  // In a plugin for a fork, the range is one of that fork's versions.
  const requires = !forks && typeof engines?.opencode === "string" ? engines.opencode : undefined
  return { name, version, dialect, forks, requires, hint: settings.hint, providerShim: settings.providerShim }
}

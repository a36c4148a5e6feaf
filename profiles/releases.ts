import type { HostProfile } from "./types.ts"

/** The profile of one release. An unknown version and a development build (0.0.0-…) count as the pinned release. */
export function forRelease(profile: HostProfile, version: string | undefined): HostProfile {
  if (!version || version.startsWith("0.0.0")) return profile
  let resolved = profile
  for (const { from, before, quirks, capabilities, hooks, extraTools } of profile.releases ?? []) {
    if ((from && isOlder(version, from)) || (before && !isOlder(version, before))) continue
    resolved = {
      ...resolved,
      quirks: { ...resolved.quirks, ...quirks },
      capabilities: { ...resolved.capabilities, ...capabilities },
      hooks: hooks ?? resolved.hooks,
      extraTools: extraTools ? { ...resolved.extraTools, ...extraTools } : resolved.extraTools,
    }
  }
  return resolved
}

/** A prerelease counts as its release. This runs at each start of a host, where loading `semver` would show. */
function isOlder(version: string, than: string): boolean {
  const pad = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(8, "0"))
  return pad(version) < pad(than)
}

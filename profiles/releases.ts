import type { HostProfile } from "./types.ts"

/** The profile of one release. Anything else counts as the pinned release. */
export function forRelease(profile: HostProfile, version: string | undefined): HostProfile {
  if (!isRelease(version)) return profile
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

/** False for an unknown version and for a development build (0.0.0-…). */
export function isRelease(version: string | undefined): version is string {
  return !!version && !version.startsWith("0.0.0")
}

/** A prerelease counts as its release. This runs at each start of a host, where loading `semver` would show. */
export function isOlder(version: string, than: string): boolean {
  const pad = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(8, "0"))
  return pad(version) < pad(than)
}

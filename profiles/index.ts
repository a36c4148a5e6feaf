import { kilo } from "./kilo.ts"
import { mimo } from "./mimo.ts"
import { opencode } from "./opencode.ts"
import { opencode2 } from "./opencode2.ts"
import type { HostId, HostProfile } from "./types.ts"
import { unknown, zcode } from "./unsupported.ts"

export type * from "./types.ts"
export { kilo, mimo, opencode, opencode2, unknown, zcode }

export const profiles: Record<Exclude<HostId, "unknown">, HostProfile> = { opencode, opencode2, kilo, mimo, zcode }

/** The hosts that can run plugins. */
export const supportedHosts: HostProfile[] = Object.values(profiles).filter((profile) => profile.pluginApi !== "none")

export function profileOf(id: string | undefined): HostProfile | undefined {
  return Object.values(profiles).find((profile) => profile.id === id)
}

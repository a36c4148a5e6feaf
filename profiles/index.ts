import { kilo } from "./kilo.ts"
import { mimo } from "./mimo.ts"
import { opencode } from "./opencode.ts"
import { opencode2 } from "./opencode2.ts"
import type { HostProfile } from "./types.ts"
import { unknown } from "./unknown.ts"
import { zcode } from "./zcode.ts"

export type * from "./types.ts"
export { kilo, mimo, opencode, opencode2, unknown, zcode }

/** Every host, by its id. This is the only list of them. */
export const profiles = { opencode, opencode2, kilo, mimo, zcode } satisfies Record<string, HostProfile>

/** The hosts that can run plugins. */
export const supportedHosts: HostProfile[] = Object.values(profiles).filter((profile) => profile.pluginApi !== "none")

export function profileOf(id: string | undefined): HostProfile | undefined {
  return Object.values(profiles).find((profile) => profile.id === id)
}

/** Whether a package lies in the npm scope of a host's makers, such as `@kilocode`. */
export function isInHostScope(name: string): boolean {
  const scope = /^@[^/]+\//.exec(name)?.[0]
  return scope !== undefined && supportedHosts.some(({ nativePlugin }) => nativePlugin.startsWith(scope))
}

/** Provider packages that hosts carry inside their binary, or that need no adoption because the AI SDK wrote them. */
export function isBundledProvider(name: string): boolean {
  return (
    isInHostScope(name) || /^(@(ai-sdk|openrouter)\/.+|(gitlab-ai|venice-ai-sdk)-provider|github-copilot)$/.test(name)
  )
}

import type { Env } from "../../profiles/folders.ts"
import { opencode } from "../../profiles/opencode.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type PatchReporter, reportPatch } from "./self-check.ts"

export const BRIDGE_SWITCH = "OPENCODE_COMPAT_PATH_BRIDGE"

/** What follows the prefix. Only paths and switches: inline config, server logins and tokens can hold secrets. */
export const BRIDGED_KEYS: string[] = [
  "CONFIG",
  "CONFIG_DIR",
  "TUI_CONFIG",
  "DB",
  "MODELS_PATH",
  "GIT_BASH_PATH",
  "CLIENT",
  "DISABLE_PROJECT_CONFIG",
  "DISABLE_CLAUDE_CODE",
]

/**
 * With the bridge on, a read of an unset `OPENCODE_*` variable gives the host's own. The values go on the prototype of
 * the environment, where a read finds them and no copy does: a real OpenCode that is started from this host must not
 * take the host's config and database for its own.
 */
export function bridgeEnvironment(
  { host, report }: { host: HostProfile; report: PatchReporter },
  env: Env = process.env,
): void {
  if (!isBridgeOn(env)) return
  const missing = Object.entries(listFallbacks(host, env))
  if (!missing.length) return
  const hidden = missing.map(([name, value]) => [name, { value, writable: true }])
  Reflect.setPrototypeOf(env, Object.create(Object.getPrototypeOf(env), Object.fromEntries(hidden)))
  const isAnswered = missing.every(([name, value]) => env[name] === value)
  if (!isAnswered) reportPatch(report, "env-bridge", "plugins find OpenCode's variables unset")
}

export function isBridgeOn(env: Env): boolean {
  return /^(1|true)$/i.test(env[BRIDGE_SWITCH] ?? "")
}

/** The unset variables that the bridge would answer for, with their values. */
export function listFallbacks(host: HostProfile, env: Env): Record<string, string> {
  const pairs = BRIDGED_KEYS.map((key) => [`${opencode.envPrefix}_${key}`, env[`${host.envPrefix}_${key}`]] as const)
  return Object.fromEntries(pairs.flatMap(([name, value]) => (value && env[name] === undefined ? [[name, value]] : [])))
}

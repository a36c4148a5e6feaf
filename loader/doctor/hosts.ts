import { hasRunHere } from "../../profiles/detect.ts"
import { OcpError } from "../../profiles/error.ts"
import type { Env } from "../../profiles/folders.ts"
import { profileOf, profiles } from "../../profiles/index.ts"
import { type FoundHost, findHosts, findPrograms, type VersionOf } from "../../profiles/installed.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Finding } from "./types.ts"

/** `findHosts`, except that an OpenCode that does not give its version, or a wrong variable, hides no other host. */
export async function findHostsToCheck(
  named: HostProfile[],
  env: Env,
  versionOf: VersionOf,
  findings: Finding[],
): Promise<FoundHost[]> {
  try {
    return await withPrograms(await findHosts(named, env, versionOf), env, versionOf)
  } catch (error) {
    if (!(error instanceof OcpError)) throw error
    const homeVariables = Object.values(profiles).map(({ paths }) => paths.homeVariable)
    const variables = error.code === "OCP_RELATIVE_HOME" ? homeVariables : ["OPENCODE_VERSION", "OPENCODE_BIN"]
    const wrong = variables.find((name) => name && env[name])
    const message = wrong ? error.message : `${error.message} Say which: v1 or v2.`
    const fix = wrong ? `unset ${wrong}` : "export OPENCODE_VERSION=v1"
    findings.push({ code: "host-unclear", severity: "error", message, fix })
    if (wrong) return findHostsToCheck(named, { ...env, [wrong]: undefined }, versionOf, findings)

    // A pin spares the question to the executable. Then only their folders speak for the two OpenCodes.
    const others = await findHostsToCheck(named, { ...env, OPENCODE_VERSION: "v1" }, versionOf, findings)
    if (named.length || profileOf(env.OPENCODE_COMPAT_HOST)) return others
    const generations = Object.values(profiles).filter((each) => each.program.majors && hasRunHere(each, env))
    return [
      ...generations.map((profile): FoundHost => ({ profile, source: "config" })),
      ...others.filter(({ profile }) => !profile.program.majors),
    ]
  }
}

/** Adds the executable to a host that was named, since doctor reports its version. */
async function withPrograms(hosts: FoundHost[], env: Env, versionOf: VersionOf): Promise<FoundHost[]> {
  const named = hosts.filter(({ source }) => source === "flag" || source === "env").map(({ profile }) => profile)
  const programs = await findPrograms(named, env, versionOf)
  return hosts.map((host) => ({ ...programs.find(({ profile }) => profile === host.profile), ...host }))
}

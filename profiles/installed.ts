import { existsSync, statSync } from "node:fs"
import path from "node:path"
import { findGeneration, hasRunHere, programName } from "./detect.ts"
import { OcpError } from "./error.ts"
import type { Env } from "./folders.ts"
import { profileOf, profiles, unknown } from "./index.ts"
import type { HostProfile } from "./types.ts"
import { refusal } from "./unsupported.ts"

export interface FoundHost {
  profile: HostProfile
  /** "pin" is `OPENCODE_VERSION`, "hint" is the name of `OPENCODE_BIN`, and "config" is the host's folders alone. */
  source: "flag" | "env" | "pin" | "hint" | "binary" | "config"
  /** The executable, where one was found. */
  program?: string
}

/** Gives the version of an executable, or undefined when its answer cannot be read. */
export type VersionOf = (program: string) => Promise<string | undefined>

const all = Object.values(profiles)
const generations = all.filter((profile) => profile.program.majors)

/** The hosts named by `--host`, else by `OPENCODE_COMPAT_HOST`, else every one on the PATH or with folders in this home. */
export async function findHosts(named: HostProfile[], env: Env, versionOf: VersionOf): Promise<FoundHost[]> {
  // A host that is named is taken on trust: no program is started to ask it.
  if (named.length) return [...new Set(named)].map((profile) => ({ profile, source: "flag" }))
  if (env.OPENCODE_COMPAT_HOST) return [{ profile: profileOf(env.OPENCODE_COMPAT_HOST) ?? unknown, source: "env" }]

  const programs = await findPrograms(all, env, versionOf)
  const hasOpenCode = programs.some(({ profile }) => profile.program.majors)
  return all.flatMap((profile): FoundHost[] => {
    const seen = programs.find((host) => host.profile === profile)
    if (seen) return [seen]
    return !(profile.program.majors && hasOpenCode) && hasRunHere(profile, env) ? [{ profile, source: "config" }] : []
  })
}

/** Those of these hosts whose executable can be found. */
export async function findPrograms(hosts: HostProfile[], env: Env, versionOf: VersionOf): Promise<FoundHost[]> {
  const openCodes = hosts.some((profile) => profile.program.majors) ? await findOpenCodes(env, versionOf) : []
  return hosts.flatMap((profile): FoundHost[] => {
    if (profile.program.majors) return openCodes.filter((host) => host.profile === profile).slice(0, 1)
    const [program] = findOnPath(profile.program.names, env)
    return program ? [{ profile, source: "binary", program }] : []
  })
}

/** The hosts that a command may write to. With none, or with a named one that runs no plugins, it throws the reason. */
export function servable(hosts: FoundHost[]): HostProfile[] {
  const served = hosts.filter(({ profile }) => profile.pluginApi !== "none")
  const refused = hosts.find((host) => !served.includes(host) && (!served.length || host.source === "flag"))
  if (served.length && !refused) return served.map((host) => host.profile)
  const { message, hint } = refusal(refused?.profile ?? unknown)
  const variable =
    refused?.source === "env" && refused.profile === unknown ? "OPENCODE_COMPAT_HOST names no host. " : ""
  throw new OcpError("OCP_NO_HOST", variable + message, hint)
}

/** Which OpenCodes are installed? Both are named `opencode`, so: a pin, then the binary hint, then `--version`. */
async function findOpenCodes(env: Env, versionOf: VersionOf): Promise<FoundHost[]> {
  const hint = "Set OPENCODE_VERSION to v1 or v2, or OPENCODE_BIN to the executable."
  const names = [...new Set(generations.flatMap((profile) => profile.program.names))]
  const given = env.OPENCODE_BIN && (findOnPath([env.OPENCODE_BIN], env)[0] ?? env.OPENCODE_BIN)
  const programs = given ? [given] : findOnPath(names, env)

  if (env.OPENCODE_VERSION) {
    const major = Number.parseInt(env.OPENCODE_VERSION.replace(/^v/i, ""), 10)
    const profile = generations.find((each) => each.program.majors?.includes(major))
    if (profile) return [{ profile, source: "pin", program: given || findOnPath(profile.program.names, env)[0] }]
    throw new OcpError("OCP_HOST_VERSION", `OPENCODE_VERSION is "${env.OPENCODE_VERSION}", which is no OpenCode.`, hint)
  }
  return Promise.all(
    programs.map(async (program): Promise<FoundHost> => {
      const [only, ...others] = generations.filter((profile) => profile.program.names.includes(programName(program)))
      if (only && !others.length) return { profile: only, source: given ? "hint" : "binary", program }
      const profile = findGeneration(generations, await versionOf(program))
      if (profile) return { profile, source: "binary", program }
      const message = `\`${program} --version\` did not say whether it is OpenCode 1.x or 2.x.`
      throw new OcpError("OCP_HOST_VERSION", message, hint)
    }),
  )
}

/** The first executable on the PATH for each name. */
export function findOnPath(names: string[], env: Env): string[] {
  const folders = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter(Boolean)
  const extensions = process.platform === "win32" ? [".exe", ".cmd"] : [""]
  return names.flatMap((name) => {
    const files = folders.flatMap((folder) => extensions.map((extension) => path.resolve(folder, name + extension)))
    return files.find((file) => existsSync(file) && statSync(file).isFile()) ?? []
  })
}

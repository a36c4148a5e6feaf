import { existsSync } from "node:fs"
import { foldersOf } from "./folders.ts"
import { opencode2, profileOf, profiles, unknown } from "./index.ts"
import type { HostId, HostProfile } from "./types.ts"
import { refusal } from "./unsupported.ts"

export interface DetectOptions {
  env?: Record<string, string | undefined>
  execPath?: string
  argv?: string[]
  execArgv?: string[]
  pid?: number
  /** The host that an install tree was made for. Any live sign beats it. */
  hint?: string
}

export interface Detection {
  id: HostId
  profile: HostProfile
  source: "env" | "binary" | "pid" | "hint" | "config" | "none"
  supported: boolean
  /** The doctor text, when the host is not supported. */
  message?: string
}

/** Which host is this process? By `OPENCODE_COMPAT_HOST`, the running program, then the only host with a config folder. */
export function detect(options: DetectOptions = {}): Detection {
  const live = detectRunning(options)
  if (live.source !== "none") return live
  const configured = Object.values(profiles).filter((profile) => hasRunHere(profile, options.env))
  const [only] = configured
  return only && configured.length === 1 ? found(only, "config") : live
}

/** `detect` without the look at folders, which says what is installed and not what is running. */
export function detectRunning(options: DetectOptions = {}): Detection {
  const { env = process.env, execPath = process.execPath, argv = process.argv, pid = process.pid } = options
  if (env.OPENCODE_COMPAT_HOST) return found(profileOf(env.OPENCODE_COMPAT_HOST) ?? unknown, "env")

  // Child processes inherit markers such as OPENCODE=1, and later arguments hold the user's prompt. Neither counts.
  const running = programName(execPath)
  const program = /^(node|bun)$/.test(running) ? programName(argv[1] ?? "") : running
  const named = Object.values(profiles).filter((profile) => profile.program.names.includes(program))
  const byName = generationOf(named, runningVersion(options.execArgv)) ?? named[0]
  if (byName) return found(byName, "binary")

  const byPid = Object.values(profiles).find((profile) => env[`${profile.envPrefix}_PID`] === String(pid))
  if (byPid) return found(byPid, "pid")
  const hinted = profileOf(options.hint)
  return hinted ? found(hinted, "hint") : found(unknown, "none")
}

/** Whether the host has left its folders in this home. The two OpenCodes share all but their plugin cache. */
export function hasRunHere(profile: HostProfile, env: DetectOptions["env"] = process.env): boolean {
  const { home, config, cache } = foldersOf(profile, env)
  if (profile.paths.dotHome) return existsSync(`${home}/${profile.paths.dotHome}`)
  const newer = existsSync(`${config}/service.json`) || existsSync(`${cache}/${opencode2.cache.folder}`)
  if (profile === opencode2) return newer
  return existsSync(config) && (!profile.program.majors || !newer || existsSync(`${cache}/${profile.cache.folder}`))
}

/** npm's launchers start a host as `.kilo` or `kilo.exe`. */
export function programName(file: string): string {
  return (file.split(/[\\/]/).pop() ?? "").replace(/^\.|\.(exe|cmd|[cm]?js)$/gi, "").toLowerCase()
}

/** The release of the running host, which its executable passes to Bun as a user agent. */
export function runningVersion(execArgv: string[] = process.execArgv): string | undefined {
  return versionIn(execArgv.find((argument) => argument.startsWith("--user-agent=")) ?? "")
}

export function versionIn(text: string): string | undefined {
  return /\d+\.\d+\.\d+(?:-[\w.-]+)?/.exec(text)?.[0]
}

/** Among hosts that share an executable's name, the one that a version number belongs to. */
export function generationOf(named: HostProfile[], version: string | undefined): HostProfile | undefined {
  return named.find((profile) => profile.program.majors?.includes(Number.parseInt(version ?? "", 10)))
}

function found(profile: HostProfile, source: Detection["source"]): Detection {
  const supported = profile.pluginApi !== "none"
  return { id: profile.id, profile, source, supported, ...(supported ? {} : { message: refusal(profile).message }) }
}

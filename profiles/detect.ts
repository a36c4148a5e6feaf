import { existsSync } from "node:fs"
import { locateFolders } from "./folders.ts"
import { opencode, opencode2, profileOf, profiles, unknown } from "./index.ts"
import { forRelease } from "./releases.ts"
import type { HostId, HostProfile } from "./types.ts"
import { refusal } from "./unsupported.ts"

export interface DetectOptions {
  env?: Record<string, string | undefined>
  execPath?: string
  argv?: string[]
  execArgv?: string[]
  pid?: number
  versions?: Record<string, string | undefined>
  /** The host that an install tree was made for. Any live sign beats it. */
  hint?: string
}

export interface Detection {
  id: HostId
  /** That of the running release, where the program tells its version. */
  profile: HostProfile
  source: "env" | "binary" | "pid" | "hint" | "config" | "none"
  supported: boolean
  /** The doctor text, when the host is not supported. */
  message?: string
}

/** Which host is this process? By the running program, `OPENCODE_COMPAT_HOST`, then the only host with a config folder. */
export function detect(options: DetectOptions = {}): Detection {
  const live = detectRunning(options)
  if (live.source !== "none") return live
  const configured = Object.values(profiles).filter((profile) => hasRunHere(profile, options.env))
  const [only] = configured
  return only && configured.length === 1 ? toDetection(only, "config") : live
}

/** `detect` without the look at folders, which says what is installed and not what is running. */
export function detectRunning(options: DetectOptions = {}): Detection {
  const { env = process.env, pid = process.pid } = options
  const running = recognizeProgram(options)
  if (running) return toDetection(running, "binary")

  // Child processes inherit markers such as OPENCODE=1, so only one that names this very process counts.
  const byPid = Object.values(profiles).find((profile) => env[`${profile.envPrefix}_PID`] === String(pid))
  if (byPid) return toDetection(byPid, "pid")
  // The variable is inherited too: one that was set for another host must not beat what this process shows.
  if (env.OPENCODE_COMPAT_HOST) return toDetection(profileOf(env.OPENCODE_COMPAT_HOST) ?? unknown, "env")
  const hinted = profileOf(options.hint)
  return hinted ? toDetection(hinted, "hint") : toDetection(unknown, "none")
}

function recognizeProgram(options: DetectOptions): HostProfile | undefined {
  const { env = process.env, execPath = process.execPath, argv = process.argv, versions = process.versions } = options
  const all = Object.values(profiles)
  // The user agent is built into the executable, so it holds under any file name, such as the desktop's `opencode-cli`.
  const agent = readUserAgent(options.execArgv).split("/")
  const byAgent = all.filter((profile) => profile.paths.app === agent[0])
  const version = runningVersion(options.execArgv)
  // Only 2.x puts a channel before its version, which also tells its development builds (0.0.0-…) from those of 1.x.
  const named = agent.length > 2 && byAgent.includes(opencode2) ? opencode2 : findGeneration(byAgent, version)
  if (byAgent[0]) return forRelease(named ?? byAgent[0], version)

  // The desktop app of 1.x runs the server inside Electron, on Node, under a name that differs on each platform.
  if (versions.electron && env.OPENCODE_CLIENT === "desktop") return opencode
  // Arguments after the script hold the user's prompt.
  const running = programName(execPath)
  const program = /^(node|bun)$/.test(running) ? programName(argv[1] ?? "") : running
  return all.find((profile) => profile.program.names.includes(program))
}

/** Whether the host has left its folders in this home. The two OpenCodes share all but their plugin cache. */
export function hasRunHere(profile: HostProfile, env: DetectOptions["env"] = process.env): boolean {
  const { home, config, cache } = locateFolders(profile, env)
  if (profile.paths.dotHome) return existsSync(`${home}/${profile.paths.dotHome}`)
  const newer = existsSync(`${config}/service.json`) || existsSync(`${cache}/${opencode2.cache.folder}`)
  if (profile === opencode2) return newer
  return existsSync(config) && (!profile.program.majors || !newer || existsSync(`${cache}/${profile.cache.folder}`))
}

/** npm's launchers start a host as `.kilo` or `kilo.exe`. */
export function programName(file: string): string {
  return (file.split(/[\\/]/).pop() ?? "").replace(/^\.|\.(exe|cmd|[cm]?js)$/gi, "").toLowerCase()
}

/** The release of the running host. */
export function runningVersion(execArgv?: string[]): string | undefined {
  return extractVersion(readUserAgent(execArgv))
}

/** What a host's executable passes to Bun, such as `kilo/7.7.7` or `opencode/latest/2.2.5/cli`. */
function readUserAgent(execArgv: string[] = process.execArgv): string {
  const flag = "--user-agent="
  return execArgv.find((argument) => argument.startsWith(flag))?.slice(flag.length) ?? ""
}

export function extractVersion(text: string): string | undefined {
  return /\d+\.\d+\.\d+(?:-[\w.-]+)?/.exec(text)?.[0]
}

/**
 * Among hosts that share an executable's name, oldest first, the one that a version number belongs to. A major that is
 * newer than them all is nearest to the last.
 */
export function findGeneration(named: HostProfile[], version: string | undefined): HostProfile | undefined {
  const major = Number.parseInt(version ?? "", 10)
  return named.findLast((profile) => profile.program.majors?.some((known) => known <= major))
}

function toDetection(profile: HostProfile, source: Detection["source"]): Detection {
  const supported = profile.pluginApi !== "none"
  return { id: profile.id, profile, source, supported, ...(supported ? {} : { message: refusal(profile).message }) }
}

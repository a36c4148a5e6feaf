import { homedir } from "node:os"
import path, { type PlatformPath } from "node:path"
import { OcpError } from "./error.ts"
import type { HostProfile } from "./types.ts"

export type Env = Record<string, string | undefined>

export interface Folders {
  home: string
  config: string
  data: string
  cache: string
  state: string
}

/** A host's folders, computed as the host does. All hosts use the XDG layout on every platform. */
export function locateFolders(profile: HostProfile, env: Env = process.env, paths: PlatformPath = path): Folders {
  const { app, homeVariable, dotHome, configDirReplaces } = profile.paths
  const home = (paths.sep === "\\" ? env.USERPROFILE : env.HOME) || homedir()
  const root = dotHome ? paths.join(home, dotHome) : homeVariable && env[homeVariable]
  if (root && !paths.isAbsolute(root)) {
    const message = `${homeVariable} is "${root}", and ${profile.name} does not start with a relative path there.`
    throw new OcpError("OCP_RELATIVE_HOME", message, `Set ${homeVariable} to an absolute path, or unset it.`)
  }
  const folder = (kind: string, usual: string): string =>
    root ? paths.join(root, kind) : paths.join(env[`XDG_${kind.toUpperCase()}_HOME`] || paths.join(home, usual), app)
  return {
    home,
    config: (configDirReplaces && env[`${profile.envPrefix}_CONFIG_DIR`]) || folder("config", ".config"),
    data: folder("data", ".local/share"),
    cache: folder("cache", ".cache"),
    state: folder("state", ".local/state"),
  }
}

/** The file in which a host keeps its sessions. Undefined where it keeps them in memory. */
export function locateDatabase(profile: HostProfile, env: Env = process.env): string | undefined {
  const name = env[`${profile.envPrefix}_DB`] || profile.paths.database
  return name && name !== ":memory:" ? path.resolve(locateFolders(profile, env).data, name) : undefined
}

/** Where OCP keeps what only saves time. */
export function ownCache(env: Env = process.env): string {
  return path.join(env.XDG_CACHE_HOME || path.join(env.HOME || homedir(), ".cache"), "ocp")
}

/** Reads one of the host's on/off variables, such as `PURE` for `KILO_PURE`. */
export function hostFlag(profile: HostProfile, name: string, env: Env = process.env): boolean {
  return /^(1|true)$/i.test(env[`${profile.envPrefix}_${name}`] ?? "")
}

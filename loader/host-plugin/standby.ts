// The standby, which commands call OCP's fallback file, is a plugin file in a folder that the host scans. No config can
// hide such a file, so it starts the host plugin when the host does not see that one's entry.

import { existsSync } from "node:fs"
import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { listScripts, STANDBY_FILE } from "../config/plugin-files.ts"
import { attempt, type Files, isLink, listNames, prune, readText, remove } from "../fs/files.ts"
import { assertWritable } from "../fs/user-file.ts"
import { printClassicStandby, printWrapperStandby } from "./sources.ts"

interface Standby {
  /** The folder that the host scans. */
  folder: string
  file: string
  source: string
  isNeeded: boolean
}

const LOCKFILE = "package-lock.json"
const PLACEHOLDER = path.join("node_modules", ".ocp-standby")

export function describeStandby(host: HostProfile, env: Env): Standby {
  const { home, config } = locateFolders(host, env)
  const inHome = path.join(home, host.paths.projectDirs[0] ?? "")
  // On OpenCode 2.x, a wrapper app's `OPENCODE_CONFIG_DIR` hides the entry. Whatever its config folder, the host reads
  // the `.opencode` of each folder above a project. So does 1.x, but that skips a subfolder.
  if (host.paths.configDirReplaces) {
    const file = path.join(inHome, STANDBY_FILE.replace(/\.js$/, ""), "server.js")
    return { folder: inHome, file, source: printWrapperStandby(host), isNeeded: !env[`${host.envPrefix}_CONFIG_DIR`] }
  }
  // On a classic host, a newer plugin list hides it. A plugin file makes Kilo wait for a download into its folder, at
  // every start while offline, so there it goes into the old ~/.kilocode, and the user's own folders stay as they are.
  const folder = host.config.downloadsForPluginFiles ? inHome : config
  const source = printClassicStandby(host, folder === config)
  return { folder, file: path.join(folder, STANDBY_FILE), source, isNeeded: host.pluginApi === "classic" }
}

/** By absolute path, the standby itself last. Empty where it is in place or not needed, undefined where it cannot be. */
export function planStandby(host: HostProfile, env: Env): Files | undefined {
  const { folder, file, source, isNeeded } = describeStandby(host, env)
  if (!isNeeded || readText(file) === source) return {}
  if (!canAddPlugin(folder, file)) return undefined
  const isUnused = !existsSync(path.join(folder, LOCKFILE)) && !listScripts(folder, "plugin").length
  // These tell Kilo that its download is done.
  const installed = { [path.join(folder, PLACEHOLDER)]: "", [path.join(folder, LOCKFILE)]: printLockfile(host) }
  return { ...(host.config.downloadsForPluginFiles && isUnused && installed), [file]: source }
}

export function removeStandby(host: HostProfile, env: Env): void {
  const { folder, file } = describeStandby(host, env)
  const lockfile = path.join(folder, LOCKFILE)
  const isOwnFolder = readText(lockfile) === printLockfile(host)
  if (isOwnFolder) remove(lockfile)
  for (const each of [file, path.join(folder, PLACEHOLDER)].filter(existsSync)) {
    remove(each)
    prune(path.dirname(each), host.paths.configDirReplaces ? path.dirname(folder) : folder)
  }
  // Kilo puts a .gitignore into each folder that it scans.
  if (isOwnFolder && listNames(folder).every((name) => name === ".gitignore")) remove(folder)
}

/** A linked plugin folder belongs to another host or to a repository. */
export function canAddPlugin(folder: string, target: string): boolean {
  return !isLink(path.join(folder, path.dirname(STANDBY_FILE))) && !!attempt(() => assertWritable(target) ?? true)
}

function printLockfile({ nativePlugin }: HostProfile): string {
  const packages = { "": { dependencies: { [nativePlugin]: "*" } } }
  return `${JSON.stringify({ name: "ocp-standby", lockfileVersion: 3, packages })}\n`
}

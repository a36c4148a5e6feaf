// A standby is a plugin file, which no plugin list can hide. It starts the host plugin where `install --project` has left
// that unlisted, and where it is hidden: by a newer list on a classic host, or by a wrapper app's `OPENCODE_CONFIG_DIR` on 2.x.

import { existsSync } from "node:fs"
import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import { listScripts, STANDBY_FILE } from "../config/plugin-files.ts"
import { HOST_PLUGIN_SPEC } from "../config/plugin-list.ts"
import { attempt, type Files, isLink, listNames, prune, readText, remove } from "../fs/files.ts"
import { assertWritable } from "../fs/user-file.ts"

const LOCKFILE = "package-lock.json"
const PLACEHOLDER = path.join("node_modules", ".ocp-standby")

/** By absolute path, the standby itself last. Empty where it is in place, is not needed, or cannot be written. */
export function standbyToWrite(host: HostProfile, env: Env): Files {
  const { folder, file, source } = planStandby(host, env)
  const isNeeded = host.paths.configDirReplaces ? !env[`${host.envPrefix}_CONFIG_DIR`] : host.pluginApi === "classic"
  if (!isNeeded || readText(file) === source) return {}
  if (!canWrite(folder, file)) return {}

  const isUnused = !existsSync(path.join(folder, LOCKFILE)) && !listScripts(folder, "plugin").length
  const installed = { [path.join(folder, PLACEHOLDER)]: "", [path.join(folder, LOCKFILE)]: printLockfile(host) }
  return { ...(host.config.downloadsForPluginFiles && isUnused && installed), [file]: source }
}

/** What has to be written besides, for the host to start the host plugin with no entry. Undefined if there is no way. */
export function starterToWrite(host: HostProfile, env: Env): Files | undefined {
  if (host.pluginApi === "classic") {
    const { folder, file, source } = planStandby(host, env)
    return readText(file) === source || canWrite(folder, file) ? {} : undefined
  }
  const starter = locateStarter(host, env)
  const files = ["tui.js", "server.js"].map((name) => [path.join(starter, name), writeStarter(name)] as const)
  if (!canWrite(locateFolders(host, env).config, starter)) return undefined
  return Object.fromEntries(files.filter(([file, source]) => readText(file) !== source))
}

/** The folder that starts an unlisted host plugin on OpenCode 2.x. It is a folder for the sake of the TUI's half. */
export function locateStarter(host: HostProfile, env: Env): string {
  return path.join(locateFolders(host, env).config, path.dirname(STANDBY_FILE), "ocp-unlisted")
}

export function removeStarter(host: HostProfile, env: Env): void {
  const starter = locateStarter(host, env)
  if (!existsSync(starter)) return
  remove(starter)
  prune(path.dirname(starter), locateFolders(host, env).config)
}

/** Whether the host starts the host plugin although no config lists it. */
export function startsUnlisted(host: HostProfile, env: Env): boolean {
  const standby = host.pluginApi === "classic" ? standbyFile(host, env) : locateStarter(host, env)
  return !!readState(locateHostPlugin(host, env))?.isUnlisted && existsSync(standby)
}

export function standbyFile(host: HostProfile, env: Env): string {
  return planStandby(host, env).file
}

export function removeStandby(host: HostProfile, env: Env): void {
  const { folder, file: standby } = planStandby(host, env)
  const lockfile = readText(path.join(folder, LOCKFILE)) === printLockfile(host) ? [LOCKFILE] : []
  removeStarter(host, env)
  const files = [standby, ...[PLACEHOLDER, ...lockfile].map((name) => path.join(folder, name))]
  for (const file of files.filter(existsSync)) {
    remove(file)
    prune(path.dirname(file), host.paths.configDirReplaces ? path.dirname(folder) : folder)
  }
  // Kilo puts a .gitignore into each folder that it scans.
  if (lockfile.length && listNames(folder).every((name) => name === ".gitignore")) remove(folder)
}

interface Standby {
  /** The folder that the host scans. */
  folder: string
  file: string
  /** It holds no path of this machine and tolerates a missing host plugin, since a dotfiles repository may take it along. */
  source: string
}

function planStandby(host: HostProfile, env: Env): Standby {
  const { home, config } = locateFolders(host, env)
  const inHome = path.join(home, host.paths.projectDirs[0] ?? "")
  const usualConfig = `path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "${host.paths.app}")`
  // Whatever its config folder, OpenCode 2.x reads the `.opencode` of each folder above a project. 1.x skips a subfolder.
  if (host.paths.configDirReplaces) {
    const file = path.join(inHome, STANDBY_FILE.replace(/\.js$/, ""), "server.js")
    return { folder: inHome, file, source: writeFor2x(usualConfig, `${host.envPrefix}_CONFIG_DIR`) }
  }
  // A plugin file makes Kilo wait for a download into its folder, at every start while offline. There the standby goes
  // into the old ~/.kilocode, with a lockfile that says that the download is done, and the user's own folders stay as they are.
  const [folder, configFolder] = host.config.downloadsForPluginFiles
    ? [inHome, usualConfig]
    : [config, 'url.fileURLToPath(new URL("..", import.meta.url))']
  return { folder, file: path.join(folder, STANDBY_FILE), source: writeForClassic(configFolder) }
}

/** A linked plugin folder belongs to another host or to a repository. */
function canWrite(folder: string, target: string): boolean {
  const isLinked = isLink(path.join(folder, path.dirname(STANDBY_FILE)))
  return !isLinked && !!attempt(() => assertWritable(target) ?? true)
}

function printLockfile({ nativePlugin }: HostProfile): string {
  const packages = { "": { dependencies: { [nativePlugin]: "*" } } }
  return `${JSON.stringify({ name: "ocp-standby", lockfileVersion: 3, packages })}\n`
}

function writeForClassic(configFolder: string): string {
  return `// Written by \`ocp setup\`, removed by \`ocp undo\`. Starts OCP when a newer plugin list hides "${HOST_PLUGIN_SPEC}".
import os from "node:os"
import path from "node:path"
import url from "node:url"

const entry = path.join(${configFolder}, "${HOST_PLUGIN_SPEC}/server.js")
const resident = await import(url.pathToFileURL(entry).href).catch(() => {})
const server = async (input) => (await resident?.default.standIn?.(input)) ?? {}

export default { id: "ocp-standby", server, setup() {} }
export const then = resident?.default.splitStandby?.()
`
}

function writeStarter(name: string): string {
  return `// Written by \`ocp install --project\`, removed by \`ocp undo\`. Starts OCP while no config lists "${HOST_PLUGIN_SPEC}".
const resident = await import("../.${HOST_PLUGIN_SPEC}/${name}").catch(() => {})

export default { id: "ocp-unlisted", setup: (context) => resident?.default.${name === "tui.js" ? "setup" : "setupUnlisted?."}(context) }
`
}

function writeFor2x(configFolder: string, variable: string): string {
  return `// Written by \`ocp setup\`, removed by \`ocp undo\`. Starts OCP when ${variable} names a folder without it.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import url from "node:url"

const replacement = process.env.${variable}
const isHidden = replacement && !fs.existsSync(path.join(replacement, "${HOST_PLUGIN_SPEC}"))
const entry = path.join(${configFolder}, "${HOST_PLUGIN_SPEC}/server.js")
const resident = isHidden && (await import(url.pathToFileURL(entry).href).catch(() => {}))

export default resident ? resident.default : { id: "ocp-wrapper-standby", setup() {} }
`
}

// The standby is a plugin file, which no plugin list can hide. It starts the resident when a newer list has hidden that.

import { existsSync, lstatSync } from "node:fs"
import path from "node:path"
import { type Env, foldersOf } from "../profiles/folders.ts"
import type { HostProfile } from "../profiles/types.ts"
import { attempt, type Files, namesIn, prune, readText, remove } from "./files.ts"
import { STANDBY_FILE, scriptsIn } from "./local-files.ts"
import { RESIDENT_SPEC } from "./plugin-list.ts"
import { assertWritable } from "./user-file.ts"

const LOCKFILE = "package-lock.json"
const PLACEHOLDER = path.join("node_modules", ".ocp-standby")

/** By absolute path, the standby itself last. Empty where it is in place, is not needed, or cannot be written. */
export function standbyToWrite(host: HostProfile, env: Env): Files {
  const folder = folderOf(host, env)
  const file = path.join(folder, STANDBY_FILE)
  if (!host.config.lastListWins || readText(file) === sourceOf(host)) return {}
  // A linked folder belongs to another host or to a repository.
  const isLinked = lstatSync(path.dirname(file), { throwIfNoEntry: false })?.isSymbolicLink()
  if (isLinked || !attempt(() => assertWritable(file) ?? true)) return {}

  const isUnused = !existsSync(path.join(folder, LOCKFILE)) && !scriptsIn(folder, "plugin").length
  const installed = { [path.join(folder, PLACEHOLDER)]: "", [path.join(folder, LOCKFILE)]: lockfileOf(host) }
  return { ...(host.config.downloadsForPluginFiles && isUnused && installed), [file]: sourceOf(host) }
}

export function removeStandby(host: HostProfile, env: Env): void {
  const folder = folderOf(host, env)
  const lockfile = readText(path.join(folder, LOCKFILE)) === lockfileOf(host) ? [LOCKFILE] : []
  const files = [STANDBY_FILE, PLACEHOLDER, ...lockfile].map((name) => path.join(folder, name)).filter(existsSync)
  for (const file of files) {
    remove(file)
    prune(path.dirname(file), folder)
  }
  // Kilo puts a .gitignore into each folder that it scans.
  if (lockfile.length && namesIn(folder).every((name) => name === ".gitignore")) remove(folder)
}

/**
 * A plugin file makes Kilo wait for a download into its folder, at every start while offline. There the standby goes
 * into the old ~/.kilocode, with a lockfile that says that the download is done, and the user's own folders stay as they are.
 */
function folderOf(host: HostProfile, env: Env): string {
  const { home, config } = foldersOf(host, env)
  return host.config.downloadsForPluginFiles ? path.join(home, host.paths.projectDirs[0] ?? "") : config
}

function lockfileOf({ nativePlugin }: HostProfile): string {
  const packages = { "": { dependencies: { [nativePlugin]: "*" } } }
  return `${JSON.stringify({ name: "ocp-standby", lockfileVersion: 3, packages })}\n`
}

/** It holds no path of this machine and tolerates a missing resident, since a dotfiles repository may take it along. */
function sourceOf({ config, paths }: HostProfile): string {
  const configFolder = config.downloadsForPluginFiles
    ? `path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "${paths.app}")`
    : 'url.fileURLToPath(new URL("..", import.meta.url))'
  return `// Written by \`ocp setup\`, removed by \`ocp undo\`. Starts OCP when a newer plugin list hides "${RESIDENT_SPEC}".
import os from "node:os"
import path from "node:path"
import url from "node:url"

const entry = path.join(${configFolder}, "${RESIDENT_SPEC}/server.js")
const resident = await import(url.pathToFileURL(entry).href).catch(() => {})
const server = async (input) => (await resident?.default.standIn?.(input)) ?? {}

export default { id: "ocp-standby", server, setup() {} }
export const then = resident?.default.splitStandby?.()
`
}

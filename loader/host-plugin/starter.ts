// `install --project` leaves the global config alone, so no entry starts the host plugin. On a classic host the standby
// does. OpenCode 2.x gets a starter in its config folder, which is a folder for the sake of the TUI's half.

import { existsSync } from "node:fs"
import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import { type Files, prune, readText, remove } from "../fs/files.ts"
import { printStarter } from "./sources.ts"
import { canAddPlugin, describeStandby, planStandby } from "./standby.ts"

export function locateStarter(host: HostProfile, env: Env): string {
  return path.join(locateFolders(host, env).config, "plugin", "ocp-unlisted")
}

/** What has to be written beside the standby. Undefined if the host cannot start an unlisted host plugin. */
export function planStarter(host: HostProfile, env: Env): Files | undefined {
  if (host.pluginApi === "classic") return planStandby(host, env) && {}
  const starter = locateStarter(host, env)
  if (!canAddPlugin(locateFolders(host, env).config, starter)) return undefined
  const files = ["tui.js", "server.js"].map((name) => [path.join(starter, name), printStarter(name)] as const)
  return Object.fromEntries(files.filter(([file, source]) => readText(file) !== source))
}

export function removeStarter(host: HostProfile, env: Env): void {
  const starter = locateStarter(host, env)
  if (!existsSync(starter)) return
  remove(starter)
  prune(path.dirname(starter), locateFolders(host, env).config)
}

/** Whether the host starts the host plugin although no config lists it. */
export function startsUnlisted(host: HostProfile, env: Env): boolean {
  const starter = host.pluginApi === "classic" ? describeStandby(host, env).file : locateStarter(host, env)
  return !!readState(locateHostPlugin(host, env))?.isUnlisted && existsSync(starter)
}

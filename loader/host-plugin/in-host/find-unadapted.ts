import { existsSync, realpathSync } from "node:fs"
import type { Layer } from "../../../runtime/config/layers.ts"
import { createPluginContext, entered, type Origin, type PluginContext } from "../../../runtime/plugin/context.ts"
import type { Fields } from "../../../runtime/util/plain.ts"
import { findEmptyFolders, removeEmpty } from "../../cache/host-locks.ts"
import { findInstalledTree } from "../../cache/layout.ts"
import { readState } from "../../config/host-plugin-state.ts"
import { listBroughtFolders, listScannedFiles, listSkippedFiles } from "../../config/plugin-files.ts"
import { isHostPlugin, isIgnored, type Listed, listAllEntries, listPlugins } from "../../config/plugin-list.ts"
import { hostPlugin } from "./self.ts"

/** A plugin that did not come in through an entry of OCP's at this start. */
export interface Unadapted {
  /** Its name in records and messages: the package name, or the path. */
  name: string
  /** Its file or folder. */
  target: string
  options?: Fields
  /** "listed" is in a config, "scanned" lies in one of the host's own folders, and "skipped" is unknown to the host. */
  kind: "listed" | "scanned" | "skipped"
  isPackage: boolean
  /** It is listed before the host plugin, so a classic host has run it already. */
  isEarly?: boolean
}

/** A listed plugin that is nowhere to be found. */
export interface Missing {
  name: string
  error: unknown
}

interface Circumstances {
  /** OpenCode 2.x installs what is missing only after it has set up what is there. */
  isInstalling?: boolean
  /** Where the standby has started the host plugin, late: the ids of the global entries that the host did not see. */
  missed?: string[]
}

/** They come in the order in which OpenCode runs them. `toolFiles` lie in a `tools` folder that the host skips. */
export function findUnadapted(
  directory: string,
  layers: Layer[],
  { isInstalling = false, missed }: Circumstances = {},
): { found: Unadapted[]; missing: Missing[]; toolFiles: string[] } {
  const { host } = hostPlugin
  const place = { cwd: directory, env: process.env }
  const own = listAllEntries(host, layers).find((entry) => isHostPlugin(entry) && !entry.hidden)
  const missing: Missing[] = []
  const listed = listPlugins(host, layers).flatMap((entry): Unadapted[] => {
    if (isIgnored(host, entry.spec)) return []
    try {
      const wasHidden = entry.layer.scope === "global" && missed?.includes(entry.id)
      const kind = wasHidden || (entry.key === "plugins" && host.pluginApi === "classic") ? "skipped" : "listed"
      const target = findTarget(entry, isInstalling)
      const isEarly = kind === "listed" && (!!missed || (entry.layer === own?.layer && entry.index < own.index))
      return target ? [{ name: entry.id, target, options: entry.options, kind, isPackage: !entry.isFile, isEarly }] : []
    } catch (error) {
      missing.push({ name: entry.id, error })
      return []
    }
  })
  for (const folder of listBroughtFolders(host, place).filter((each) => !existsSync(each))) {
    const message = `${folder} is gone, and so are the plugins and tools that were brought from it. Put it back, or run: ocp setup`
    hostPlugin.report.problem("brought-folder-gone", message)
  }
  const local =
    (kind: Unadapted["kind"]) =>
    (file: string): Unadapted => ({ name: file, target: file, kind, isPackage: false, isEarly: !!missed })
  const all = [
    ...listed,
    ...listScannedFiles(host, place, "plugin").map(local("scanned")),
    ...listSkippedFiles(host, place, "plugin").map(local("skipped")),
  ]

  const known = new Set(entered())
  const found = all.filter(({ target, name, kind }) => {
    const real = realpathSync(target)
    // A link or a copy under another name may lead to a host plugin too, which would then load itself without end.
    if (readState(real)) return false
    // The second loader imports the plugins of a hidden list too, and does not run them.
    if (known.has(real) && !(kind === "skipped" && missed?.includes(name))) return false
    known.add(real)
    return true
  })
  return { found, missing, toolFiles: listSkippedFiles(host, place, "tool") }
}

/** Records the failure, and gives the context through which to show it. */
export function reportMissing({ name, error }: Missing): PluginContext {
  const plugin = createPluginContext({ name, dialect: "classic", providerShim: false }, hostPlugin.assets)
  plugin.report.failed(error)
  return plugin
}

/** Whether the host runs this plugin exactly as its author meant. */
export function runsAsWritten({ dialect, forks }: Origin): boolean {
  const { host } = hostPlugin
  return dialect === "classic" && (forks ? forks.includes(host.id) : !!host.reference)
}

function findTarget({ id, spec, key, isFile }: Listed, isInstalling: boolean): string | undefined {
  const { host } = hostPlugin
  if (isFile && existsSync(id)) return id
  if (isFile) throw new Error("there is no such file")
  const tree = findInstalledTree(host, spec, "plugin", process.env)
  // On OpenCode 2.x a word under `plugins` may also be the id of a plugin to switch on.
  if (tree || isInstalling || (key === "plugins" && host.pluginApi === "2.x")) return tree?.package
  // MiMo would take the empty folder of a failed install for the plugin, and never try again.
  for (const folder of findEmptyFolders(host, process.env)) removeEmpty(folder)
  throw Object.assign(new Error(`it is not installed. Run: ocp install ${spec}`), { fix: "set-up" })
}

import { existsSync, realpathSync } from "node:fs"
import { messageOf } from "../../profiles/error.ts"
import type { Layer } from "../../runtime/config-layers.ts"
import { entered, guestOf } from "../../runtime/guest.ts"
import type { Reporter } from "../../runtime/report.ts"
import type { Args } from "../../runtime/vocabulary.ts"
import { installedTree } from "../cache.ts"
import { emptyFolders, removeEmpty } from "../host-install.ts"
import { ownFiles, skippedFiles } from "../local-files.ts"
import { isResident, type Listed, listedIn, pluginsOf } from "../plugin-list.ts"
import { isIgnored } from "../trees.ts"
import { resident } from "./self.ts"

/** A plugin that did not come in through an entry of OCP's at this start. */
export interface Stray {
  /** Its name in records and messages: the package name, or the path. */
  name: string
  /** Its file or folder. */
  target: string
  options?: Args
  /** "listed" is in a config, "dropped" lies in one of the host's own folders, and "skipped" is unknown to the host. */
  kind: "listed" | "dropped" | "skipped"
  isPackage: boolean
  /** It is listed before the resident, so a classic host has run it already. */
  isEarly?: boolean
}

/** In the order in which OpenCode runs them. A listed plugin that is nowhere to be found is reported. */
export function straysOf(directory: string, layers: Layer[], report: (reporter: Reporter) => void): Stray[] {
  const { host } = resident
  const place = { cwd: directory, env: process.env }
  const own = listedIn(host, layers).find((entry) => isResident(entry) && !entry.hidden)
  const listed = pluginsOf(host, layers).flatMap((entry): Stray[] => {
    if (isIgnored(host, entry.spec)) return []
    try {
      const kind = entry.key === "plugins" && host.pluginApi === "classic" ? "skipped" : "listed"
      const target = targetOf(entry)
      const isEarly = kind === "listed" && entry.layer === own?.layer && entry.index < own.index
      return target ? [{ name: entry.id, target, options: entry.options, kind, isPackage: !entry.isFile, isEarly }] : []
    } catch (error) {
      const reporter = guestOf({ ...resident.guest, name: entry.id }, directory).report
      reporter.failed(messageOf(error))
      report(reporter)
      return []
    }
  })
  const local =
    (kind: Stray["kind"]) =>
    (file: string): Stray => ({ name: file, target: file, kind, isPackage: false })
  const all = [
    ...listed,
    ...ownFiles(host, place, "plugin").map(local("dropped")),
    ...skippedFiles(host, place, "plugin").map(local("skipped")),
  ]

  const known = new Set(entered())
  return all.filter(({ target }) => {
    const real = realpathSync(target)
    if (known.has(real)) return false
    known.add(real)
    return true
  })
}

/** Whether the host runs plugins of this API exactly as their authors meant. */
export function isAtHome(dialect: string): boolean {
  return dialect === "native" || (dialect === "classic" && !!resident.host.reference)
}

function targetOf({ id, spec, isFile }: Listed): string | undefined {
  const { host } = resident
  if (isFile && existsSync(id)) return id
  if (isFile) throw new Error("there is no such file")
  const tree = installedTree(host, spec, "plugin", process.env)
  // OpenCode 2.x installs what is missing after this, and the other hosts have tried by now.
  if (tree || host.pluginApi === "2.x") return tree?.package
  // MiMo would take the empty folder of a failed install for the plugin, and never try again.
  for (const folder of emptyFolders(host, process.env)) removeEmpty(folder)
  throw new Error(`it is not installed. Run: ocp install ${spec}`)
}

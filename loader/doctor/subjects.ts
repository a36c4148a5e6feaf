import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import { locateFolders } from "../../profiles/folders.ts"
import type { Layer } from "../../runtime/config/layers.ts"
import { type Item, takeInventory } from "../cache/inventory.ts"
import { findInstalledTree } from "../cache/layout.ts"
import { listScannedFiles, listSkippedFiles } from "../config/plugin-files.ts"
import { isIgnored, listProviders, toPluginId } from "../config/plugin-list.ts"
import { isInside, readModifiedTime } from "../fs/files.ts"
import { ENTRY_FOLDER, readManifest, readMarker } from "../package/manifest.ts"
import type { HostCheck, PluginReport, Subject } from "./types.ts"

/** A subject, and the reason why its files cannot be read. */
export type OnDisk = Subject & { error?: unknown }

/** The plugins that the host's configs list. */
export function listedSubjects(hostCheck: HostCheck, layers: Layer[]): OnDisk[] {
  const items = takeInventory(hostCheck.host, layers, hostCheck, hostCheck.assets.build)
  return items
    .filter(({ entry }) => !isIgnored(hostCheck.host, entry.spec))
    .map(({ entry: { id, spec, layer }, status, version, path: folder, error }) => {
      const lostEntry = status === "adapted" && !existsSync(`${folder}/${ENTRY_FOLDER}/server.mjs`)
      const files = lostEntry ? "not adapted" : status
      const known = { name: id, role: "plugin", spec, version, config: layer.file, path: folder, files } as const
      return { ...toSubject(known, layer.scope === "global"), error }
    })
}

export function providerSubjects({ host, env, cwd, assets }: HostCheck, layers: Layer[]): OnDisk[] {
  return listProviders(layers.map(({ value }) => value)).map((spec) => {
    const named = { name: toPluginId(spec, cwd), role: "provider", spec } as const
    try {
      const folder = findInstalledTree(host, spec, "provider", env)?.package
      const manifest = folder && readManifest(folder)
      if (!manifest) return toSubject({ ...named, files: "not installed" }, false)
      const build = readMarker(manifest)?.build
      const files: Item["status"] = build === assets.build ? "adapted" : build ? "outdated" : "not adapted"
      return toSubject({ ...named, version: manifest.version, path: folder, files }, false)
    } catch (error) {
      return { ...toSubject({ ...named, files: "damaged" }, false), error }
    }
  })
}

/** The drop-in plugins, and the tool files that the host plugin loads. One that is `listed` too is left out. */
export function droppedSubjects(hostCheck: HostCheck, listed: Subject[]): Subject[] {
  const { host } = hostCheck
  const { config } = locateFolders(host, hostCheck.env)
  const seen = new Set(listed.flatMap(({ report }) => (report.files === "file" ? realpathSync(report.name) : [])))
  const subjects = (role: "plugin" | "tool", files: string[]): Subject[] =>
    files
      .filter((file) => seen.size < seen.add(realpathSync(file)).size)
      .map((file) => toSubject({ name: file, role, path: file, files: "file" }, isInside(config, file)))
  return [
    ...subjects("plugin", [
      ...listScannedFiles(host, hostCheck, "plugin"),
      ...listSkippedFiles(host, hostCheck, "plugin"),
    ]),
    ...subjects("tool", listSkippedFiles(host, hostCheck, "tool")),
  ]
}

function toSubject(known: Omit<PluginReport, "load" | "hooks" | "ties">, isGlobal: boolean): Subject {
  // Adapting changes a package's own folder, at times after its record is written. Only an install changes the parent.
  const changedAt = readModifiedTime(known.files === "file" ? known.path : known.path && path.dirname(known.path))
  const version = typeof known.version === "string" ? known.version : undefined
  return { report: { ...known, version, load: "not started", hooks: [], ties: [] }, isGlobal, changedAt }
}

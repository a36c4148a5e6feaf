import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import { locateFolders } from "../../profiles/folders.ts"
import type { Layer } from "../../runtime/config/layers.ts"
import { text } from "../../runtime/util/plain.ts"
import { inspectInstalled, inspectListed, type OnDisk } from "../cache/inventory.ts"
import { listScannedFiles, listSkippedFiles } from "../config/plugin-files.ts"
import { isIgnored, listPlugins, listProviders, toPluginId } from "../config/plugin-list.ts"
import { isInside, readModifiedTime } from "../fs/files.ts"
import { ENTRY_FOLDER } from "../package/manifest.ts"
import type { HostCheck, PluginReport, Subject } from "./types.ts"

type Named = Pick<PluginReport, "name" | "role" | "spec" | "config">

/** The plugins and providers that the host's configs name. */
export function listConfigured({ host, env, cwd, assets }: HostCheck, layers: Layer[]): Subject[] {
  const entries = listPlugins(host, layers).filter(({ spec }) => !isIgnored(host, spec))
  const plugins = entries.map((entry) => {
    const { id: name, spec, layer } = entry
    const onDisk = inspectListed(host, entry, env, assets.build)
    if (onDisk.status === "adapted" && !existsSync(`${onDisk.path}/${ENTRY_FOLDER}/server.mjs`))
      onDisk.status = "not adapted"
    return toSubject({ name, role: "plugin", spec, config: layer.file }, onDisk, layer.scope === "global")
  })
  const providers = listProviders(layers.map(({ value }) => value)).map((spec) => {
    const onDisk = inspectInstalled(host, { spec, role: "provider" }, env, assets.build)
    return toSubject({ name: toPluginId(spec, cwd), role: "provider", spec }, onDisk, false)
  })
  return [...plugins, ...providers]
}

/** The drop-in plugins, and the tool files that the host plugin loads. One that is `listed` too is left out. */
export function listDropIns(check: HostCheck, listed: Subject[]): Subject[] {
  const { host } = check
  const { config } = locateFolders(host, check.env)
  const seen = new Set(listed.flatMap(({ report }) => (report.files === "file" ? realpathSync(report.name) : [])))
  const subjects = (role: "plugin" | "tool", files: string[]): Subject[] =>
    files
      .filter((file) => seen.size < seen.add(realpathSync(file)).size)
      .map((file) => toSubject({ name: file, role }, { status: "file", path: file }, isInside(config, file)))
  return [
    ...subjects("plugin", [...listScannedFiles(host, check, "plugin"), ...listSkippedFiles(host, check, "plugin")]),
    ...subjects("tool", listSkippedFiles(host, check, "tool")),
  ]
}

function toSubject(named: Named, { status: files, path: file, error, ...onDisk }: OnDisk, isGlobal: boolean): Subject {
  // Adapting changes a package's own folder, at times after its record is written. Only an install changes the parent.
  const changedAt = readModifiedTime(files === "file" ? file : file && path.dirname(file))
  const known = { ...named, version: text(onDisk.version), path: file, files }
  return { report: { ...known, load: "not started", hooks: [], ties: [] }, isGlobal, changedAt, error }
}

// What `ocp install --from` takes from another host.

import { realpathSync } from "node:fs"
import { pathToFileURL } from "node:url"
import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type Place, type Source, scannedFolders } from "../../runtime/config/layers.ts"
import { ConfigEditor } from "../config/editor.ts"
import { getScope, type ListRequest, readOriginal } from "../config/list-request.ts"
import { listScripts } from "../config/plugin-files.ts"
import { isIgnored, listPlugins } from "../config/plugin-list.ts"
import { resolveRealPath } from "../fs/files.ts"

/** The plugins that a host lists, each for the scope that it has there. One that both scopes list comes twice. */
export function listRequestsToBring(source: HostProfile, place: Place): ListRequest[] {
  const editor = new ConfigEditor(place)
  const files = editor.layers(source).filter(({ file }) => file)
  const inProject = files.filter(({ scope }) => scope === "project")
  const others = files.filter(({ scope }) => scope !== "project")
  const entries = [...listPlugins(source, others), ...listPlugins(source, inProject)]
  if (!entries.length && !scannedFolders(source, place).some(({ folder }) => hasScripts(folder))) {
    const message = `${source.name} lists no plugin, and has no plugin or tool file.`
    throw new OcpError("OCP_NOT_LISTED", message, "See what is there with: ocp list")
  }
  return entries
    .filter(({ spec }) => !isIgnored(source, spec))
    .map((entry) => ({
      spec: entry.isFile ? pathToFileURL(entry.id).href : entry.spec,
      scope: getScope(entry),
      original: readOriginal(entry, editor),
    }))
}

/**
 * The source's folders with plugin or tool files that `host` would not see. The files stay where they are, beside what
 * they import, and the host plugin runs them from there.
 */
export function findFoldersToBring(source: HostProfile, host: HostProfile, place: Place): Source[] {
  const dots = scannedFolders(host, place, host.paths.compatProjectDirs).filter(({ scope }) => scope === "project")
  const seen = [...scannedFolders(host, place), ...dots].map(({ folder }) => resolveRealPath(folder))
  return scannedFolders(source, place).filter(
    ({ folder }) => hasScripts(folder) && !seen.includes(realpathSync(folder)),
  )
}

function hasScripts(folder: string): boolean {
  return listScripts(folder, "plugin").length + listScripts(folder, "tool").length > 0
}

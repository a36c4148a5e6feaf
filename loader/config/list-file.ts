// Which config file a new entry goes into.

import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import { locateFolders } from "../../profiles/folders.ts"
import { supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { configSources, type Layer, type Place, projectRoot } from "../../runtime/config/layers.ts"
import { hasVariables } from "../../runtime/config/parse.ts"
import { findLastList } from "./plugin-list.ts"
import { findRefusedVariable } from "./refused-config.ts"

/** A global list hides those of all weaker files, later ones too, so a new one never goes into the host's `.jsonc` stub. */
export function chooseNewListFile(host: HostProfile, layers: Layer[], { env }: Place): string {
  const { configFiles, config } = host
  const weakest = path.basename(layers[0]?.file ?? config.newFile)
  const isStronger = configFiles.indexOf(weakest) > configFiles.indexOf(config.newFile)
  // Kilo would save its settings in a new kilo.json, where the user's opencode.json overrides them.
  const weaker = weakest.startsWith(config.newFile) ? config.newFile : (configFiles[0] as string)
  return path.join(locateFolders(host, env).config, isStronger ? weaker : weakest)
}

/** `item` is the entry's JSON text. */
export function chooseProjectListFile(host: HostProfile, layers: Layer[], item: string, place: Place): string {
  // Kilo reads the project's opencode.json too. It drops that file for a variable, and OpenCode fills in none of OCP's.
  const mustBeOwn = host.config.refusesProjectVariables || hasVariables(item)
  const isFit = (file = ""): boolean =>
    !(mustBeOwn && isReadByOthers(host, file, place)) &&
    !layers.some((layer) => layer.file === file && findRefusedVariable(host, layer, place))
  const fit = layers.filter(({ file }) => isFit(file))
  const existing = (findLastList(fit) ?? fit.at(-1))?.file
  if (existing) return existing

  const root = projectRoot(host, place)
  const { newFile, projectFiles } = host.config
  const names = [newFile, ...projectFiles, ...host.paths.projectDirs.map((dot) => path.join(dot, newFile))]
  const file = names.map((name) => path.join(root, name)).find(isFit)
  if (file && root !== locateFolders(host, place.env).config) return file
  const message = `${root} has no place for a project config of ${host.name}.`
  throw new OcpError("OCP_BAD_CONFIG", message, "Run the command in a project, or without --project.")
}

/** Whether a host with another global folder reads this project file too. */
export function isReadByOthers(host: HostProfile, file: string, place: Place): boolean {
  const others = supportedHosts.filter(({ paths }) => paths.app !== host.paths.app)
  return others.some((other) => configSources(other, place).some((source) => source.file === file))
}

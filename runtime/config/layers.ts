import { existsSync, readFileSync } from "node:fs"
import path from "node:path"
import { type Env, hostFlag, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Fields } from "../util/plain.ts"
import { evaluateConfig } from "./parse.ts"

export interface Place {
  cwd: string
  env: Env
  /** Texts that count in place of the files on disk: edits that are not saved yet. */
  drafts?: Map<string, string>
}

export interface Source {
  /** "global" is the host's config folder; "extra" is what variables and the home's dot directory add to it. */
  scope: "global" | "project" | "extra"
  /** Absent for inline JSON from a variable. */
  file?: string
  /** What relative paths in this layer start from. */
  folder: string
}

export interface Layer extends Source {
  value: Fields
}

/** The configs that a host merges, weakest first. One that cannot be read throws, unless `onError` takes it. */
export function configLayers(host: HostProfile, place: Place, onError?: (error: unknown) => void): Layer[] {
  const inline = `${host.envPrefix}_CONFIG_CONTENT`
  const sources: Source[] = configSources(host, place).filter(
    ({ file = "" }) => place.drafts?.has(file) || existsSync(file),
  )
  if (place.env[inline]) sources.push({ scope: "extra", folder: place.cwd })
  return sources.flatMap((source) => {
    try {
      const text = source.file
        ? (place.drafts?.get(source.file) ?? readFileSync(source.file, "utf8"))
        : (place.env[inline] ?? "")
      return [{ ...source, value: evaluateConfig(text, source.file ?? inline, source.folder, place.env) }]
    } catch (error) {
      if (!onError) throw error
      onError(error)
      return []
    }
  })
}

/** Every file that the host would read if it existed, weakest first. */
export function configSources(host: HostProfile, place: Place): Source[] {
  const toSources = (scope: Source["scope"], folder: string, names: string[]): Source[] =>
    names.map((name) => ({ scope, folder, file: path.join(folder, name) }))
  const named = place.env[`${host.envPrefix}_CONFIG`]
  const custom = named && path.resolve(place.cwd, named)
  const [global, ...dotFolders] = scannedFolders(host, place)
  const sources = [
    ...toSources("global", global.folder, host.configFiles),
    ...(custom ? toSources("extra", path.dirname(custom), [path.basename(custom)]) : []),
    ...projectFolders(host, place)
      .reverse()
      .flatMap((folder) => toSources("project", folder, host.config.projectFiles)),
    ...dotFolders.flatMap(({ scope, folder }) => toSources(scope, folder, host.config.dotFiles)),
  ]
  return sources.filter(({ file }, index) => sources.findIndex((other) => other.file === file) === index)
}

/** The folders in which the host looks for drop-in plugins, agents and commands, in its order. */
export function scannedFolders(host: HostProfile, place: Place, dots = host.paths.projectDirs): [Source, ...Source[]] {
  const { config, home } = locateFolders(host, place.env)
  const added = place.env[`${host.envPrefix}_CONFIG_DIR`]
  const listDotFolders = (scope: Source["scope"], parent: string): Source[] =>
    dots.map((dot) => ({ scope, folder: path.join(parent, dot) }))
  const others = [
    ...projectFolders(host, place).flatMap((folder) => (folder === home ? [] : listDotFolders("project", folder))),
    ...listDotFolders("extra", home),
    ...(added && added !== config ? [{ scope: "extra" as const, folder: path.resolve(place.cwd, added) }] : []),
  ]
  return [{ scope: "global", folder: config }, ...others.filter(({ folder }) => existsSync(folder))]
}

/** From the working folder up to the root of its git worktree, or of the disk. Empty when project config is off. */
function projectFolders(host: HostProfile, { cwd, env }: Place): string[] {
  if (hostFlag(host, "DISABLE_PROJECT_CONFIG", env)) return []
  const folders: string[] = []
  for (let folder = cwd; folder !== folders.at(-1); folder = path.dirname(folder)) {
    folders.push(folder)
    if (existsSync(path.join(folder, ".git"))) break
  }
  return folders
}

/** The root of the git worktree, or else the working folder. */
export function projectRoot(host: HostProfile, place: Place): string {
  const top = projectFolders(host, place).at(-1)
  return top && top !== path.dirname(top) ? top : place.cwd
}

import { existsSync, readdirSync, realpathSync } from "node:fs"
import path from "node:path"
import { isInside } from "../fs/files.ts"
import { type Manifest, readMarker, tryManifest } from "../package/manifest.ts"
import { isPlugin, isProvider } from "../package/recognize.ts"
import { listLockedMembers } from "./members.ts"

export interface Installed {
  /** Its real folder. */
  folder: string
  /** Whether that lies outside the project, in a store that others may share. */
  isShared: boolean
  /** The links in the project that lead to it. */
  links: string[]
  manifest: Manifest
}

export interface Search {
  /** Looks no further than what the project and its members name themselves. */
  directOnly?: boolean
  /** Packages that count as plugins whatever their manifests say. */
  plugins?: string[]
  /** The folders of the workspace's members, beside those that the lockfile and the links show. */
  members?: string[]
}

/**
 * Whether a package's code is worth reading. Much of an application is built on the AI SDK, so only a package that the
 * project names can be a host's provider.
 */
export function needsEntries(manifest: Manifest, isDirect: boolean): boolean {
  return isPlugin(manifest) || (isDirect && isProvider(manifest))
}

/**
 * The packages in a project that may be plugins or providers, or that have been adapted, in any manager's layout.
 * Workspace members and linked checkouts are the user's own source, and are never among them. `root` is a real path.
 */
export function listInstalled(root: string, { directOnly, plugins = [], members = [] }: Search = {}): Installed[] {
  const workspaces = new Set([root, ...members, ...listLockedMembers(root)])
  const direct = new Set<string>()
  const packages = new Set<string>()
  const links = new Map<string, string[]>()
  const tree = findTreeRoot(root)
  const isOwn = (folder: string): boolean => isInside(root, folder) || isInside(locateNodeModules(tree), folder)
  const toSearch = new Set<string>()
  const isPackage = (folder: string): boolean =>
    (isInside(root, folder) ? folder.slice(root.length) : folder).includes(`${path.sep}node_modules${path.sep}`)

  for (const { folder } of listPackages(locateNodeModules(root), "links")) {
    if (isInside(root, folder) && !isPackage(folder)) workspaces.add(folder)
  }
  for (const workspace of workspaces) {
    toSearch.add(locateNodeModules(workspace))
    const { dependencies, devDependencies, optionalDependencies } = tryManifest(workspace) ?? {}
    for (const name of Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies })) {
      const findIn = (project: string): string | undefined =>
        findRealFolder(path.join(locateNodeModules(project), name))
      const folder = findIn(workspace) ?? findIn(root)
      if (folder && isPackage(folder)) direct.add(folder)
    }
  }
  for (const nodeModules of toSearch) {
    for (const { folder, place } of listPackages(nodeModules, directOnly ? "links" : "all")) {
      if (!isPackage(folder)) continue
      if (place !== folder) links.set(folder, [...(links.get(folder) ?? []), place])
      if (directOnly) continue
      packages.add(folder)
      // A package's dependencies are inside it or, in an isolated layout, beside it.
      if (isOwn(folder)) toSearch.add(locateNodeModules(folder)).add(findNodeModules(folder))
    }
  }

  return [...new Set([...direct, ...packages])].flatMap((folder) => {
    const manifest = tryManifest(folder)
    const counts =
      manifest &&
      (readMarker(manifest) || plugins.includes(manifest.name ?? "") || needsEntries(manifest, direct.has(folder)))
    return counts ? { folder, manifest, isShared: !isOwn(folder), links: links.get(folder) ?? [] } : []
  })
}

/** The folder that really holds a project's node_modules, which may be a link to another disk. */
export function findTreeRoot(root: string): string {
  return path.dirname(findRealFolder(locateNodeModules(root)) ?? locateNodeModules(root))
}

export function locateNodeModules(folder: string): string {
  return path.join(folder, "node_modules")
}

function findNodeModules(folder: string): string {
  return locateNodeModules(folder.slice(0, folder.lastIndexOf(`${path.sep}node_modules${path.sep}`)))
}

/** The packages in one node_modules, each with its place there and its real folder. */
function listPackages(folder: string, which: "all" | "links"): { place: string; folder: string }[] {
  const nodeModules = findRealFolder(folder)
  if (!nodeModules) return []
  return readdirSync(nodeModules, { withFileTypes: true }).flatMap((entry) => {
    const place = path.join(nodeModules, entry.name)
    if (entry.name.startsWith(".")) return []
    if (entry.name.startsWith("@") && entry.isDirectory()) return listPackages(place, which)
    const real = entry.isSymbolicLink() ? findRealFolder(place) : entry.isDirectory() && which === "all" && place
    return real ? { place, folder: real } : []
  })
}

function findRealFolder(folder: string): string | undefined {
  return existsSync(folder) ? realpathSync.native(folder) : undefined
}

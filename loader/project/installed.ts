import { existsSync, readdirSync, realpathSync } from "node:fs"
import path from "node:path"
import { isInside } from "../files.ts"
import { type Manifest, markerOf, readManifest } from "../manifest.ts"
import { isPlugin, isProvider } from "../recognize.ts"
import { lockedMembersOf } from "./members.ts"

export interface Installed {
  /** Its real folder, which is outside the project when that is a shared store. */
  folder: string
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
 * The packages in a project that may be plugins or providers, or that have been adapted, in any manager's layout. Workspace members and linked checkouts
 * are the user's own source, and are never among them. `root` is a real path.
 */
export function installedIn(root: string, { directOnly, plugins = [], members = [] }: Search = {}): Installed[] {
  const workspaces = new Set([root, ...members, ...lockedMembersOf(root)])
  const direct = new Set<string>()
  const packages = new Set<string>()
  const shelves = new Set<string>()
  const isPackage = (folder: string): boolean =>
    (isInside(root, folder) ? folder.slice(root.length) : folder).includes(`${path.sep}node_modules${path.sep}`)

  for (const folder of packagesOn(shelfIn(root), "links")) {
    if (isInside(root, folder) && !isPackage(folder)) workspaces.add(folder)
  }
  for (const workspace of workspaces) {
    shelves.add(shelfIn(workspace))
    const { dependencies, devDependencies, optionalDependencies } = tryManifest(workspace) ?? {}
    for (const name of Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies })) {
      const folder = realFolder(path.join(shelfIn(workspace), name)) ?? realFolder(path.join(shelfIn(root), name))
      if (folder && isPackage(folder)) direct.add(folder)
    }
  }
  for (const shelf of directOnly ? [] : shelves) {
    for (const folder of packagesOn(shelf, "all").filter(isPackage)) {
      packages.add(folder)
      // A package's dependencies are inside it or, in an isolated layout, beside it.
      if (isInside(root, folder)) shelves.add(shelfIn(folder)).add(shelfOf(folder))
    }
  }

  return [...new Set([...direct, ...packages])].flatMap((folder) => {
    const manifest = tryManifest(folder)
    const counts =
      manifest &&
      (markerOf(manifest) || plugins.includes(manifest.name ?? "") || needsEntries(manifest, direct.has(folder)))
    return counts ? { folder, manifest } : []
  })
}

export function shelfIn(folder: string): string {
  return path.join(folder, "node_modules")
}

function shelfOf(folder: string): string {
  return shelfIn(folder.slice(0, folder.lastIndexOf(`${path.sep}node_modules${path.sep}`)))
}

/** The real folders of the packages in one node_modules. */
function packagesOn(shelf: string, which: "all" | "links"): string[] {
  if (!existsSync(shelf)) return []
  return readdirSync(shelf, { withFileTypes: true }).flatMap((entry) => {
    const folder = path.join(shelf, entry.name)
    if (entry.name.startsWith(".")) return []
    if (entry.isSymbolicLink()) return realFolder(folder) ?? []
    if (!entry.isDirectory()) return []
    return entry.name.startsWith("@") ? packagesOn(folder, which) : which === "all" ? folder : []
  })
}

function realFolder(folder: string): string | undefined {
  return existsSync(folder) ? realpathSync.native(folder) : undefined
}

/** A package whose manifest is damaged says nothing about itself, and its manager has accepted it. */
export function tryManifest(folder: string): Manifest | undefined {
  try {
    return readManifest(folder)
  } catch {
    return undefined
  }
}

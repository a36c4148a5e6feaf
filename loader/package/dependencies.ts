import { existsSync } from "node:fs"
import path from "node:path"
import { isInside } from "../fs/files.ts"
import type { Manifest } from "./manifest.ts"

export interface Dependency {
  name: string
  range: string
  /** An "optional peer" is used when it is there, and is never installed. */
  kind: "required" | "optional" | "optional peer"
}

/** What a package needs at run time. Of two entries for one name, the one that npm would take counts. */
export function listDependencies(manifest: Manifest = {}): Dependency[] {
  const { peerDependencies, dependencies = {}, optionalDependencies = {} } = manifest
  const { peerDependenciesMeta: peers } = manifest as { peerDependenciesMeta?: Record<string, { optional?: boolean }> }
  return Object.entries({ ...peerDependencies, ...dependencies, ...optionalDependencies }).map(([name, range]) => {
    if (optionalDependencies?.[name] !== undefined) return { name, range, kind: "optional" }
    const isOptionalPeer = dependencies?.[name] === undefined && peers?.[name]?.optional
    return { name, range, kind: isOptionalPeer ? "optional peer" : "required" }
  })
}

/** The package that an import of `name` from `folder` finds. With `root`, the search does not leave that tree. */
export function findPackage(name: string, folder: string, root?: string): string | undefined {
  const here = path.join(folder, "node_modules", name)
  if (existsSync(path.join(here, "package.json"))) return here
  const parent = path.dirname(folder)
  return (root ? isInside(root, folder) : parent !== folder) ? findPackage(name, parent, root) : undefined
}

/** An npm lockfile, whose keys are the packages' paths from the root. */
export interface Lockfile {
  packages?: Record<string, LockEntry>
}

export interface LockEntry {
  resolved?: string
  integrity?: string
  dependencies?: Record<string, string>
  [field: string]: unknown
}

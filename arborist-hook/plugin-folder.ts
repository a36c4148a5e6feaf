// A host links a plugin folder, so the plugin runs with all its files and with whatever its own package manager has
// installed. OCP copies it, and so has to bring the same: more than `npm pack` would, and dependencies that no registry has.

import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs"
import path from "node:path"
import { crc32 } from "node:zlib"
import npa from "npm-package-arg"
import satisfies from "semver/functions/satisfies.js"
import validRange from "semver/ranges/valid.js"
import { attempt, isDraft, isInside } from "../loader/fs/files.ts"
import { readContents } from "../loader/package/apply.ts"
import { isFacade } from "../loader/package/assets.ts"
import { type Dependency, findPackage, listDependencies } from "../loader/package/dependencies.ts"
import { findEntryPoints } from "../loader/package/entry-points.ts"
import { createScan } from "../loader/package/imports.ts"
import { type Manifest, readManifest } from "../loader/package/manifest.ts"
import { toPackageName } from "../runtime/config/spec.ts"
import { type Checksum, MAX_UNPACKED, tooLarge } from "./unpack.ts"

const NOT_COPIED = [".git", ".npmrc"]

export interface FolderPlan {
  /** The real folder of the plugin and of each dependency on disk, by its place in the tree. */
  copies: Map<string, string>
  /** Declares only what is not on disk, for Arborist to resolve. */
  manifest: Manifest
  /** Dependencies that only the folder's own package manager could have installed. */
  omitted: string[]
}

/** Works out what to copy for the plugin in `source` to run at `target`. */
export function planFolder(source: string, target: string): FolderPlan {
  const copies = new Map([[target, realpathSync(source)]])
  const toInstall = { required: {} as Record<string, string>, optional: {} as Record<string, string> }
  const omitted: string[] = []

  for (const [place, folder] of copies) {
    for (const dependency of listNeeds(folder)) {
      const { name, range, kind } = dependency
      const found = isFacade(name) ? undefined : findOnDisk(dependency, folder)
      if (found) {
        addCopy(copies, name, found, place, target)
      } else if (kind === "required" || (kind === "optional" && !isInstalledPackage(folder))) {
        const wanted = isFacade(name) ? (validRange(range) ? range : "*") : toNpmRange(dependency, folder)
        if (wanted === undefined) omitted.push(`${name}@${range}: it is not installed in ${folder}`)
        else toInstall[kind][name] ??= wanted
      }
    }
  }
  const { name, version } = readManifest(source) ?? {}
  const manifest = { name, version, dependencies: toInstall.required, optionalDependencies: toInstall.optional }
  return { copies, manifest, omitted }
}

export function copyFolders({ copies }: FolderPlan): Checksum[] {
  return [...copies].flatMap(([place, folder]) => copyPackage(folder, place))
}

/** Code that has never been published gets by with packages that it lists only for development, or not at all. */
function listNeeds(folder: string): Dependency[] {
  const manifest = readManifest(folder) ?? {}
  const declared = listDependencies(manifest)
  if (isInstalledPackage(folder)) return declared
  const { read } = readContents(folder)
  const points = attempt(() => findEntryPoints(manifest, read))
  const imports = points
    ? createScan(read).imports([points.plugin, points.pluginOn2x, points.root ?? points.plugin])
    : []
  const undeclared = [...imports].map(toPackageName).filter((name) => !declared.some((each) => each.name === name))
  return [...declared, ...undeclared.map((name): Dependency => ({ name, range: "*", kind: "optional peer" }))]
}

/** The real folder that the dependency stands for, unless that is an install which the range has left behind. */
function findOnDisk({ name, range }: Dependency, folder: string): string | undefined {
  const written = /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.{0,2}\/))(.+)/.exec(range)?.[1]
  const named = written && path.resolve(folder, written)
  const found = named && existsSync(path.join(named, "package.json")) ? named : findPackage(name, folder)
  if (!found) return undefined
  const real = realpathSync(found)
  const isOutdated =
    validRange(range) && !satisfies(readManifest(real)?.version ?? "", range, { includePrerelease: true })
  return isOutdated && isInstalledPackage(real) ? undefined : real
}

/** As npm lays a tree out: at the top, unless another package of that name is in the way. */
function addCopy(copies: Map<string, string>, name: string, folder: string, user: string, top: string): void {
  const above = [...copies.keys()].filter((place) => place === user || isInside(place, user)).reverse()
  const visible = above.map((place) => copies.get(path.join(place, "node_modules", name))).find(Boolean)
  const isCycle = above.some((place) => copies.get(place) === folder && place.endsWith(path.normalize(`/${name}`)))
  if (visible !== folder && !isCycle) copies.set(path.join(visible ? user : top, "node_modules", name), folder)
}

/** Undefined for what npm cannot fetch, such as `workspace:*`, `catalog:` or a folder that is not there. */
function toNpmRange({ name, range }: Dependency, folder: string): string | undefined {
  const parsed = attempt(() => npa.resolve(name, range, folder))
  if (!parsed || parsed.type === "directory") return undefined
  return parsed.type === "file" ? `file:${parsed.fetchSpec}` : range
}

function isInstalledPackage(folder: string): boolean {
  return folder.split(path.sep).includes("node_modules")
}

/** Links are followed, since they would lead nowhere from the cache. */
function copyPackage(source: string, target: string): Checksum[] {
  const written: Checksum[] = []
  let bytes = 0
  const copy = (folder: string, to: string, above: string[]): void => {
    const names = readdirSync(folder).sort()
    // Build tools mark their caches with this file.
    if (above.includes(folder) || (above.length && names.includes("CACHEDIR.TAG"))) return
    mkdirSync(to, { recursive: true })
    for (const name of names) {
      if (NOT_COPIED.includes(name) || isDraft(name) || (name === "node_modules" && names.includes("package.json")))
        continue
      const file = path.join(folder, name)
      const stats = attempt(() => statSync(file))
      if (stats?.isDirectory()) copy(realpathSync(file), path.join(to, name), [...above, folder])
      if (!stats?.isFile()) continue
      bytes += stats.size
      if (bytes > MAX_UNPACKED) throw tooLarge(source)
      const body = readFileSync(file)
      written.push([path.join(to, name), crc32(body)])
      writeFileSync(path.join(to, name), body, { mode: stats.mode | 0o600 })
    }
  }
  copy(source, target, [])
  return written
}

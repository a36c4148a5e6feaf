import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { isGit, splitSpec } from "../../runtime/config/spec.ts"
import { redact } from "../../runtime/util/redact.ts"
import { isDraft, isInside, listNames, toRelative } from "../fs/files.ts"
import { readManifest } from "../package/manifest.ts"

/** A "library" is a dependency of plugin files. No host looks for it; the host plugin does. */
export type Role = "plugin" | "provider" | "library"

/** A package that a host is configured to load. */
export interface Wanted {
  spec: string
  role: Role
}

export const LIBRARIES = ".ocp-libraries"

/** One install tree of a host's cache. */
export interface Tree {
  root: string
  /** The folder of the package that the tree was installed for. */
  package: string
}

const MAX_FOLDER_DEPTH = 32

export function locateCache(host: HostProfile, env: Env, paths: typeof path = path): string {
  return paths.join(locateFolders(host, env, paths).cache, host.cache.folder)
}

/** The folder in which the host looks for a spec. Under the numbered layout, the trees are one level further down. */
export function locateSpec(host: HostProfile, spec: string, role: Role, env: Env, paths: typeof path = path): string {
  const numbered = host.cache.layout === "numbered"
  let name = splitSpec(spec).name === spec && (numbered || role === "plugin") ? `${spec}@latest` : spec
  if (numbered && isGit(spec)) name = nameGitFolder(spec)
  if (paths.sep === "\\") name = name.replace(/[<>:"|?*\p{Cc}]/gu, "_")

  const cache = locateCache(host, env, paths)
  const folder = paths.join(cache, role === "library" ? LIBRARIES : "", name)
  if (isInside(cache, folder, paths) && !name.split(/[\\/]/).includes("..")) return folder
  const message = `The spec ${JSON.stringify(redact(spec))} would be installed outside its own folder.`
  throw new OcpError("OCP_BAD_SPEC", message, 'Write it without "..", with an absolute path.')
}

/** The second loader of OpenCode 1.x and Kilo installs a bare name again, where a provider of that name would be. */
export function listRoles(host: HostProfile, { spec, role }: Wanted): Role[] {
  return role === "plugin" && host.cache.secondTree && splitSpec(spec).name === spec ? [role, "provider"] : [role]
}

/** The tree that the host would load a spec from, if it is there. */
export function findInstalledTree(host: HostProfile, spec: string, role: Role, env: Env): Tree | undefined {
  return findTree(locateRoot(host, locateSpec(host, spec, role, env)), splitSpec(spec).name)
}

/** Where the current tree of a spec's folder is, or would be. */
export function locateRoot(host: HostProfile, folder: string): string {
  return host.cache.layout === "plain" ? folder : path.join(folder, String(findHighestNumber(folder)))
}

/** Every tree in a cache, whatever asked for it: plugins, providers, language servers, formatters. */
export function findAllTrees(cache: string): Tree[] {
  const below = (folder: string, depth: number): Tree[] => {
    const names = listNames(folder)
    if (depth > 0 && names.includes("node_modules")) {
      const { name } = splitSpec(toRelative(cache, folder))
      return [findTree(folder, name) ?? findTree(folder) ?? []].flat()
    }
    const inner = depth < MAX_FOLDER_DEPTH ? names.filter((name) => name !== "node_modules" && !isDraft(name)) : []
    return inner.flatMap((name) => below(path.join(folder, name), depth + 1))
  }
  return below(cache, 0)
}

export function findHighestNumber(folder: string): number {
  const numbers = listNames(folder).filter((name) => /^\d+$/.test(name))
  return Math.max(0, ...numbers.map(Number))
}

/** A spec with no name, such as a git URL, is known by the first dependency of the tree's own manifest. */
export function findTree(root: string, name?: string): Tree | undefined {
  const known = name ?? Object.keys(readManifest(root)?.dependencies ?? {})[0]
  const folder = path.join(root, "node_modules", known ?? "")
  return isInside(root, folder) && existsSync(path.join(folder, "package.json")) ? { root, package: folder } : undefined
}

function nameGitFolder(spec: string): string {
  const repository = decodeURIComponent(spec.replace(/#.*/s, "").replace(/%(?![0-7][\da-f])/gi, "%25"))
  const last = repository.replace(/\.git$/i, "").replace(/^.*[/:\\]/s, "")
  const slug = last.replace(/[^\w.-]+/g, "-").replace(/^-+|-+$/g, "") || "repository"
  return `git-${slug}-${createHash("sha256").update(spec).digest("hex").slice(0, 12)}`
}

export function getPackageName(tree: Tree): string {
  return toRelative(path.join(tree.root, "node_modules"), tree.package)
}

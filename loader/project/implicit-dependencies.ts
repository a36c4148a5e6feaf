import { copyFileSync, existsSync, readlinkSync } from "node:fs"
import path from "node:path"
import { sync as spawnSync } from "cross-spawn"
import { OcpError } from "../../profiles/error.ts"
import { isInside, isLink, listNames, prune, remove, replaceWithLink, writeFiles } from "../fs/files.ts"
import { HOOK_FOLDER } from "./folder.ts"
import { locateNodeModules } from "./installed.ts"

/**
 * A package that a plugin imports without declaring it, because the real API brings it. Only the plugin's code shows
 * that, which is too late for the manager's own pass. So it is installed apart, and linked into that one plugin.
 */
export interface ImplicitDependency {
  name: string
  version: string
  root: string
  /** The plugin's folder. */
  plugin: string
  subject: string
}

const LOCKFILE = "package-lock.json"

/** Where a project keeps its implicit dependencies, each as a small project of its own. */
export function locateImplicitDependencies(root: string): string {
  return path.join(locateNodeModules(root), HOOK_FOLDER)
}

/** The folder in which to run an install. Undefined when an earlier one has finished there. */
export function prepareImplicitDependency(dependency: ImplicitDependency): string | undefined {
  const folder = locateFolder(dependency)
  if (existsSync(path.join(folder, LOCKFILE))) return undefined
  writeFiles(folder, { "package.json": JSON.stringify({ dependencies: { [dependency.name]: dependency.version } }) })
  return folder
}

/** npm comes with Node, whichever manager the project uses. */
export function installWithNpm(dependency: ImplicitDependency): void {
  const folder = prepareImplicitDependency(dependency)
  if (!folder) return
  // npm takes a project's registry and token from the .npmrc beside the manifest, so it is lent one.
  const [npmrc, lent] = [path.join(dependency.root, ".npmrc"), path.join(folder, ".npmrc")]
  if (existsSync(npmrc)) copyFileSync(npmrc, lent)
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--package-lock", "--no-workspaces", "--loglevel=error"]
  const args = ["install", "--prefix", folder, ...flags]
  const { status, stderr, error } = spawnSync("npm", args, { cwd: folder, encoding: "utf8", timeout: 600_000 })
  remove(lent)
  if (status === 0) return
  const spec = `${dependency.name}@${dependency.version}`
  const message = `It imports ${spec} without declaring it, and npm failed: ${error?.message ?? stderr.split("\n")[0]}`
  throw new OcpError("OCP_INSTALL_FAILED", message, `Add ${spec} to the project's own dependencies.`)
}

export function linkImplicitDependency(dependency: ImplicitDependency): void {
  const link = path.join(locateNodeModules(dependency.plugin), dependency.name)
  const target = path.join(locateNodeModules(locateFolder(dependency)), dependency.name)
  replaceWithLink(link, path.relative(path.dirname(link), target))
}

export function unlinkImplicitDependencies(plugin: string, root: string): void {
  for (const folder of listNames(locateImplicitDependencies(root))) {
    const link = path.join(locateNodeModules(plugin), folder.slice(0, folder.lastIndexOf("@")).replace("+", "/"))
    if (!isLink(link)) continue
    if (!isInside(locateImplicitDependencies(root), path.resolve(path.dirname(link), readlinkSync(link)))) continue
    remove(link)
    prune(path.dirname(link), plugin)
  }
}

function locateFolder({ root, name, version }: ImplicitDependency): string {
  return path.join(locateImplicitDependencies(root), `${name.replace("/", "+")}@${version}`)
}

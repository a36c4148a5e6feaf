import { existsSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { configLayers } from "../../runtime/config/layers.ts"
import { findEmptyFolders, isUnfinished, removeEmpty } from "../cache/host-locks.ts"
import { findAllTrees, findInstalledTree, findTree, getPackageName, locateCache, type Tree } from "../cache/layout.ts"
import { listNeededLibraries } from "../cache/libraries.ts"
import { unshareFiles } from "../cache/own-files.ts"
import { findAdaptableTrees, listWanted } from "../cache/trees.ts"
import { catchFailure } from "../config/change.ts"
import { sweepDrafts } from "../fs/files.ts"
import { apply, mayBeForHosts, unapplyIfGuessed } from "../package/apply.ts"
import { readManifest, type Settings } from "../package/manifest.ts"
import { commit, type Intent, prepare } from "./commit.ts"
import { chooseSettings, type Job } from "./job.ts"
import { type InstallRequest, withStagedTrees } from "./stage-trees.ts"

/** Picks the configured packages to install, and says how. */
type Select = (request: InstallRequest) => InstallRequest | undefined

/** Adds the host plugin, and adapts all that the hosts are configured to load. One plugin's failure stops no other. */
export async function setUp(job: Job, select?: Select): Promise<void> {
  const intent: Intent = { hostPlugin: {} }
  const ifMissing: Select = (request) =>
    findInstalledTree(request.host, request.spec, request.role, job.env) ? undefined : request
  const requests = job.hosts.flatMap((host) => planInstalls(host, job, select ?? ifMissing))
  // A config or folder that cannot be written is refused before the first download.
  if (requests.length) prepare(job, intent)
  await withStagedTrees(requests, job, (trees) => {
    trees.failures.forEach(job.failed)
    return commit(job, intent, trees)
  })
  adaptInstalled(job)
}

function planInstalls(host: HostProfile, job: Job, select: Select): InstallRequest[] {
  const packages = listWanted(host, configLayers(host, job))
  const subject = "the plugin files' dependencies"
  const libraries = catchFailure(job, { host, subject }, () => listNeededLibraries(host, job)) ?? []
  return [...packages, ...libraries].flatMap(
    (wanted) =>
      catchFailure(job, { host, subject: wanted.spec }, () => select({ ...wanted, host, onBehalf: true })) ?? [],
  )
}

/** Adapts the trees that the host installed itself, and those of an older OCP. */
export function adaptInstalled(job: Job): void {
  for (const host of job.hosts) {
    if (!job.dryRun) sweepDrafts(locateCache(host, job.env))
    for (const folder of findEmptyFolders(host, job.env)) {
      if (!job.dryRun) removeEmpty(folder)
      job.changed({ host, action: "removed", subject: "the folder of a failed install", path: folder })
    }
    const settings = chooseSettings(host, job)
    for (const tree of findAdaptableTrees(host, listWanted(host, configLayers(host, job)), job.env))
      adaptTree(tree, job, { ...settings, provider: tree.provider }, host)
  }
}

/** Adapts the plugins under one folder, given by its absolute path, and touches no host. */
export function setUpFolder(folder: string, job: Job): void {
  const { providerShim = true } = job
  const hint = job.hosts.length === 1 ? job.hosts[0]?.id : undefined
  for (const tree of listTrees(folder)) {
    // A host installs a plugin into a folder that is named for its spec.
    const inProject = !tree.root.replaceAll("\\", "/").includes(`/${getPackageName(tree)}@`)
    if (!inProject || mayBeForHosts(tree.package))
      adaptTree(tree, job, { hint, providerShim, inProject, provider: false })
    else if (unapplyIfGuessed(tree.package, job.dryRun))
      job.changed({ action: "restored", subject: getPackageName(tree), path: tree.root })
  }
}

/** `folder` is a project or an install tree, whose dependencies count, or else a cache of such trees. */
export function listTrees(folder: string): Tree[] {
  if (!existsSync(folder)) throw new OcpError("OCP_NO_FOLDER", `${folder} does not exist.`, "Check the value of --dir.")
  if (!existsSync(path.join(folder, "node_modules"))) return findAllTrees(folder)
  const { dependencies, devDependencies } = readManifest(folder) ?? {}
  return Object.keys({ ...dependencies, ...devDependencies }).flatMap((each) => findTree(folder, each) ?? [])
}

function adaptTree(tree: Tree, job: Job, settings: Settings, host?: HostProfile): void {
  const subject = getPackageName(tree)
  catchFailure(job, { host, subject }, () => {
    if (host && isUnfinished(host, tree, job.env)) return
    if (host && !job.dryRun) unshareFiles(tree)
    const options = { ...settings, tree: tree.root, dryRun: job.dryRun }
    if (apply(tree.package, job.assets, options)) job.changed({ host, action: "adapted", subject, path: tree.root })
  })
}

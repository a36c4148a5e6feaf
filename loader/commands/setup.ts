import { existsSync } from "node:fs"
import path from "node:path"
import { OcpError } from "../../profiles/error.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { configLayers } from "../../runtime/config/layers.ts"
import { findEmptyFolders, isUnfinished, removeEmpty } from "../cache/host-locks.ts"
import { allTrees, findInstalledTree, findTree, getPackageName, locateCache, type Tree } from "../cache/layout.ts"
import { listNeededLibraries } from "../cache/libraries.ts"
import { unshareFiles } from "../cache/own-files.ts"
import { type Adaptable, findAdaptableTrees, listWanted, type Wanted } from "../cache/trees.ts"
import { sweepDrafts } from "../fs/files.ts"
import { apply, mayBeForHosts, unapplyIfGuessed } from "../package/apply.ts"
import { readManifest, type Settings } from "../package/manifest.ts"
import { chooseProviderShim, commit, draft, type Intent } from "./commit.ts"
import type { Job } from "./job.ts"
import { type InstallRequest, stageTrees } from "./stage-trees.ts"

export interface SetupOptions {
  /** Undefined keeps each host's earlier choice. */
  providerShim?: boolean
  /** Picks the configured packages to install. By default, those that are missing. */
  select?(order: InstallRequest): InstallRequest | undefined
}

/** Adds the host plugin, and adapts all that the hosts are configured to load. One plugin's failure stops no other. */
export async function setUp(job: Job, options: SetupOptions = {}): Promise<void> {
  const { providerShim } = options
  const intent: Intent = { hostPlugin: { providerShim } }
  const orders = job.hosts.flatMap((host) => planInstalls(host, job, options))
  // A config or folder that cannot be written is refused before the first download.
  if (orders.length) draft(job, intent)
  const failed = ({ host, spec }: InstallRequest, error: unknown): void => job.failed({ host, subject: spec, error })
  const trees = orders.length ? await stageTrees(orders, job, failed) : undefined
  try {
    await commit(job, intent, trees)
  } finally {
    trees?.dispose()
  }
  for (const host of job.hosts) adaptInstalled(host, job, providerShim)
}

function planInstalls(host: HostProfile, job: Job, options: SetupOptions): InstallRequest[] {
  const providerShim = chooseProviderShim(host, job, options.providerShim)
  const ifMissing = (order: InstallRequest): InstallRequest | undefined =>
    findInstalledTree(host, order.spec, order.role, job.env) ? undefined : order
  const { select = ifMissing } = options
  return [...listWanted(host, configLayers(host, job)), ...libraries(host, job)].flatMap((wanted) => {
    try {
      return select({ ...wanted, host, providerShim, onBehalf: true }) ?? []
    } catch (error) {
      job.failed({ host, subject: wanted.spec, error })
      return []
    }
  })
}

function libraries(host: HostProfile, job: Job): Wanted[] {
  try {
    return listNeededLibraries(host, job)
  } catch (error) {
    job.failed({ host, subject: "the plugin files' dependencies", error })
    return []
  }
}

/** Adapts the trees that the host installed itself, and those of an older OCP. */
export function adaptInstalled(host: HostProfile, job: Job, providerShim?: boolean): void {
  if (!job.dryRun) sweepDrafts(locateCache(host, job.env))
  for (const folder of findEmptyFolders(host, job.env)) {
    if (!job.dryRun) removeEmpty(folder)
    job.changed({ host, action: "removed", subject: "the folder of a failed install", path: folder })
  }
  const trees = findAdaptableTrees(host, listWanted(host, configLayers(host, job)), job.env)
  adaptEach(trees, job, { hint: host.id, providerShim: chooseProviderShim(host, job, providerShim) }, host)
}

/** Adapts the plugins under one folder, and touches no host. */
export function setUpFolder(folder: string, job: Job, providerShim: boolean): void {
  const hint = job.hosts.length === 1 ? job.hosts[0]?.id : undefined
  for (const tree of listTrees(folder)) {
    // A host installs a plugin into a folder that is named for its spec.
    const inProject = !path
      .resolve(tree.root)
      .replaceAll("\\", "/")
      .includes(`/${getPackageName(tree)}@`)
    if (!inProject || mayBeForHosts(tree.package))
      adaptEach([{ ...tree, provider: false }], job, { hint, providerShim, inProject })
    else if (unapplyIfGuessed(tree.package, job.dryRun))
      job.changed({ action: "restored", subject: getPackageName(tree), path: tree.root })
  }
}

/** `folder` is a project or an install tree, whose dependencies count, or else a cache of such trees. */
export function listTrees(folder: string): Tree[] {
  if (!existsSync(folder)) throw new OcpError("OCP_NO_FOLDER", `${folder} does not exist.`, "Check the value of --dir.")
  if (!existsSync(path.join(folder, "node_modules"))) return allTrees(folder)
  const { dependencies, devDependencies } = readManifest(folder) ?? {}
  return Object.keys({ ...dependencies, ...devDependencies }).flatMap((each) => findTree(folder, each) ?? [])
}

function adaptEach(trees: Adaptable[], job: Job, settings: Settings, host?: HostProfile): void {
  for (const tree of trees) {
    const { root, package: folder, provider } = tree
    const subject = getPackageName(tree)
    try {
      if (host && isUnfinished(host, tree, job.env)) continue
      if (host && !job.dryRun) unshareFiles(tree)
      const options = { ...settings, provider, tree: root, dryRun: job.dryRun }
      if (apply(folder, job.assets, options)) job.changed({ host, action: "adapted", subject, path: root })
    } catch (error) {
      job.failed({ host, subject, error })
    }
  }
}

import { mkdirSync, realpathSync, renameSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import pLimit from "p-limit"
import { locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { compare } from "../cache/compare-trees.ts"
import { waitForHostInstall } from "../cache/host-locks.ts"
import { findInstalledTree, locateCache, locateSpec, type Wanted } from "../cache/layout.ts"
import { carryOwnFiles, SET_ASIDE } from "../cache/own-files.ts"
import { findReplacedTrees, linkSecondTree, locateNextRoot, place, stampCache } from "../cache/place.ts"
import { writeReceipt } from "../cache/receipt.ts"
import type { Failure } from "../config/change.ts"
import { attempt, cloneFolder, nameDraft, prune, remove, removeWhole, sweepDrafts } from "../fs/files.ts"
import type { OnFailure } from "../fs/rollback.ts"
import { assertWritable } from "../fs/user-file.ts"
import { apply } from "../package/apply.ts"
import { FACADES } from "../package/assets.ts"
import { type Manifest, readManifest } from "../package/manifest.ts"
import { chooseSettings, type Job, type Staged } from "./job.ts"

/** One tree that a host should have. */
export interface InstallRequest extends Wanted {
  host: HostProfile
  /** Replace an installed tree that differs. */
  fresh?: boolean
  /** Ask the registry again, whatever npm's cache holds. */
  latest?: boolean
  onBehalf?: boolean
}

/** Finished trees that wait beside the caches, where no host looks. */
export interface StagedTrees {
  count: number
  /** The requests that have no tree. */
  failures: Failure[]
  /** Moves them into place. The caller holds the lock. */
  commit(onFailure: OnFailure): void
  findManifest(spec: string): Manifest | undefined
}

interface Ready {
  request: InstallRequest
  root: string
  staged: Staged
}

const PARALLEL_INSTALLS = 16

/**
 * Builds the trees and lends them to `use`. Each spec is installed once, and further hosts get copies. What is not
 * committed is deleted afterwards, so after a failure the caches are as they were.
 */
export async function withStagedTrees(
  requests: InstallRequest[],
  job: Job,
  use: (trees: StagedTrees) => Promise<void>,
): Promise<void> {
  const stagingDirs = new Map<HostProfile, string>()
  const getStagingDir = (host: HostProfile): string =>
    stagingDirs.get(host) ?? (stagingDirs.set(host, openStagingDir(host, job)).get(host) as string)
  const ready: Ready[] = []
  const failures: Failure[] = []

  async function build(spec: string): Promise<void> {
    const group = requests.filter((request) => request.spec === spec)
    try {
      const roots = group.map(({ host }) => path.join(nameDraft(getStagingDir(host)), "tree"))
      const [first = "", ...copies] = roots
      const latest = group.some((request) => request.latest)
      const staged = await (await job.installer()).stage(spec, first, latest)
      for (const { host, role } of group) await waitForHostInstall(host, locateSpec(host, spec, role, job.env), job.env)
      for (const copy of copies) cloneFolder(first, copy)
      for (const [index, request] of group.entries())
        ready.push(finish({ request, root: roots[index] as string, staged }, job))
    } catch (error) {
      for (const { host } of group) failures.push({ host, subject: spec, error })
    }
  }

  await pLimit(PARALLEL_INSTALLS).map(new Set(requests.map(({ spec }) => spec)), build)
  ready.sort((a, b) => requests.indexOf(a.request) - requests.indexOf(b.request))

  try {
    await use({
      count: ready.length,
      failures,
      commit(onFailure) {
        for (const each of ready) deliver(each, getStagingDir(each.request.host), job, onFailure)
      },
      findManifest: (spec) => ready.find(({ request }) => request.spec === spec)?.staged.inspected?.manifest,
    })
  } finally {
    for (const [host, folder] of stagingDirs) {
      remove(folder)
      if (!job.dryRun) prune(locateCache(host, job.env), locateFolders(host, job.env).home)
    }
  }
}

/** On the cache's own disk, so that a rename can move a tree in. Arborist cannot build a tree behind a symlink. */
function openStagingDir(host: HostProfile, { env, dryRun }: Job): string {
  assertWritable(locateCache(host, env))
  const parent = dryRun ? tmpdir() : locateCache(host, env)
  sweepDrafts(parent)
  const folder = nameDraft(parent)
  mkdirSync(folder, { recursive: true })
  return realpathSync(folder)
}

function finish(ready: Ready, job: Job): Ready {
  const { request, root, staged } = ready
  assertWritable(locateSpec(request.host, request.spec, request.role, job.env))
  const settings = { ...chooseSettings(request.host, job), provider: request.role === "provider" }
  const options = { ...settings, tree: root, inspected: staged.inspected }
  if (request.role !== "library") apply(path.join(root, "node_modules", staged.name), job.assets, options)
  writeReceipt(root, { format: 1, onBehalf: request.onBehalf ?? false, files: staged.files })
  return ready
}

function deliver({ request, root, staged }: Ready, backupDir: string, job: Job, onFailure: OnFailure): void {
  const { host, spec, role } = request
  const folder = locateSpec(host, spec, role, job.env)
  const installed = findInstalledTree(host, spec, role, job.env)
  // Undefined also for a tree whose manifest is damaged.
  const before = installed && attempt(() => readManifest(installed.package)?.version ?? "")
  // Another command, or the host, may have installed it in the meantime.
  if (installed && before !== undefined && (!request.fresh || compare(installed, root, staged).isUnchanged())) {
    if (request.fresh && renewFacades(installed.root, root, job))
      job.changed({ host, action: "updated", subject: `the facades of ${staged.name}`, path: folder })
    return
  }

  const setAside = findReplacedTrees(request, staged.name, job.env).flatMap((old) => {
    // What the second loader's copy wrote does not replace what the first one did.
    const isSamePackage = old.root === installed?.root ? compare(old, root, staged).isSamePackage : () => false
    return carryOwnFiles(old, root, isSamePackage, job.dryRun)
  })
  const target = locateNextRoot(host, folder)
  if (!job.dryRun) {
    stampCache(host, job.env, onFailure)
    onFailure(place(root, target, backupDir, locateCache(host, job.env)))
    linkSecondTree(host, request, job.env, onFailure)
  }
  const { version = "" } = staged
  const subject = `${staged.name} ${before && before !== version ? `${before} → ` : ""}${version}`.trim()
  job.changed({ host, action: installed ? "updated" : "installed", subject, path: folder })
  for (const each of staged.omitted) job.changed({ host, action: "left out", subject: each, path: "" })
  if (setAside.length) {
    const others = setAside.length > 1 ? ` and ${setAside.length - 1} more` : ""
    const kept = `its changes to ${path.basename(setAside[0] as string)}${others}`
    job.changed({ host, action: "kept", subject: kept, path: path.join(target, SET_ASIDE) })
  }
}

/** The facades belong to OCP, so a newer build's take their place even where the plugin has not moved. */
function renewFacades(root: string, newRoot: string, { assets, dryRun }: Job): boolean {
  const outdated = Object.keys(FACADES).filter((name) => {
    const [old, fresh] = [root, newRoot].map((each) => readManifest(path.join(each, "node_modules", name)))
    return fresh?.ocpFacade && old?.ocpFacade && old.ocpFacade !== assets.build
  })
  for (const name of dryRun ? [] : outdated) {
    removeWhole(path.join(root, "node_modules", name))
    renameSync(path.join(newRoot, "node_modules", name), path.join(root, "node_modules", name))
  }
  return outdated.length > 0
}

import { existsSync } from "node:fs"
import path from "node:path"
import { locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { recordFolder } from "../../runtime/report/load-record.ts"
import { findAllTrees, getPackageName, locateCache, type Tree } from "../cache/layout.ts"
import { keepInstallTime, listOwnFiles } from "../cache/own-files.ts"
import { discard } from "../cache/place.ts"
import { readReceipt } from "../cache/receipt.ts"
import { catchFailure } from "../config/change.ts"
import { ConfigEditor } from "../config/editor.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import { isHostPlugin } from "../config/plugin-list.ts"
import { isLink, listNames, prune, remove, removeWhole, sweepDrafts } from "../fs/files.ts"
import { assertWritable, writeUserFile } from "../fs/user-file.ts"
import { removeMarker } from "../host-plugin/first-start.ts"
import { describeStandby, removeStandby } from "../host-plugin/standby.ts"
import { locateStarter, removeStarter } from "../host-plugin/starter.ts"
import { unapply } from "../package/apply.ts"
import { isHooked, listHookNames } from "../project/hook.ts"
import type { Job } from "./job.ts"
import { withLock } from "./lock.ts"
import { listTrees } from "./setup.ts"

/** Takes OCP out of the hosts. Their plugins stay listed. */
export async function undo(job: Job): Promise<void> {
  const hosts = job.hosts.filter((host) => existsSync(locateFolders(host, job.env).config))
  const made = hosts.filter((host) => readState(locateHostPlugin(host, job.env))?.madeFolder)
  // The host plugin goes first, or a host that starts meanwhile would adapt the trees again.
  const dismiss = (): void => removeHostPlugins(hosts, job)
  await (job.dryRun ? dismiss() : withLock({ ...job, hosts }, dismiss))
  for (const host of job.hosts) await restoreCache(host, job)
  if (job.dryRun) return

  for (const host of job.hosts) {
    const { home, config } = locateFolders(host, job.env)
    remove(recordFolder(host, job.env))
    prune(path.dirname(recordFolder(host, job.env)), home)
    sweepDrafts(config)
    if (made.includes(host)) prune(config, home)
  }
}

/** Gives the plugins under one folder their published bytes back. */
export function undoFolder(folder: string, job: Job): void {
  for (const tree of listTrees(folder)) restore(tree, job)
}

function removeHostPlugins(hosts: HostProfile[], job: Job): void {
  const editor = new ConfigEditor(job)
  const folders = new Set<string>()
  for (const host of hosts) {
    for (const entry of editor.listed(host).filter(isHostPlugin).reverse()) {
      editor.drop(entry)
      assertWritable(entry.layer.file ?? "", `If Nix or the like generates it, take "${entry.spec}" out there first.`)
      job.changed({ host, action: "unlisted", subject: "OCP's own plugin", path: entry.layer.file ?? "" })
    }
    const starter = host.pluginApi === "2.x" ? [locateStarter(host, job.env)] : []
    for (const standby of [describeStandby(host, job.env).file, ...starter].filter(existsSync))
      job.changed({ host, action: "removed", subject: "OCP's fallback file", path: standby })
    const folder = locateHostPlugin(host, job.env)
    if (folders.has(folder) || !existsSync(folder)) continue
    folders.add(folder)
    job.changed({ host, action: "removed", subject: "OCP's own plugin", path: folder })
    for (const [name, made] of Object.entries(readState(folder)?.made ?? {})) {
      const file = path.join(folder, "..", path.basename(name))
      if (existsSync(file)) editor.unmake(file, made)
    }
  }
  if (job.dryRun) return
  for (const [file, text] of editor.drafts) writeUserFile(file, text)
  for (const file of editor.emptied) removeWhole(file)
  for (const host of hosts) {
    removeStarter(host, job.env)
    removeStandby(host, job.env)
    removeMarker(host, job)
  }
  for (const folder of folders) removeHostPluginFolder(folder)
}

/** A config folder can be a hooked project too, whose lockfile points into the same `.ocp`. */
function removeHostPluginFolder(folder: string): void {
  const project = path.dirname(folder)
  const hook = isHooked(project) ? listHookNames(project) : []
  const names = hook.length ? listNames(folder).filter((name) => !hook.includes(name)) : [""]
  for (const name of names) removeWhole(path.join(folder, name))
}

async function restoreCache(host: HostProfile, job: Job): Promise<void> {
  const cache = locateCache(host, job.env)
  const trees = findAllTrees(cache)
  const links = trees.filter((tree) => isLink(tree.package) && listNames(tree.root).length === 1)
  if (!job.dryRun) for (const { root } of links) discard(root, cache)

  const others = trees.filter((tree) => !links.includes(tree))
  const reasons = await Promise.all(others.map((tree) => (isToReinstall(tree) ? findReasonToKeep(tree, job) : "")))
  for (const [index, tree] of others.entries()) {
    const reason = reasons[index]
    if (reason === undefined) {
      if (!job.dryRun) discard(tree.root, cache)
      job.changed({ host, action: "removed", subject: getPackageName(tree), path: tree.root })
      continue
    }
    restore(tree, job, host)
    if (reason) job.changed({ host, action: "kept", subject: `${getPackageName(tree)}, ${reason}`, path: tree.root })
    if (job.dryRun || !readReceipt(tree.root)) continue
    keepInstallTime(tree.root)
    removeWhole(path.join(tree.root, ".ocp"), cache)
  }
  if (job.dryRun || !trees.length) return

  sweepDrafts(cache)
  const { home, cache: parent } = locateFolders(host, job.env)
  prune(cache, parent)
  if (host.cache.stamp && listNames(parent).join() === host.cache.stamp.file)
    remove(path.join(parent, host.cache.stamp.file))
  prune(parent, home)
}

/** A tree that nobody asked for, or that holds a facade, is better installed by the host, with the real API. */
function isToReinstall({ root }: Tree): boolean {
  const receipt = readReceipt(root)
  return !!receipt && (!!receipt.onBehalf || listNames(path.join(root, ".ocp")).length > 1)
}

/** What would be lost with a tree. Its facades work without the rest of OCP, so it can stay. */
async function findReasonToKeep(tree: Tree, job: Job): Promise<string | undefined> {
  if (listOwnFiles(tree).length) return "which holds files of its own"
  return (await (await job.installer()).isAvailable(tree)) ? undefined : "whose source is gone, private or out of reach"
}

function restore(tree: Tree, job: Job, host?: HostProfile): void {
  const about = { host, subject: getPackageName(tree) }
  if (catchFailure(job, about, () => unapply(tree.package, job.dryRun)))
    job.changed({ ...about, action: "restored", path: tree.root })
}

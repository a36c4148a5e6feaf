import {
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs"
import path from "node:path"
import {
  attempt,
  createFolder,
  formatJson,
  isDraft,
  isLink,
  listNames,
  prune,
  readText,
  remove,
  removeWhole,
  replaceFile,
  sweepDrafts,
  viaDraft,
} from "../fs/files.ts"
import { retireBuild, sweepBuilds } from "../fs/old-builds.ts"
import { type Assets, buildFacadeFiles, FACADES, pickFiles } from "./assets.ts"
import { findPackage } from "./dependencies.ts"
import { type Contents, createContents } from "./entry-points.ts"
import { inspectPackage, type PackageInfo } from "./inspect.ts"
import { ENTRY_FOLDER, isCurrent, parseManifest, readManifest, readMarker, type Settings } from "./manifest.ts"
import { nameRuntimeFolder, type Plan, planPackage } from "./plan.ts"
import { isForHosts, isPlugin, isProvider } from "./recognize.ts"

export interface ApplyOptions extends Settings {
  /** The install tree or project that holds the package. Nothing outside it counts as installed. */
  tree: string
  dryRun?: boolean
  /** Saves reading the package again, for a caller that already has. */
  inspected?: PackageInfo
}

/**
 * Carries out the plan on an installed package, and says whether there was anything to do. It is synchronous, because
 * a host imports the package as soon as its installer returns. It needs no lock: every write is a rename of the same
 * bytes, and package.json, which makes the others count, comes last.
 */
export function apply(folder: string, assets: Assets, options: ApplyOptions): boolean {
  const { tree, dryRun, inspected: known, ...wanted } = options
  const manifest = readManifest(folder) ?? {}
  if (isCurrent(folder, manifest, assets.build, wanted)) return false
  const before = readMarker(manifest)
  const inspected = known ?? inspectFolder(folder)
  const settings = { ...wanted, provider: wanted.provider || before?.provider }
  const plan = planPackage(inspected, readContents(folder), assets.build, settings)
  if (dryRun) return true

  const marker = plan.manifest.ocp
  if (isLink(folder)) {
    marker.link = readlinkSync(folder)
    standIn(folder, (draft) => write(draft, plan, assets))
    return true
  }
  if (before) retireBuild(path.join(folder, ENTRY_FOLDER, nameRuntimeFolder(before.build)))
  marker.link = before?.link
  if (!marker.link)
    marker.supplied = inspected.facades.filter((name) => isSupplied(folder, name) || !findPackage(name, folder, tree))
  write(folder, plan, assets)
  return true
}

/** Gives a package its published bytes back, and says whether it was adapted. */
export function unapply(folder: string, dryRun = false): boolean {
  const marker = readMarker(readManifest(folder))
  const entries = path.join(folder, ENTRY_FOLDER)
  if (isLink(folder) || (!marker && !existsSync(entries))) return false
  if (dryRun) return true
  const link = marker?.link
  if (link) {
    viaDraft(folder, (draft) => {
      symlinkSync(link, draft, "junction")
      remove(folder)
    })
    return true
  }
  if (marker) replaceFile(path.join(folder, "package.json"), marker.original)
  for (const name of Object.keys(FACADES).filter((each) => isSupplied(folder, each))) {
    removeWhole(locateDependency(folder, name), folder)
    prune(path.dirname(locateDependency(folder, name)), folder)
  }
  removeWhole(entries)
  sweepDrafts(folder)
  return true
}

/** Restores a library that was taken for a plugin by its manifest. What a user or a config has named stays adapted. */
export function unapplyIfGuessed(folder: string, dryRun = false): boolean {
  const marker = readMarker(readManifest(folder))
  if (!marker || marker.provider) return false
  const published = parseManifest(marker.original, folder)
  return (isPlugin(published) || isProvider(published)) && unapply(folder, dryRun)
}

/** True also for a package whose manifest is damaged, since trying to adapt it will name the cause. */
export function mayBeForHosts(folder: string): boolean {
  return attempt(() => isForHosts(readContents(folder).read)) ?? true
}

export function inspectFolder(folder: string): PackageInfo {
  return inspectPackage(readContents(folder).read, path.join(folder, "package.json"))
}

export function readContents(folder: string): Contents {
  // The folder that stands in for a linked package is made of links. Those further down could lead in a circle.
  const list = (inner: string): string[] => {
    const stat = (inner.includes("/") ? lstatSync : statSync)(path.join(folder, inner), { throwIfNoEntry: false })
    return stat?.isDirectory() ? listNames(path.join(folder, inner)) : []
  }
  return createContents((file) => readText(path.join(folder, file)), list)
}

function write(folder: string, plan: Plan, assets: Assets): void {
  const entries = path.join(folder, ENTRY_FOLDER)
  createFolder(path.join(folder, plan.runtimeFolder), pickFiles(assets, "runtime"))
  for (const name of plan.manifest.ocp.supplied) supply(folder, name, assets)
  for (const [file, text] of Object.entries(plan.entries)) replaceFile(path.join(folder, file), text)
  replaceFile(path.join(folder, "package.json"), formatJson(plan.manifest))

  const kept = [plan.runtimeFolder, ...Object.keys(plan.entries)].map((file) => path.basename(file))
  const stale = listNames(entries).filter((name) => !kept.includes(name) && !isDraft(name))
  sweepBuilds(entries, stale.filter(isRuntime))
  for (const name of stale) if (!isRuntime(name)) removeWhole(path.join(entries, name))
  for (const each of [folder, entries]) sweepDrafts(each)
}

function isRuntime(name: string): boolean {
  return name.startsWith(nameRuntimeFolder(""))
}

/** A link leads to someone's checkout or store. A folder of links to its files takes its place, and the entries. */
function standIn(link: string, adapt: (folder: string) => void): void {
  const target = realpathSync(link)
  viaDraft(link, (draft) => {
    mkdirSync(draft)
    for (const name of listNames(target).filter((each) => ![ENTRY_FOLDER, "package.json"].includes(each))) {
      symlinkSync(path.join(target, name), path.join(draft, name), "junction")
    }
    adapt(draft)
    unlinkSync(link)
  })
}

/** An override adds no dependency that a plugin never declared, so the facade goes into the plugin's own folder. */
function supply(folder: string, name: string, assets: Assets): void {
  const target = locateDependency(folder, name)
  const installed = readManifest(target)
  if (installed?.ocpFacade === assets.build) return
  if (installed) removeWhole(target, folder)
  createFolder(target, buildFacadeFiles(assets, name, { ocpSupplied: true }))
}

function isSupplied(folder: string, name: string): boolean {
  return readManifest(locateDependency(folder, name))?.ocpSupplied === true
}

function locateDependency(folder: string, name: string): string {
  return path.join(folder, "node_modules", name)
}

import { realpathSync } from "node:fs"
import path from "node:path"
import { getMessage, OcpError } from "../../profiles/error.ts"
import { catchFailure, type Failure, type Progress } from "../config/change.ts"
import { apply, inspectFolder, readContents, unapply, unapplyIfGuessed } from "../package/apply.ts"
import type { Assets } from "../package/assets.ts"
import { findPackage } from "../package/dependencies.ts"
import type { PackageInfo } from "../package/inspect.ts"
import { readMarker, type Settings } from "../package/manifest.ts"
import { bringsApi, isForHosts } from "../package/recognize.ts"
import {
  type ImplicitDependency,
  installWithNpm,
  linkImplicitDependency,
  unlinkImplicitDependencies,
} from "./implicit-dependencies.ts"
import { findTreeRoot, type Installed, listInstalled, type Search } from "./installed.ts"
import { locateOwnFolder, relink } from "./shared-store.ts"

type AdaptOptions = Search & Partial<Settings>

/** Adapts every plugin and provider in a project. Returns what they import and still cannot find. */
export function adaptProject(
  project: string,
  assets: () => Assets,
  job: Progress,
  options: AdaptOptions = {},
): ImplicitDependency[] {
  const root = realpathSync.native(project)
  const { hint, providerShim = true, plugins = [] } = options
  const tree = findTreeRoot(root)
  return listInstalled(root, options).flatMap((installed) => {
    const { folder, manifest, isShared, links } = installed
    const subject = toTitle(installed)
    try {
      const isNamed = plugins.includes(manifest.name ?? "")
      const isWanted = isNamed || isForHosts(readContents(folder).read)
      if (!isWanted && !isShared && unapplyIfGuessed(folder, job.dryRun))
        job.changed({ action: "restored", subject, path: folder })
      // A library that is built on the API may count on its implicit dependencies too.
      const inspected = (isWanted || bringsApi(manifest)) && inspectUnlessLibrary(() => inspectFolder(folder))
      if (!inspected) return []

      // The code of a package from a store runs there, where nothing can be put beside it.
      const runsInStore = isShared || readMarker(manifest)?.link !== undefined
      if (isWanted) {
        const own = isShared && !job.dryRun ? locateOwnFolder(root, folder) : folder
        if (!job.dryRun && !runsInStore && lostAFacade(installed, inspected, tree)) unapply(own)
        if (apply(own, assets(), { hint, providerShim, inProject: !isNamed, tree, dryRun: job.dryRun, inspected }))
          job.changed({ action: "adapted", subject, path: own })
        if (own !== folder) relink(links, own)
      }
      return Object.entries(runsInStore ? {} : inspected.implicitDependencies)
        .filter(([name]) => !findPackage(name, folder, tree))
        .map(([name, version]) => ({ name, version, root, plugin: folder, subject }))
    } catch (error) {
      job.failed({ subject, error })
      return []
    }
  })
}

/** Both halves in one synchronous step, for an exit handler or a lifecycle script. */
export function adaptFully(folder: string, assets: () => Assets, job: Progress, options?: AdaptOptions): void {
  for (const dependency of adaptProject(folder, assets, job, options)) {
    catchFailure(job, { subject: dependency.subject }, () => {
      if (!job.dryRun) {
        installWithNpm(dependency)
        linkImplicitDependency(dependency)
      }
      job.changed({ action: "installed", subject: `${dependency.name}@${dependency.version}`, path: dependency.plugin })
    })
  }
}

/** Gives every adapted package in a project its published bytes back. */
export function restoreProject(folder: string, job: Progress): void {
  const root = realpathSync.native(folder)
  for (const installed of listInstalled(root).filter((each) => !each.isShared)) {
    const subject = toTitle(installed)
    catchFailure(job, { subject }, () => {
      const store = readMarker(installed.manifest)?.link
      if (!job.dryRun && store) relink(installed.links, path.resolve(installed.folder, "..", store))
      if (!job.dryRun) unlinkImplicitDependencies(installed.folder, root)
      if (unapply(installed.folder, job.dryRun)) job.changed({ action: "restored", subject, path: installed.folder })
    })
  }
}

/** Undefined for a package that only mentions OpenCode, such as a command or a binary: no host could load it. */
export function inspectUnlessLibrary(inspect: () => PackageInfo): PackageInfo | undefined {
  try {
    return inspect()
  } catch (error) {
    if (error instanceof OcpError && error.code === "OCP_NO_ENTRY") return undefined
    throw error
  }
}

/** Inside a package manager, success is silent. A plugin left unadapted fails the command, after the others are done. */
export const insideManager: Progress = {
  dryRun: false,
  changed() {},
  failed(failure) {
    console.error(describe(failure))
    process.exitCode = 1
  },
}

export function describe({ subject, error }: Failure): string {
  const advice = error instanceof OcpError ? ` [${error.code}]\n  ${error.hint}` : ""
  return `ocp: ${subject} is not adapted: ${getMessage(error)}${advice}`
}

/** A later install can prune a facade that OCP supplied, or the one that another plugin had brought. */
function lostAFacade({ folder, manifest }: Installed, { facades }: PackageInfo, root: string): boolean {
  return readMarker(manifest) !== undefined && facades.some((name) => !findPackage(name, folder, root))
}

function toTitle({ manifest: { name, version } }: Installed): string {
  return `${name}@${version}`
}

import { realpathSync } from "node:fs"
import { messageOf, OcpError } from "../../profiles/error.ts"
import { apply, contentsOf, resolves, surveyFolder, unapply, unapplyIfGuessed } from "../apply.ts"
import { isInside } from "../files.ts"
import type { Failure, Job } from "../job.ts"
import type { Kit } from "../kit.ts"
import { markerOf, type Settings } from "../manifest.ts"
import { bringsApi, isForHosts } from "../recognize.ts"
import type { Survey } from "../survey.ts"
import { type Companion, installWithNpm, linkCompanion, unlinkCompanions } from "./companions.ts"
import { type Installed, installedIn, type Search } from "./installed.ts"

/** The part of a `Job` that work on a project needs. A hook has no hosts, and unpacks its kit only on demand. */
export type ProjectJob = Pick<Job, "dryRun" | "changed" | "failed">

export interface AdaptOptions extends Search, Partial<Settings> {}

/** Adapts every plugin and provider in a project. Returns what they import and still cannot find. */
export function adaptProject(folder: string, kit: () => Kit, job: ProjectJob, options: AdaptOptions = {}): Companion[] {
  const root = realpathSync.native(folder)
  const { hint, providerShim = true, plugins = [] } = options
  return installedIn(root, options).flatMap((installed) => {
    const subject = titleOf(installed)
    try {
      const { read } = contentsOf(installed.folder)
      const isOwn = isInside(root, installed.folder)
      const inProject = !plugins.includes(installed.manifest.name ?? "")
      const isWanted = !inProject || isForHosts(read)
      if (isWanted && !isOwn) throw sharedStore(installed.folder)
      if (!isWanted && isOwn && unapplyIfGuessed(installed.folder, job.dryRun))
        job.changed({ action: "restored", subject, path: installed.folder })
      // A library that is built on the API may count on its companions too.
      const survey =
        (isWanted || (isOwn && bringsApi(installed.manifest))) &&
        surveyUnlessLibrary(() => surveyFolder(installed.folder))
      if (!survey) return []
      if (!job.dryRun && lostAFacade(installed, survey, root)) unapply(installed.folder)
      if (
        isWanted &&
        apply(installed.folder, kit(), { tree: root, dryRun: job.dryRun, survey, hint, providerShim, inProject })
      )
        job.changed({ action: "adapted", subject, path: installed.folder })
      return Object.entries(survey.companions)
        .filter(([name]) => !resolves(name, installed.folder, root))
        .map(([name, version]) => ({ name, version, root, plugin: installed.folder, subject }))
    } catch (error) {
      job.failed({ subject, error })
      return []
    }
  })
}

/** Both halves in one synchronous step, for an exit handler or a lifecycle script. */
export function adaptFully(folder: string, kit: () => Kit, job: ProjectJob, options?: AdaptOptions): void {
  for (const companion of adaptProject(folder, kit, job, options)) {
    try {
      if (!job.dryRun) {
        installWithNpm(companion)
        linkCompanion(companion)
      }
      job.changed({ action: "installed", subject: `${companion.name}@${companion.version}`, path: companion.plugin })
    } catch (error) {
      job.failed({ subject: companion.subject, error })
    }
  }
}

/** Gives every adapted package in a project its published bytes back. */
export function restoreProject(folder: string, job: ProjectJob): void {
  const root = realpathSync.native(folder)
  for (const installed of installedIn(root).filter((each) => isInside(root, each.folder))) {
    const subject = titleOf(installed)
    try {
      if (!job.dryRun) unlinkCompanions(installed.folder, root)
      if (unapply(installed.folder, job.dryRun)) job.changed({ action: "restored", subject, path: installed.folder })
    } catch (error) {
      job.failed({ subject, error })
    }
  }
}

/** Undefined for a package that only mentions OpenCode, such as a command or a binary: no host could load it. */
export function surveyUnlessLibrary(survey: () => Survey): Survey | undefined {
  try {
    return survey()
  } catch (error) {
    if (error instanceof OcpError && error.code === "OCP_NO_ENTRY") return undefined
    throw error
  }
}

/** Inside a package manager, success is silent. A plugin left unadapted fails the command, after the others are done. */
export const insideManager: ProjectJob = {
  dryRun: false,
  changed() {},
  failed(failure) {
    console.error(describe(failure))
    process.exitCode = 1
  },
}

export function describe({ subject, error }: Failure): string {
  const advice = error instanceof OcpError ? ` [${error.code}]\n  ${error.hint}` : ""
  return `ocp: ${subject} is not adapted: ${messageOf(error)}${advice}`
}

/** A later install can prune a facade that OCP supplied, or the one that another plugin had brought. */
function lostAFacade({ folder, manifest }: Installed, { facades }: Survey, root: string): boolean {
  return markerOf(manifest) !== undefined && facades.some((name) => !resolves(name, folder, root))
}

function sharedStore(folder: string): OcpError {
  const hint = "Install into the project itself, or let the resident adapt it in memory: ocp setup"
  return new OcpError("OCP_SHARED_STORE", `${folder} is outside the project, and other projects may share it.`, hint)
}

function titleOf({ manifest: { name, version } }: Installed): string {
  return `${name}@${version}`
}

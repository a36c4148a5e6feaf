import { mkdtempSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import type { Spinner } from "yocto-spinner"
import type { Installer, Job } from "../loader/commands/job.ts"
import type { Change, Failure } from "../loader/config/change.ts"
import { isOwnerRunning, remove } from "../loader/fs/files.ts"
import { locateFolders } from "../profiles/folders.ts"
import { servable } from "../profiles/installed.ts"
import type { HostProfile } from "../profiles/types.ts"
import { redact } from "../runtime/util/redact.ts"
import { chooseHosts, type HostOptions, loadAssets, versions } from "./common.ts"
import { paint, say, sayError, sayTable, shorten } from "./print.ts"

export interface JobOptions extends HostOptions {
  dryRun?: boolean
  providerShim?: boolean
  /** The command works on this folder, and needs no host. */
  dir?: string
}

const INFINITIVES: Record<Change["action"], string> = {
  installed: "install",
  updated: "update",
  adapted: "adapt",
  listed: "list",
  unlisted: "unlist",
  removed: "remove",
  restored: "restore",
  added: "add",
  "left out": "leave out",
  kept: "keep",
}

/** Runs a command that changes things, with progress on a terminal, and ends by saying what changed on which host. */
export async function runJob(options: JobOptions, work: (job: Job) => unknown): Promise<void> {
  const found = options.dir && !options.host ? [] : await chooseHosts(options)
  const changes: Change[] = []
  const failures: Failure[] = []
  let installer: Promise<Installer> | undefined
  let spinner: Spinner | undefined
  let scratch: string | undefined

  async function openInstaller(): Promise<Installer> {
    if (process.stderr.isTTY) spinner = (await import("yocto-spinner")).default().start()
    const { createInstaller } = await import("../arborist-hook/installer.ts")
    return createInstaller(job, () => (scratch ??= mkdtempSync(path.join(tmpdir(), "ocp-"))))
  }

  const job: Job = {
    hosts: options.dir && !options.host ? [] : servable(found),
    cwd: process.cwd(),
    env: process.env,
    assets: loadAssets(),
    dryRun: options.dryRun ?? false,
    providerShim: options.providerShim,
    installer: () => (installer ??= openInstaller()),
    changed: (change) => void changes.push(change),
    failed: (failure) => void failures.push(failure),
    progress(text) {
      if (spinner) spinner.text = redact(text)
    },
  }
  try {
    await work(job)
  } finally {
    spinner?.stop()
    if (scratch) remove(scratch)
  }

  if (options.dir) sayChanges(shorten(path.resolve(options.dir)), changes, job)
  else for (const { profile } of found) sayHost(profile, changes, job)
  for (const { host, subject, error } of failures) sayError(error, host ? `${subject} on ${host.name}` : subject)
  if (job.dryRun) say("Dry run: nothing was written.")
  else if (changes.length) versions.save()
  if (failures.length) process.exitCode = 1
}

function sayHost(host: HostProfile, all: Change[], job: Job): void {
  if (!job.hosts.includes(host)) {
    say(`${paint("bold", host.name)}: skipped, it runs no OpenCode plugin (see ocp doctor)`)
    return
  }
  const own = all.filter((change) => change.host === host)
  sayChanges(`${host.name} (${host.id})`, own, job)
  const { service, program } = host
  const isAffected = all.some((change) => change.host?.paths.app === host.paths.app)
  if (isAffected && service && isOwnerRunning(path.join(locateFolders(host, job.env).state, service))) {
    const advice = job.dryRun ? "It would load this only after" : "To load this, run"
    say(`  Its background service is running. ${advice}: ${program.names.at(-1)} service restart`)
  }
}

function sayChanges(title: string, changes: Change[], { dryRun }: Job): void {
  const describe = (action: Change["action"]): string => (dryRun ? `would ${INFINITIVES[action]}` : action)
  say(`${paint("bold", title)}${changes.length ? "" : ": nothing to change"}`)
  sayTable(
    changes.flatMap(({ action, subject, path }) => (path ? [[describe(action), redact(subject), shorten(path)]] : [])),
  )
  for (const { action, subject } of changes.filter(({ path }) => !path))
    say(`  ${paint("yellow", describe(action))} ${subject}`)
}

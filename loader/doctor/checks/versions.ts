import { isOlder, isRelease } from "../../../profiles/releases.ts"
import { splitSpec } from "../../../runtime/config/spec.ts"
import { ocp } from "../fixes.ts"
import type { Memory } from "../memory.ts"
import type { AskRegistry, Finding, HostCheck, PluginReport } from "../types.ts"

const KEEP_ANSWER = 60 * 60_000
const KEEP_SILENCE = 5 * 60_000

export function checkHostVersion({ host, command, found }: HostCheck, version: string | undefined): void {
  if (!isRelease(version)) return
  const { oldest, version: measured } = host.program
  if (oldest && isOlder(version, oldest)) {
    const message = `It is older than ${oldest}, the oldest release that OCP serves.`
    found({ code: "host-too-old", severity: "error", message, fix: `${command} upgrade` })
  } else if (Number.parseInt(version, 10) > Number.parseInt(measured, 10)) {
    const message = `It is a newer major than ${measured}, the release that OCP was measured on. Check that plugins still work.`
    found({ code: "host-newer", severity: "warning", message, fix: `ocp matrix --host ${host.id}` })
  }
}

/** Fills in `latest`, with one question for each package however many hosts have it. */
export async function learnLatest(all: PluginReport[], memory: Memory, ask: AskRegistry): Promise<void> {
  const toKey = (name: string): string => `latest ${name}`
  const reports = all.filter(({ spec, name, version }) => version && isLatest(spec, name))
  const unknown = [...new Set(reports.map(({ name }) => name))].filter(
    (name) => memory.recall(toKey(name)) === undefined,
  )
  if (unknown.length) {
    const answers = await ask(unknown)
    for (const name of unknown)
      memory.keep(toKey(name), answers.get(name) ?? "", answers.has(name) ? KEEP_ANSWER : KEEP_SILENCE)
  }
  for (const report of reports) report.latest = memory.recall(toKey(report.name)) || undefined
}

/** A newer release is also the first thing to try on a plugin that fails, so it becomes the fix of that finding. */
export async function checkStale(
  hostCheck: HostCheck,
  { name, version, latest }: PluginReport,
  all: Finding[],
): Promise<void> {
  if (!(await isNewer(latest, version))) return
  const message = `${version} is installed and ${latest} is out. The host never refreshes @latest.`
  const fix = ocp(hostCheck, "update", name)
  hostCheck.found({ code: "stale-latest", severity: "warning", plugin: name, message, fix })
  const failure = all.find(
    ({ code, host, plugin }) => code === "load-failed" && host === hostCheck.host.id && plugin === name,
  )
  if (failure) failure.fix = fix
}

function isLatest(spec: string | undefined, name: string): boolean {
  return splitSpec(name).name === name && (spec === name || spec === `${name}@latest`)
}

/** Most versions are equal, which spares loading semver. */
async function isNewer(version: string | undefined, than: string | undefined): Promise<boolean> {
  if (!version || !than || version === than) return false
  const { default: parse } = await import("semver/functions/parse.js")
  const older = parse(than)
  return !!older && parse(version)?.compare(older) === 1
}

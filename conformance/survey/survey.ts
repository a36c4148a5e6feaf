import { memoize } from "es-toolkit/function"
import { supportedHosts } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { escapeMarkdown, table } from "../markdown.ts"
import { requireSeal } from "../namespace.ts"
import { listAdditions } from "./compare.ts"
import { type Observation, observe } from "./observe.ts"
import { toSubject } from "./subject.ts"

/** What one plugin adds to the reference host, and how much of that each host shows. */
export interface Survey {
  plugin: string
  /** The first column is the reference. */
  columns: { host: string; ocp: boolean; failure?: string }[]
  /** One answer for each column: "yes", "no", "n/a", or what is wrong. */
  rows: { name: string; answers: string[] }[]
}

/** One start of a host with the plugin. */
interface Column {
  profile: HostProfile
  ocp: boolean
  seen: Observation
}

type Progress = (text: string) => void

export async function surveyPlugins(specs: string[], hosts: HostProfile[], progress: Progress): Promise<Survey[]> {
  requireSeal()
  const subjects = await Promise.all(specs.map(toSubject))
  // The reference always runs bare, even when only other hosts were asked for.
  const starts = [
    ...supportedHosts.filter(({ reference }) => reference).map((profile) => ({ profile, ocp: false })),
    ...hosts.flatMap((profile) => (profile.reference ? [true] : [false, true]).map((ocp) => ({ profile, ocp }))),
  ]
  const observeBare = memoize((profile: HostProfile) => observe(profile))
  const surveys: Survey[] = []
  for (const subject of subjects) {
    const columns: Column[] = []
    for (const { profile, ocp } of starts) {
      progress(`${escapeMarkdown(subject.spec)} on ${profile.name}${ocp ? " with OCP" : ""}`)
      columns.push({ profile, ocp, seen: await observe(profile, subject, ocp) })
    }
    surveys.push(await compare(subject.spec, columns, observeBare))
  }
  return surveys
}

/** A plugin that does nothing on OpenCode 1.x, as one for 2.x, is measured against the first bare host that runs it. */
async function compare(plugin: string, columns: Column[], observeBare: typeof observe): Promise<Survey> {
  const titled = (ordered: Column[]): Survey["columns"] =>
    ordered.map(({ profile, ocp, seen }) => ({ host: profile.id, ocp, failure: seen.failure }))
  for (const reference of columns.toSorted((a, b) => Number(a.ocp) - Number(b.ocp))) {
    if (reference.seen.failure) continue
    const additions = listAdditions(reference.seen, await observeBare(reference.profile))
    if (!additions.length) continue
    const ordered = [reference, ...columns.filter((column) => column !== reference)]
    const byColumn = ordered.map(({ profile, seen }) => {
      const answers = additions.map(({ on }) => on(seen))
      // A plugin's own 2.x half has no classic hooks to call.
      const ownHalf = profile.pluginApi === "2.x" && answers.includes("yes") && ![...seen.facts].some(isHook)
      return answers.map((answer, row) => (ownHalf && isHook(additions[row]?.name ?? "") ? "n/a" : answer))
    })
    const rows = additions.map(({ name }, row) => ({ name, answers: byColumn.map((answers) => answers[row] ?? "") }))
    return { plugin, columns: titled(ordered), rows }
  }
  return { plugin, columns: titled(columns), rows: [] }
}

function isHook(fact: string): boolean {
  return fact.startsWith("hook ")
}

/** Whether the plugin does something, and does all of it on every host with OCP. */
export function isWhole({ columns, rows }: Survey): boolean {
  const served = (answer: string, column: number): boolean => !columns[column]?.ocp || /^(yes|n\/a)$/.test(answer)
  return rows.length > 0 && rows.every(({ answers }) => answers.every(served))
}

export function formatSurvey({ plugin, columns, rows }: Survey): string {
  const titles = columns.map(({ host, ocp }) => (ocp ? `${host} + OCP` : host))
  const lines = rows.map(({ name, answers }) => [name, ...answers.map((answer) => (answer === "no" ? "NO" : answer))])
  const body = rows.length
    ? table(["Adds", ...titles], lines)
    : "It added nothing, and no hook of its was called, on any host.\n"
  const notes = columns.flatMap(({ failure }, at) =>
    failure ? `- ${escapeMarkdown(`${titles[at]}: ${failure}`)}\n` : [],
  )
  return [`## ${escapeMarkdown(plugin)}\n`, body, notes.join("")].filter(Boolean).join("\n")
}

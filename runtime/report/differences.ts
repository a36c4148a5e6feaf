import { readFileSync } from "node:fs"
import { attempt } from "es-toolkit/util"
import type { KnownDifference } from "../../profiles/differences.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { type LoadRecord, recordFile } from "./load-record.ts"

/** A known difference whose signs are in a plugin's code. */
export type UsedDifference = Pick<KnownDifference, "id" | "hosts" | "what">

/** A plugin's differences on one host, as its load record keeps them, and what is new to the user since the last start. */
export interface DifferenceReport {
  notes: { code: `differs:${string}`; message: string }[]
  news?: string
}

/** To be called before this start writes its first record. */
export function reviewDifferences(name: string, used: UsedDifference[], host: HostProfile): DifferenceReport {
  const notes = used
    .filter(({ hosts }) => hosts.includes(host.id))
    .map(({ id, what }) => ({ code: `differs:${id}` as const, message: what }))
  if (!notes.length) return { notes }
  // A missing or damaged record has told the user nothing.
  const [, told] = attempt(() => {
    const { problems }: LoadRecord = JSON.parse(readFileSync(recordFile(host, name), "utf8"))
    return problems.map(({ code }) => code)
  })
  const [first, ...others] = notes.filter(({ code }) => !told?.includes(code))
  const more = others.length ? ` \`ocp doctor\` lists ${others.length} more.` : ""
  return { notes, news: first && `it may notice a difference. ${first.message}${more}` }
}

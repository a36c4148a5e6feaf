import { pick } from "es-toolkit/object"
import type { KnownDifference } from "../../profiles/differences.ts"
import type { HostId } from "../../profiles/types.ts"
import { compareRecords, type Difference, type Leeway } from "./compare.ts"
import { matches, type TourRecord } from "./record.ts"

/** What every host is held to. */
export interface Oracle {
  /** The reference host, and what a plugin observed on it. */
  host: HostId
  record: TourRecord
  /** The inventory. */
  items: string[]
  leeway: Leeway
  known: KnownDifference[]
}

export interface Verdict {
  /** The items that count: those of the inventory that the reference showed. */
  items: string[]
  /** Those of them that have any difference, entered or not. */
  differing: string[]
  /** The differences that no entry covers. */
  unknown: Difference[]
  /** The patterns of entries that no longer cover anything. */
  stale: string[]
}

export function judgeHost(oracle: Oracle, host: HostId, record: TourRecord): Verdict {
  const items = oracle.items.filter((item) => oracle.record[item])
  const differences = compareRecords(pick(oracle.record, items), record, oracle.leeway)
  const varying = oracle.known.flatMap(({ hosts, varies, items }) => (varies && hosts.includes(host) ? items : []))
  const found = new Set(differences.map(({ item }) => item))
  const differing = items.filter((item) => found.has(item) || matches(varying, item))
  return { items, differing, ...sort(oracle, host, differences) }
}

/** Holds the tour to the inventory: an item that the reference never showed needs an entry too. */
export function judgeTour(oracle: Oracle): Pick<Verdict, "unknown" | "stale"> {
  const unreached = oracle.items.filter((item) => !oracle.record[item])
  const differences = unreached.map((item) => ({ item, at: "", expected: "reached", actual: undefined }))
  return sort(oracle, oracle.host, differences)
}

function sort({ known }: Oracle, host: HostId, differences: Difference[]): Pick<Verdict, "unknown" | "stale"> {
  const entries = known.filter(({ hosts }) => hosts.includes(host))
  const covers = ({ items, at = ["*"] }: Pick<KnownDifference, "items" | "at">, difference: Difference): boolean =>
    matches(items, difference.item) && matches(at, difference.at)
  const isUsed = (entry: Pick<KnownDifference, "items" | "at">): boolean =>
    differences.some((difference) => covers(entry, difference))
  return {
    unknown: differences.filter((difference) => !entries.some((entry) => covers(entry, difference))),
    stale: entries.flatMap(({ items, at, varies }) =>
      items.filter((item) => !varies && !isUsed({ items: [item], at })),
    ),
  }
}

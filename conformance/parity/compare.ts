import { groupBy, uniqBy } from "es-toolkit/array"
import { isRecord } from "../../runtime/util/plain.ts"
import { matches, type TourRecord } from "./record.ts"

export interface Difference {
  item: string
  /** The sighting's key, a colon, and the path inside its value, as in `greeting/user1:info.agent`. */
  at: string
  expected: unknown
  actual: unknown
}

/** Patterns for `<item> <key>:<path>`. */
export interface Leeway {
  /** What each host says in its own words, such as its system prompt. Only the kind of value has to agree. */
  ownWords: string[]
  /** What is not compared: it differs between two runs of the reference host, or only that host can have it. */
  unsteady: string[]
  /** Patterns for items alone, of which a host may have more sightings than the reference. */
  mayHaveMore?: string[]
}

/**
 * Lists where a host's record departs from the reference's. An object may have more fields than the reference's, since a
 * plugin that was written for the reference never reads them. A list or an item may not have more entries.
 */
export function compareRecords(reference: TourRecord, record: TourRecord, leeway: Leeway): Difference[] {
  function compare(item: string, at: string, expected: unknown, actual: unknown): Difference[] {
    if (matches(leeway.unsteady, `${item} ${at}`)) return []
    const differs = [{ item, at, expected, actual }]
    if (findKind(expected) !== findKind(actual)) return differs
    if (matches(leeway.ownWords, `${item} ${at}`)) return []
    const inside = (key: string | number): string => (at.endsWith(":") ? at + key : `${at}.${key}`)
    if (Array.isArray(expected) && Array.isArray(actual)) {
      const longer = expected.length > actual.length ? expected : actual
      return longer.flatMap((_, index) => compare(item, inside(index), expected[index], actual[index]))
    }
    if (isRecord(expected) && isRecord(actual)) {
      return Object.entries(expected).flatMap(([key, value]) => compare(item, inside(key), value, actual[key]))
    }
    return (expected ?? null) === (actual ?? null) ? [] : differs
  }

  function listKeys(item: string): string[] {
    const expected = Object.keys(reference[item] ?? {})
    // A call too many or too few is one difference, of the hook. Its fields are compared in the calls that both hosts made.
    const hook = /^hook \S+(?= )/.exec(item)?.[0] ?? ""
    const [wanted, made] = [reference[hook], record[hook]]
    if (wanted && made) return expected.filter((key) => key in made || !(key in wanted))
    if (matches(leeway.mayHaveMore ?? [], item)) return expected
    return [...new Set([...expected, ...Object.keys(record[item] ?? {})])]
  }

  return Object.entries(reference).flatMap(([item, expected]) => {
    const actual = record[item] ?? {}
    return listKeys(item).flatMap((key) => compare(item, `${key}:`, expected[key], actual[key]))
  })
}

/** OpenCode's server sends some absent fields as `null`, where its types say `undefined`. */
function findKind(value: unknown): string {
  return value === null ? "undefined" : Array.isArray(value) ? "array" : typeof value
}

/** Two lines for each difference, by item. Those at one path, on whatever occasion, are shown once. */
export function printDifferences(differences: Difference[], mostPerItem = 5): string {
  const show = (value: unknown): string => JSON.stringify(value)?.slice(0, 300) ?? "nothing"
  const byItem = groupBy(differences, ({ item }) => item)
  const blocks = Object.entries(byItem).map(([item, all]) => {
    const distinct = uniqBy(all, ({ at, expected }) => at.replace(/^.*?:|\d+/g, "") || typeof expected)
    const lines = distinct
      .slice(0, mostPerItem)
      .map(({ at, expected, actual }) => `  ${at}\n    expected ${show(expected)}\n    got      ${show(actual)}\n`)
    return `${item} (${all.length})\n${lines.join("")}`
  })
  return blocks.join("")
}

// Hosts quote a conversation in many ways: trimmed, truncated, with whitespace collapsed, inside a prompt of their own.
// A plugin's edit is therefore reduced to the passages that it removed, which can be found in any such quote.

/** A passage that a plugin removed, and what it put there. */
export interface Cut {
  /** Without whitespace. */
  removed: string
  inserted: string
}

type Pair = [before: string, after: string]

interface Span {
  start: number
  end: number
  inserted: string
}

/** Stands where a plugin left nothing. Some providers refuse an empty text. */
export const REMOVED = "[removed]"

/** Texts are compared word by word, and what differs once more in smaller pieces, of which `run` in a row must agree. */
const WORDS = { token: /\S+/g, run: 1 }
const PIECES = { token: /[\p{L}\p{N}_]+|\S/gu, run: 2 }
const WORD_CHARACTER = /[\p{L}\p{N}_]/u
/** The shortest piece of a passage that is recognised where a quote was truncated. */
const TRUNCATED_MATCH = 8
/** The shortest piece that is recognised anywhere. */
const PARTIAL_MATCH = 32

/** The passages of `before` that `after` lacks. What was only added or moved is left out. */
export function findCuts(before: string, after: string): Cut[] {
  if (after.includes(before)) return []
  const kept = squeeze(after)
  return [...differences(before, after, WORDS)]
    .flatMap(pairWords)
    .flatMap((pair) => (isPruned(pair) ? [pair] : [...differences(...pair, PIECES)]))
    .filter(([removed]) => WORD_CHARACTER.test(removed))
    .map(([removed, inserted]) => ({ removed: squeeze(removed), inserted }))
    .filter(({ removed }) => removed.length < PARTIAL_MATCH || !kept.includes(removed))
}

/** Each stretch of `before` that differs, and what `after` has in its place. */
function* differences(before: string, after: string, { token, run }: typeof WORDS): Generator<Pair> {
  const [old, now] = [[...before.matchAll(token)], [...after.matchAll(token)]]
  const findRun = (tokens: RegExpExecArray[], at: number): string => tokens.slice(at, at + run).join(" ")
  // Last first, so that the places which have been passed can be popped.
  const places = new Map<string, number[]>()
  for (let at = now.length - 1; at >= 0; at--) {
    const key = findRun(now, at)
    if (!places.get(key)?.push(at)) places.set(key, [at])
  }
  let [from, to] = [0, 0]
  while (from < old.length) {
    if (old[from]?.[0] === now[to]?.[0]) {
      from++
      to++
      continue
    }
    // The nearest place at which the texts agree again.
    let [end, resume] = [old.length, now.length]
    for (let at = from; at < old.length && at + to < end + resume; at++) {
      const ahead = places.get(findRun(old, at)) ?? []
      while ((ahead.at(-1) ?? to) < to) ahead.pop()
      const place = ahead.at(-1)
      if (place !== undefined && at + place < end + resume) [end, resume] = [at, place]
    }
    const inserted = resume > to ? after.slice(now[to]?.index, now[resume]?.index).trimEnd() : ""
    yield [before.slice(old[from]?.index, old[end]?.index).trimEnd(), inserted]
    from = end
    to = resume
  }
}

/** A long text in whose place there is only a note has nothing in common with it. */
function isPruned([before, after]: Pair): boolean {
  return before.length > 200 + 4 * after.length
}

/** Secrets in a row, as in the lines of an `.env`, are each a cut of their own. */
function pairWords([before, after]: Pair): Pair[] {
  const [old, now] = [before.split(/\s+/), after.split(/\s+/)]
  return old.length === now.length ? old.map((word, at) => [word, now[at] as string]) : [[before, after]]
}

/** Makes the cuts wherever `text` quotes a removed passage, or the start or end of one. */
export function applyCuts(text: string, cuts: Cut[]): string {
  if (!cuts.length) return text
  const offsets = Array.from(text.matchAll(/\S/g), ({ index }) => index)
  const squeezed = squeeze(text)
  const distinct = new Map(cuts.map((cut) => [cut.removed, cut]))
  const spans = [...distinct.values()].flatMap((cut) => [...findQuotes(text, squeezed, offsets, cut)])
  let [result, done] = ["", 0]
  for (const { start, end, inserted } of spans.sort((one, other) => one.start - other.start || other.end - one.end)) {
    if (start >= done) result += text.slice(done, start) + (inserted || REMOVED)
    done = Math.max(done, end)
  }
  return result + text.slice(done)
}

/** `offsets` gives the place in `text` of each character of `squeezed`. */
function* findQuotes(text: string, squeezed: string, offsets: number[], { removed, inserted }: Cut): Generator<Span> {
  const toSpan = (first: number, length: number): Span => ({
    start: offsets[first] as number,
    end: (offsets[first + length - 1] as number) + 1,
    inserted: length === removed.length ? inserted : inserted.slice(0, length + PARTIAL_MATCH),
  })

  for (const first of occurrences(squeezed, removed.slice(0, TRUNCATED_MATCH))) {
    let length = 0
    while (length < removed.length && squeezed[first + length] === removed[length]) length++
    const span = toSpan(first, length)
    if (length === removed.length) {
      const isInsideWord = WORD_CHARACTER.test((text[span.start - 1] ?? "") + (text[span.end] ?? ""))
      if (length >= TRUNCATED_MATCH || !isInsideWord) yield span
    } else if (length >= PARTIAL_MATCH || /^ ?($|\n|…|\.\.\.)/.test(text.slice(span.end, span.end + 4))) yield span
  }
  if (removed.length <= TRUNCATED_MATCH) return
  for (const at of occurrences(squeezed, removed.slice(-TRUNCATED_MATCH))) {
    const next = at + TRUNCATED_MATCH
    let length = 0
    while (length < removed.length && squeezed[next - length - 1] === removed.at(-length - 1)) length++
    const span = toSpan(next - length, length)
    const lead = text.slice(Math.max(0, span.start - 4), span.start)
    if (length >= PARTIAL_MATCH || /(^|\n|…|\.\.\.) ?$/.test(lead)) yield span
  }
}

function* occurrences(text: string, piece: string): Generator<number> {
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) yield at
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, "")
}

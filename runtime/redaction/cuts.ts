// Hosts quote a conversation in many ways: trimmed, truncated, with whitespace collapsed, inside a prompt of their own.
// A plugin's edit is therefore reduced to the passages that it removed, which can be found in any such quote.

/** A passage that a plugin removed, and what it put there. */
export interface Cut {
  /** Without whitespace. */
  removed: string
  inserted: string
  /** The few characters that stood before and after the passage, without whitespace. */
  lead: string
  trail: string
}

/** `start` is the place of `before` in the whole text. */
type Pair = [before: string, after: string, start: number]

interface Span {
  start: number
  end: number
  inserted: string
}

interface Stub {
  length: number
  inserted: string
}

/** Stands where a plugin left nothing. Some providers refuse an empty text. */
export const REMOVED = "[removed]"

/** Texts are compared word by word, and what differs once more in smaller pieces, of which `run` in a row must agree. */
const WORDS = { token: /\S+/g, run: 1 }
const PIECES = { token: /[\p{L}\p{N}_]+|\S/gu, run: 2 }
const WORD_CHARACTER = /[\p{L}\p{N}_]/u
/** How much must agree where a quote was truncated. For a shorter piece of a passage, the text beside it counts too. */
const TRUNCATED_MATCH = 8
/** How far to look for the text beside a passage. */
const CONTEXT = 64
/** A quote may have been truncated at the start or end of a line, and at an ellipsis. */
const QUOTE_START = /(?<=(?:^|\n|…|\.\.\.) ?)/y
const QUOTE_END = / ?(?:$|\r?\n|…|\.\.\.)/y
/** The shortest piece that is recognised anywhere. */
const PARTIAL_MATCH = 32

/** The passages of `before` that `after` lacks. What was only added or moved is left out. */
export function findCuts(before: string, after: string): Cut[] {
  if (after.includes(before)) return []
  const kept = squeeze(after)
  return [...differences([before, after, 0], WORDS)]
    .flatMap(pairWords)
    .flatMap((pair) => (isPruned(pair) ? [pair] : [...differences(pair, PIECES)]))
    .filter(([removed]) => WORD_CHARACTER.test(removed))
    .map(([removed, inserted, start]) => ({
      removed: squeeze(removed),
      inserted,
      lead: squeeze(before.slice(Math.max(0, start - CONTEXT), start)),
      trail: squeeze(before.slice(start + removed.length, start + removed.length + CONTEXT)),
    }))
    .filter(({ removed }) => removed.length < PARTIAL_MATCH || !kept.includes(removed))
}

/** Each stretch of `before` that differs, and what `after` has in its place. */
function* differences([before, after, start]: Pair, { token, run }: typeof WORDS): Generator<Pair> {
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
    const first = old[from]?.index ?? 0
    yield [before.slice(first, old[end]?.index).trimEnd(), inserted, start + first]
    from = end
    to = resume
  }
}

/** A long text in whose place there is only a note has nothing in common with it. */
function isPruned([before, after]: Pair): boolean {
  return before.length > 200 + 4 * after.length
}

/** Secrets in a row, as in the lines of an `.env`, are each a cut of their own. */
function pairWords(pair: Pair): Pair[] {
  const [before, after, start] = pair
  const [old, now] = [[...before.matchAll(WORDS.token)], after.split(/\s+/)]
  return old.length === now.length ? old.map((word, at) => [word[0], now[at] as string, start + word.index]) : [pair]
}

/** Makes the cuts wherever `text` quotes a removed passage, or the start or end of one. */
export function applyCuts(text: string, cuts: Cut[]): string {
  if (!cuts.length) return text
  const offsets = Array.from(text.matchAll(/\S/g), ({ index }) => index)
  const squeezed = squeeze(text)
  const distinct = new Map(cuts.map((cut) => [cut.removed, cut]))
  const spans = [...distinct.values()].flatMap((cut) => [...findQuotes(text, squeezed, offsets, cut)])
  spans.push(...findStubs(text, squeezed, offsets, cuts))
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
    } else if (length >= PARTIAL_MATCH || matchesAt(QUOTE_END, text, span.end)) yield span
  }
  if (removed.length <= TRUNCATED_MATCH) return
  for (const at of occurrences(squeezed, removed.slice(-TRUNCATED_MATCH))) {
    const next = at + TRUNCATED_MATCH
    let length = 0
    while (length < removed.length && squeezed[next - length - 1] === removed.at(-length - 1)) length++
    const span = toSpan(next - length, length)
    if (length >= PARTIAL_MATCH || matchesAt(QUOTE_START, text, span.start)) yield span
  }
}

/** Finds the stubs: pieces of a passage that truncation has left too short to be recognised without the text beside them. */
function* findStubs(text: string, squeezed: string, offsets: number[], cuts: Cut[]): Generator<Span> {
  // By a stub together with the text beside it.
  const [heads, tails] = [new Map<string, Stub>(), new Map<string, Stub>()]
  for (const { removed, inserted, lead, trail } of cuts) {
    for (let length = 1; length < Math.min(removed.length, TRUNCATED_MATCH); length++) {
      const stub = { length, inserted: inserted.slice(0, length + PARTIAL_MATCH) }
      const [head, tail] = [removed.slice(0, length), removed.slice(-length)]
      if (WORD_CHARACTER.test(head)) heads.set((lead + head).slice(-TRUNCATED_MATCH), stub)
      if (WORD_CHARACTER.test(tail)) tails.set((tail + trail).slice(0, TRUNCATED_MATCH), stub)
    }
  }
  // A passage at the edge of its text has too little beside it. What there is must then not be part of a longer word.
  const isEnough = (size: number, neighbour: number): boolean =>
    size === TRUNCATED_MATCH || !WORD_CHARACTER.test(text[neighbour] ?? "")
  const place = (at: number): number => offsets[at] as number

  for (const [at, offset] of offsets.entries()) {
    const longestHead = matchesAt(QUOTE_END, text, offset + 1) ? Math.min(TRUNCATED_MATCH, at + 1) : 0
    for (let size = longestHead; size > 0; size--) {
      const stub = heads.get(squeezed.slice(at + 1 - size, at + 1))
      if (stub && isEnough(size, place(at + 1 - size) - 1))
        yield { start: place(at + 1 - stub.length), end: offset + 1, inserted: stub.inserted }
    }
    const longestTail = matchesAt(QUOTE_START, text, offset) ? Math.min(TRUNCATED_MATCH, offsets.length - at) : 0
    for (let size = longestTail; size > 0; size--) {
      const stub = tails.get(squeezed.slice(at, at + size))
      if (stub && isEnough(size, place(at + size - 1) + 1))
        yield { start: offset, end: place(at + stub.length - 1) + 1, inserted: stub.inserted }
    }
  }
}

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at
  return sticky.test(text)
}

function* occurrences(text: string, piece: string): Generator<number> {
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) yield at
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, "")
}

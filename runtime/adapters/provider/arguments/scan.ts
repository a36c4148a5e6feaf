import { contested, MAX_DEPTH, type Shape, type Slot } from "./shape.ts"

const SPACE = 0x20
const QUOTE = 0x22
const COMMA = 0x2c
const COLON = 0x3a
const OPEN_ARRAY = 0x5b
const BACKSLASH = 0x5c
const CLOSE_ARRAY = 0x5d
const OPEN_OBJECT = 0x7b
const CLOSE_OBJECT = 0x7d
/** Up to this length a loop finds the end of a string sooner than `indexOf` does. */
const SHORT = 64
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y

/**
 * Renames keys in JSON text and keeps every other byte, which parsing and printing would not: `1.0` and
 * `9007199254740993` survive. Text that is not valid JSON, or that repeats a key, comes back as it is.
 */
export function alignText(text: string, shape: Shape): string {
  try {
    const scan = new Scan(text, undefined)
    const aligned = scan.run(shape)
    if (aligned === text) return text
    if (scan.unchecked) JSON.parse(text)
    return scan.crowded ? withoutRivals(text, shape, scan.crowded) : aligned
  } catch (error) {
    if (error instanceof SyntaxError) return text
    throw error
  }
}

/** Whether a key has a rival is known only at the end of its object, so such text is scanned again. */
function withoutRivals(text: string, shape: Shape, starts: Set<number>): string {
  const keys = new Map([...starts].map((start): [number, Slot[]] => [start, []]))
  new Scan(text, (start, slot) => void keys.get(start)?.push(slot)).run(shape)
  if ([...keys.values()].some((slots) => new Set(slots.map(({ key }) => key)).size < slots.length)) return text
  const rivals = new Map([...keys].map(([start, slots]) => [start, contested(slots)]))
  return new Scan(text, (start, slot) => slot.renamed && rivals.get(start)?.has(slot.name)).run(shape)
}

/** Told of each key and where its object starts. True leaves the key and its value as they are. */
type Spare = (start: number, slot: Slot) => boolean | undefined

/** Each method takes the index at which something starts, and returns the index just past it. */
class Scan {
  /** Some of the text was passed over without a look at its syntax. */
  unchecked = false
  /** The starts of the objects in which two keys may take one name. */
  crowded: Set<number> | undefined
  readonly #text: string
  readonly #spare: Spare | undefined
  #aligned = ""
  #copied = 0

  constructor(text: string, spare: Spare | undefined) {
    this.#text = text
    this.#spare = spare
  }

  run(shape: Shape): string {
    const text = this.#text
    if (this.#value(0, shape, 0) !== text.length) this.unchecked = true
    return this.#copied ? this.#aligned + text.slice(this.#copied) : text
  }

  #value(from: number, shape: Shape | undefined, depth: number): number {
    const at = this.#space(from)
    const code = this.#text.charCodeAt(at)
    if (code === QUOTE) return this.#string(at)
    if (code !== OPEN_OBJECT && code !== OPEN_ARRAY) {
      SCALAR.lastIndex = at
      return SCALAR.test(this.#text) ? SCALAR.lastIndex : malformed()
    }
    if (!shape || depth >= MAX_DEPTH) return this.#skip(at)
    const first = this.#space(at + 1)
    if (this.#text.charCodeAt(first) === (code === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY)) return first + 1
    return code === OPEN_OBJECT ? this.#members(first, shape, depth) : this.#items(first, shape, depth)
  }

  #members(start: number, shape: Shape, depth: number): number {
    const text = this.#text
    for (let at = start, position = 0, taken = 0; ; position++) {
      // Objects of one shape tend to list the same keys in the same order, which spares a copy and a look-up.
      let slot = shape.lastKeys[position]
      let end = at + (slot?.sent.length ?? 0)
      if (!slot || !text.startsWith(slot.sent, at)) {
        end = text.charCodeAt(at) === QUOTE ? this.#string(at) : malformed()
        const key = text.slice(at + 1, end - 1)
        slot = shape.slot(key.includes("\\") ? JSON.parse(`"${key}"`) : key)
        if (position < SHORT) shape.lastKeys[position] = slot
      }
      if (taken & slot.bit) this.crowded = (this.crowded ?? new Set<number>()).add(start)
      taken |= slot.bit
      const spared = this.#spare?.(start, slot)
      if (slot.renamed && !spared) {
        this.#aligned = `${this.#aligned}${text.slice(this.#copied, at)}${slot.written}`
        this.#copied = end
      }
      at = this.#space(end)
      if (text.charCodeAt(at++) !== COLON) malformed()
      const isString = text.charCodeAt(at) === QUOTE
      at = this.#space(isString ? this.#string(at) : this.#value(at, spared ? undefined : slot.value, depth + 1))
      const code = text.charCodeAt(at)
      if (code !== COMMA) return code === CLOSE_OBJECT ? at + 1 : malformed()
      at = this.#space(at + 1)
    }
  }

  #items(start: number, shape: Shape, depth: number): number {
    for (let at = start, index = 0; ; at++, index++) {
      at = this.#space(this.#value(at, shape.item(index), depth + 1))
      const code = this.#text.charCodeAt(at)
      if (code !== COMMA) return code === CLOSE_ARRAY ? at + 1 : malformed()
    }
  }

  #skip(from: number): number {
    const text = this.#text
    this.unchecked = true
    for (let at = from, open = 0; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code === QUOTE) at = this.#string(at) - 1
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY) open++
      else if ((code === CLOSE_OBJECT || code === CLOSE_ARRAY) && --open === 0) return at + 1
    }
    return malformed()
  }

  #string(from: number): number {
    const text = this.#text
    let at = from + 1
    for (const limit = Math.min(text.length, at + SHORT); at < limit; at++) {
      const code = text.charCodeAt(at)
      if (code === QUOTE) return at + 1
      if (code === BACKSLASH || code < SPACE) break
    }
    this.unchecked = true
    for (at = text.indexOf('"', at); at > 0; at = text.indexOf('"', at + 1)) {
      let before = at - 1
      while (text.charCodeAt(before) === BACKSLASH) before--
      if ((at - before) % 2 === 1) return at + 1
    }
    return malformed()
  }

  #space(from: number): number {
    let at = from
    for (let code = this.#text.charCodeAt(at); code <= SPACE; code = this.#text.charCodeAt(++at)) {
      if (code !== SPACE) this.unchecked = true
    }
    return at
  }
}

function malformed(): never {
  throw new SyntaxError("not JSON")
}

import { contested, MAX_DEPTH, type Shape, type Slot } from "./shape.ts"

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c]
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d]

/**
 * Renames keys in JSON text and keeps every other byte, which parsing and printing would not: `1.0` and
 * `9007199254740993` survive. The scan assumes valid JSON; only text that it would change is validated.
 */
export function alignText(text: string, shape: Shape): string {
  const scan = new Scan(text)
  try {
    scan.value(0, shape, 0)
    if (!scan.edits.length || scan.repeatsKey) return text
    JSON.parse(text)
  } catch (error) {
    if (error instanceof SyntaxError) return text
    throw error
  }
  let aligned = ""
  let copied = 0
  for (const { start, end, slot } of scan.edits) {
    aligned += text.slice(copied, start) + slot.quoted
    copied = end
  }
  return aligned + text.slice(copied)
}

/** A key to rename: `start` to `end` is the key with its quotes, and the edits before `until` lie in its value. */
interface Edit {
  start: number
  end: number
  until: number
  slot: Slot
  depth: number
}

/** Each method takes the index at which something starts, and returns the index just past it. */
class Scan {
  edits: Edit[] = []
  repeatsKey = false
  readonly #text: string
  /** The keys of the objects that are open, outermost first; `#open` of them count. */
  readonly #slots: Slot[] = []
  #open = 0

  constructor(text: string) {
    this.#text = text
  }

  /** Skips the space and the colon before a value too. */
  value(from: number, shape: Shape | undefined, depth: number): number {
    const text = this.#text
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code === QUOTE) return this.#string(at)
      if (code === COMMA || code === CLOSE_OBJECT || code === CLOSE_ARRAY) return at
      if (code !== OPEN_OBJECT && code !== OPEN_ARRAY) continue
      if (!shape || depth >= MAX_DEPTH) return this.#skip(at)
      return code === OPEN_OBJECT ? this.#object(at, shape, depth) : this.#array(at, shape, depth)
    }
    return text.length
  }

  #object(from: number, shape: Shape, depth: number): number {
    const text = this.#text
    const firstSlot = this.#open
    const firstEdit = this.edits.length
    let at = from + 1
    while (at < text.length) {
      const code = text.charCodeAt(at)
      if (code === CLOSE_OBJECT) break
      if (code !== QUOTE) {
        at++
        continue
      }
      // Objects of one shape tend to list the same keys in the same order, which spares a copy and a look-up.
      const position = this.#open - firstSlot
      let slot = shape.lastKeys[position]
      let end = slot ? this.#match(at, slot.spelled) : -1
      if (!slot || end < 0) {
        end = this.#string(at)
        const key = text.slice(at + 1, end - 1)
        slot = shape.slot(key.includes("\\") ? JSON.parse(`"${key}"`) : key)
        if (position < 64) shape.lastKeys[position] = slot
      }
      this.#slots[this.#open++] = slot
      const edit = slot.renamed ? { start: at, end, until: 0, slot, depth } : undefined
      if (edit) this.edits.push(edit)
      at = this.value(end, slot.value, depth + 1)
      if (edit) edit.until = at
    }
    if (this.edits.length > firstEdit && !this.#distinct(firstSlot)) this.#settle(firstSlot, firstEdit, depth)
    this.#open = firstSlot
    return at + 1
  }

  #array(from: number, shape: Shape, depth: number): number {
    const text = this.#text
    let at = from
    for (let index = 0; at < text.length && text.charCodeAt(at) !== CLOSE_ARRAY; index++) {
      at = this.value(at + 1, shape.item(index), depth + 1)
      while (text.charCodeAt(at) <= 0x20) at++
    }
    return at + 1
  }

  #skip(from: number): number {
    const text = this.#text
    let open = 0
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code === QUOTE) at = this.#string(at) - 1
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY) open++
      else if ((code === CLOSE_OBJECT || code === CLOSE_ARRAY) && --open === 0) return at + 1
    }
    return text.length
  }

  #string(from: number): number {
    const text = this.#text
    for (let at = text.indexOf('"', from + 1); at > 0; at = text.indexOf('"', at + 1)) {
      let before = at - 1
      while (text.charCodeAt(before) === BACKSLASH) before--
      if ((at - before) % 2 === 1) return at + 1
    }
    return text.length
  }

  /** -1 where the text does not go on with these characters. */
  #match(from: number, codes: number[]): number {
    const text = this.#text
    for (let index = 1; index < codes.length; index++) if (text.charCodeAt(from + index) !== codes[index]) return -1
    return from + codes.length
  }

  /** Whether the keys of the object that is closing surely have different names. A large one is not worth a try. */
  #distinct(first: number): boolean {
    if (this.#open - first > 16) return false
    for (let one = first + 1; one < this.#open; one++) {
      for (let other = first; other < one; other++) {
        if (this.#slots[one]?.name === this.#slots[other]?.name) return false
      }
    }
    return true
  }

  /** Takes back the renames, and the edits in their values, that would give two keys of one object the same name. */
  #settle(firstSlot: number, firstEdit: number, depth: number): void {
    const slots = this.#slots.slice(firstSlot, this.#open)
    this.repeatsKey ||= new Set(slots.map((slot) => slot.key)).size < slots.length
    const rivals = contested(slots)
    let until = 0
    for (const edit of this.edits.splice(firstEdit)) {
      if (edit.depth === depth && rivals.has(edit.slot.name)) until = edit.until
      if (edit.start >= until) this.edits.push(edit)
    }
  }
}

import { createScanner } from "jsonc-parser"
import { parseRecord } from "../../../util/plain.ts"
import { findContested, MAX_DEPTH, type Shape, type Slot } from "./shape.ts"

/** A key's place in the text, with its quotes, and its new name. */
interface Edit {
  start: number
  end: number
  name: string
}

/**
 * Renames keys in JSON text and keeps every other byte, which parsing and printing would not: `1.0` and
 * `9007199254740993` survive. Text that is no JSON object, or that repeats a key, comes back as it is.
 */
export function alignText(text: string, shape: Shape): string {
  const edits = findEdits(text, shape)
  if (!edits.length || !parseRecord(text)) return text
  const pieces = edits.map(({ start, name }, at) => text.slice(edits[at - 1]?.end, start) + JSON.stringify(name))
  return pieces.join("") + text.slice(edits.at(-1)?.end)
}

/** Reads tokens, since the library's parsers recurse without a limit. It checks no syntax. */
function findEdits(text: string, root: Shape): Edit[] {
  const scanner = createScanner(text, true)
  let repeatsKey = false

  /** The first character of the next token, or "" at the end. */
  function next(): string {
    scanner.scan()
    return text.charAt(scanner.getTokenOffset())
  }

  function readValue(token: string, shape: Shape | undefined, depth: number): Edit[] {
    if (token !== "{" && token !== "[") return []
    if (shape && depth < MAX_DEPTH) return token === "{" ? readObject(shape, depth) : readArray(shape, depth)
    for (let open = 1; open > 0; ) {
      const inner = next()
      if (inner === "{" || inner === "[") open++
      else if (inner === "}" || inner === "]" || inner === "") open--
    }
    return []
  }

  function readArray(shape: Shape, depth: number): Edit[] {
    const items: Edit[][] = []
    for (let token = next(); token && token !== "]"; token = next()) {
      if (token !== ",") items.push(readValue(token, shape.item(items.length), depth + 1))
    }
    return items.flat()
  }

  function readObject(shape: Shape, depth: number): Edit[] {
    const members: { slot: Slot; edit: Edit; inner: Edit[] }[] = []
    for (let token = next(); token && token !== "}"; token = next()) {
      if (token === ",") continue
      const slot = shape.slot(scanner.getTokenValue())
      const edit = { start: scanner.getTokenOffset(), end: scanner.getPosition(), name: slot.name }
      next() // The colon.
      members.push({ slot, edit, inner: readValue(next(), slot.value, depth + 1) })
    }
    const slots = members.map(({ slot }) => slot)
    const rivals = findContested(slots)
    repeatsKey ||= rivals.size > 0 && new Set(slots.map(({ key }) => key)).size < slots.length
    return members.flatMap(({ slot: { key, name }, edit, inner }) => {
      if (key === name) return inner
      return rivals.has(name) ? [] : [edit, ...inner]
    })
  }

  const edits = readValue(next(), root, 0)
  return repeatsKey ? [] : edits
}

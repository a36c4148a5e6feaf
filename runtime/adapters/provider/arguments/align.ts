import { type Fields, isRecord, parseRecord } from "../../../util/plain.ts"
import { alignText } from "./align-text.ts"
import { findContested, MAX_DEPTH, type Shape } from "./shape.ts"

/** A call's arguments, as JSON text or as a value, under the schema's keys. The same input where nothing changes. */
export function align<T>(input: T, shape: Shape | undefined): T {
  if (!shape) return input
  return (typeof input === "string" ? alignText(input, shape) : alignValue(input, shape, 0)) as T
}

/** The arguments of a call, which providers give as JSON text and prompts hold as an object. */
export function toArgs(input: unknown): Fields | undefined {
  return typeof input === "string" ? parseRecord(input) : isRecord(input) ? input : undefined
}

/** `args` in the form that `input` has. */
export function keepForm<T>(input: T, args: Fields): T {
  return (typeof input === "string" ? JSON.stringify(args) : args) as T
}

function alignValue(value: unknown, shape: Shape | undefined, depth: number): unknown {
  if (!shape || depth >= MAX_DEPTH) return value
  if (Array.isArray(value)) {
    const items = value.map((item, index) => alignValue(item, shape.item(index), depth + 1))
    return items.every((item, index) => Object.is(item, value[index])) ? value : items
  }
  if (!isRecord(value)) return value
  const slots = Object.keys(value).map((key) => shape.slot(key))
  const rivals = findContested(slots)
  let changed = false
  const entries = slots.map(({ key, name, value: inner }) => {
    if (key !== name && rivals.has(name)) return [key, value[key]]
    const aligned = alignValue(value[key], inner, depth + 1)
    changed ||= key !== name || !Object.is(aligned, value[key])
    return [name, aligned]
  })
  return changed ? Object.fromEntries(entries) : value
}

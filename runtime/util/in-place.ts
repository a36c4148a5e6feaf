// A host keeps its own reference to what it gives a hook, so an edit has to be written into that very object.

import type { Fields } from "./plain.ts"

/** Makes `target` equal to `source`. It writes only what differs, so a frozen target that is equal is left alone. */
export function overwrite(target: Fields, source: Fields): Fields {
  for (const key in target) if (!Object.hasOwn(source, key)) delete target[key]
  for (const key in source) if (target[key] !== source[key]) target[key] = source[key]
  return target
}

export function refill<Item>(target: Item[], source: Item[]): Item[] {
  if (target === source) return target
  if (target.length !== source.length) target.length = source.length
  for (let at = 0; at < source.length; at++) if (target[at] !== source[at]) target[at] = source[at] as Item
  return target
}

export function sameMembers(one: Fields, other: Fields): boolean {
  const keys = Object.keys(one)
  return keys.length === Object.keys(other).length && keys.every((key) => key in other && one[key] === other[key])
}

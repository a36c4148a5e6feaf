import { isDeepStrictEqual } from "node:util"
import type { Fields } from "../../v2/context.ts"
import { isRecord } from "../../vocabulary.ts"

/**
 * Fills in what `target` leaves unset, at any depth. 2.x applies the user's config last, so the user's values win.
 * Nested objects are replaced, not edited: a host may share them between projects, and keep them when it reloads.
 */
export function underlay(target: object, values: object): object {
  const fields = target as Fields
  for (const [key, value] of Object.entries(values)) {
    const present = Object.hasOwn(fields, key) ? fields[key] : undefined
    if (isRecord(present) && isRecord(value)) fields[key] = underlay({ ...present }, value)
    else if (present === undefined && value !== undefined) fields[key] = value
  }
  return target
}

/** The fields of `after` that differ from `before`. What a plugin did not change stays the host's to decide. */
export function changes(before: object, after: object): Fields {
  const changed: Fields = {}
  for (const [key, value] of Object.entries(after)) {
    const old = (before as Fields)[key]
    const next = isRecord(value) ? changes(isRecord(old) ? old : {}, value) : value
    const isEmpty = next === undefined || (isRecord(next) && !Object.keys(next).length)
    if (!isEmpty && !isDeepStrictEqual(old, value)) changed[key] = next
  }
  return changed
}

/** The entry for `key`, which `create` makes when there is none. */
export function entryOf<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create())
  return map.get(key) as Value
}

import { shared } from "../../../process/shared-state.ts"
import { type Fields, fields as fieldsOf, isPlain, isRecord } from "../../../util/plain.ts"

/** For each object of a config, the values that 2.x plugins have put there. */
const fromPlugins = shared("classic.filled-config.1", () => new WeakMap<object, Fields>())

/**
 * Sets values at any depth, except the user's: 2.x runs its plugins in order, and applies the user's config last.
 * Nested objects are replaced, not edited: a host may share them between projects, and keep them when it reloads.
 */
export function underlay(target: object, values: object, { replacesPlugins = true } = {}): object {
  const fields = target as Fields
  const filled = { ...fromPlugins.get(target) }
  for (const [key, value] of Object.entries(values)) {
    const present = Object.hasOwn(fields, key) ? fields[key] : undefined
    const isFree = present === undefined || (replacesPlugins && present === filled[key])
    if (isPlain(value) && (isFree || isRecord(present))) {
      const copy = { ...fieldsOf(present) }
      fromPlugins.set(copy, fromPlugins.get(fieldsOf(present)) ?? {})
      fields[key] = underlay(copy, value, { replacesPlugins })
    } else if (isFree && value !== undefined) fields[key] = filled[key] = value
  }
  fromPlugins.set(target, filled)
  return target
}

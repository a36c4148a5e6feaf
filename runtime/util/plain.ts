// Plain data: what a plugin hands over has to be checked before the host gets it, or it fails the host's own encoding.

import { isDeepStrictEqual } from "node:util"

/** A host's record as a plugin wrote it: the fields are the host's, and each may hold anything. */
export type Unchecked<T> = { [Key in keyof T as string extends Key ? never : Key]?: unknown }

export const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined)
export const flag = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined)
export const amount = (value: unknown): number | undefined => (Number.isFinite(value) ? (value as number) : undefined)
export const fields = (value: unknown): Fields => (isRecord(value) ? value : {})

export function count(value: unknown): number | undefined {
  const whole = Math.trunc(amount(value) ?? 0)
  return whole > 0 ? Math.min(whole, Number.MAX_SAFE_INTEGER) : undefined
}

export function texts(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : undefined
}

export function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : []
}

export function textFields(value: unknown): Record<string, string> {
  const entries = Object.entries(fields(value)).filter(([, item]) => item !== undefined && item !== null)
  return Object.fromEntries(entries.map(([key, item]) => [key, String(item)]))
}

/** The entries of a record of records. */
export function records(value: unknown): [string, Fields][] {
  return Object.entries(fields(value)).filter((entry): entry is [string, Fields] => isRecord(entry[1]))
}

/** Text as it is, and any other value as JSON. */
export function asText(value: unknown): string {
  return text(value) ?? JSON.stringify(value) ?? ""
}

export function json(value: unknown): Fields {
  return JSON.parse(JSON.stringify(fields(value)))
}

export function defined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T
}

/** A deep copy of `base` with `over` laid on it. Functions and instances are kept as they are. */
export function merged(base: Fields, over: Fields = {}): Fields {
  const entries = new Map(Object.entries(base).map(([key, value]) => [key, copy(value)]))
  for (const [key, value] of Object.entries(over)) {
    const under = entries.get(key)
    entries.set(key, isPlain(under) && isPlain(value) ? merged(under, value) : copy(value))
  }
  return Object.fromEntries(entries)
}

/** What `after` adds to `before` or changes in it. */
export function changes(before: Fields, after: Fields): Fields {
  const entries = Object.entries(after).flatMap(([key, value]): [string, unknown][] => {
    const old = before[key]
    if (value === undefined || isDeepStrictEqual(old, value)) return []
    if (!isPlain(old) || !isPlain(value)) return [[key, copy(value)]]
    const inner = changes(old, value)
    return Object.keys(inner).length ? [[key, inner]] : []
  })
  return Object.fromEntries(entries)
}

/** A copy without undefined values and empty records, at any depth. */
export function pruned<T extends object>(value: T): T {
  const entries = Object.entries(value).map(([key, item]) => [key, isRecord(item) ? pruned(item) : item])
  const isEmpty = (item: unknown): boolean => item === undefined || (isRecord(item) && !Object.keys(item).length)
  return Object.fromEntries(entries.filter(([, item]) => !isEmpty(item)))
}

export function isPlain(value: unknown): value is Fields {
  return isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))
}

/** Whether an option is more than JSON, which is all that a host's settings can hold. */
export function isLive(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(isLive)
  if (isPlain(value)) return Object.values(value).some(isLive)
  return typeof value === "function" || (typeof value === "object" && value !== null)
}

/** A schema of any copy of zod 4. */
export function isZod(value: unknown): boolean {
  return isRecord(value) && "_zod" in value
}

function copy(value: unknown): unknown {
  return Array.isArray(value) ? value.map(copy) : isPlain(value) ? merged(value) : value
}

/** The object that a JSON text holds, if it is one. */
export function parseRecord(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return isRecord(value) ? value : undefined
  } catch {
    return undefined
  }
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

export type Fields = Record<string, unknown>

/** The entry for `key`, which `create` makes when there is none. */
export function getEntry<Key, Value>(
  map: Pick<Map<Key, Value>, "has" | "get"> & { set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  if (!map.has(key)) map.set(key, create())
  return map.get(key) as Value
}

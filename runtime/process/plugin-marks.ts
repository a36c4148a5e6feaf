// A mark is a key that a plugin function has added to `globalThis`.

import { AsyncLocalStorage } from "node:async_hooks"
import { shared } from "./shared-state.ts"

const globals = globalThis as Record<PropertyKey, unknown>
const getMarks = (): Set<PropertyKey> => shared("v2.marks.1", () => new Set<PropertyKey>())

/** Runs a plugin function, and notes the marks that it leaves. */
export function noteMarks<T>(action: () => Promise<T>): Promise<T> {
  const known = new Set(Reflect.ownKeys(globals))
  return action().finally(() => {
    for (const key of Reflect.ownKeys(globals)) if (!known.has(key) && !isOurs(key)) getMarks().add(key)
  })
}

/** Runs a plugin function that finds the marks unset, across its awaits too. All other code still sees them. */
export async function hideMarks<T>(action: () => Promise<T>): Promise<T> {
  const keys = getMarks()
  const view = shared("v2.hidden-marks.1", () => new AsyncLocalStorage<Map<PropertyKey, unknown>>())
  const own = new Map<PropertyKey, unknown>([...keys].map((key) => [key, undefined]))
  for (const key of keys) {
    const mark = Object.getOwnPropertyDescriptor(globals, key)
    if (!mark || !("value" in mark)) continue
    Reflect.defineProperty(globals, key, {
      get: () => (view.getStore()?.has(key) ? view.getStore()?.get(key) : mark.value),
      set(value: unknown) {
        if (view.getStore()?.has(key)) view.getStore()?.set(key, value)
        else mark.value = value
      },
    })
  }
  try {
    return await view.run(own, () => deleting(keys, action))
  } finally {
    own.clear()
  }
}

/** For a plugin that asks with `in`. The globals are back before anything else can run. */
function deleting<T>(keys: Set<PropertyKey>, action: () => T): T {
  const saved = [...keys].map((key) => [key, Object.getOwnPropertyDescriptor(globals, key)] as const)
  for (const key of keys) Reflect.deleteProperty(globals, key)
  try {
    return action()
  } finally {
    for (const [key, descriptor] of saved) if (descriptor) Reflect.defineProperty(globals, key, descriptor)
  }
}

function isOurs(key: PropertyKey): boolean {
  return typeof key === "symbol" && key.description?.startsWith("ocp.") === true
}

interface Fiber {
  context?: { mapUnsafe?: Map<string, unknown> }
}

/** A service of the Effect fiber from which the host is calling. After an `await` there is none. */
export function findHostService(key: string): unknown {
  const fiber = (globalThis as Record<string, unknown>)["~effect/Fiber/currentFiber"] as Fiber | undefined
  return fiber?.context?.mapUnsafe?.get(key)
}

/** State that all copies of the runtime in one process share. Each install tree has a copy of its own. */
export function shared<T>(key: string, create: () => T): T {
  const registry = globalThis as Record<symbol, unknown>
  const symbol = Symbol.for(`ocp.${key}`)
  registry[symbol] ??= create()
  return registry[symbol] as T
}

export function isShared(key: string): boolean {
  return Symbol.for(`ocp.${key}`) in globalThis
}

import { shared } from "./shared-state.ts"

export type Callable = (this: unknown, ...args: unknown[]) => unknown

/** Answers a call itself, or passes it on through `next`. */
export type Interceptor = (args: unknown[], next: (args: unknown[]) => unknown) => unknown

const { Bun } = globalThis as { Bun?: object }

/** The functions through which a host does something that it has no hook for. */
const INTERCEPTED = {
  fetch: [globalThis, "fetch"],
  "Bun.file": [Bun, "file"],
  "Bun.spawn": [Bun, "spawn"],
  "Object.entries": [Object, "entries"],
} as const

/** Replaces a function or class, where this Bun has it. The proxy keeps its name, its members and `instanceof`. */
export function wrap(holder: object | undefined, name: PropertyKey, handler: ProxyHandler<Callable>): void {
  const original: unknown = holder && Reflect.get(holder, name)
  if (holder && typeof original === "function") Reflect.set(holder, name, new Proxy(original as Callable, handler))
}

/** Sees each later call of a function. It is wrapped once in a process, and the interceptor that came last runs first. */
export function interceptCalls(name: keyof typeof INTERCEPTED, interceptor: Interceptor): void {
  const chain = shared(`interceptors.1 ${name}`, () => {
    const [holder, key] = INTERCEPTED[name]
    const original = holder && Reflect.get(holder, key)
    wrap(holder, key, { apply: (_original, _self, args): unknown => chain.call(args) })
    return { call: (args: unknown[]): unknown => Reflect.apply(original, holder, args) }
  })
  const next = chain.call
  chain.call = (args) => interceptor(args, next)
}

/** The first argument of each call to a method that `action` makes. The method is back before anything else can run. */
export function listFirstArguments(holder: object, name: string, action: () => void): string[] {
  const original = Reflect.get(holder, name)
  const seen: string[] = []
  wrap(holder, name, {
    apply(method, self, args) {
      seen.push(String(args[0]))
      return Reflect.apply(method, self, args)
    },
  })
  try {
    action()
  } finally {
    Reflect.set(holder, name, original)
  }
  return seen
}

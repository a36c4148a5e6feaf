import { sharedSymbol } from "../../process/shared-state.ts"

/** Marks what OCP has adopted, for every copy of the runtime. */
export const ADOPTED = sharedSymbol("adopted.1")

type Callable = (...args: unknown[]) => unknown

interface Forwarding {
  /** Members that replace the original's. */
  members?: Record<string | symbol, unknown>
  /** Given what the original, or one of its methods, returns. */
  result?: (value: unknown) => unknown
  /** Makes each call of the original, or of one of its methods. */
  run?: (call: () => unknown) => unknown
}

/**
 * A stand-in for someone else's object or function, with all its members. Getters and methods run against the
 * original, so `#private` fields work. The proxy's target is a blank, since a frozen one would forbid any change.
 */
export function forward<T extends object>(original: T, forwarding: Forwarding, receiver?: object): T {
  const { members = {}, result = (value) => value, run = (call) => call() } = forwarding
  const methods = new WeakMap<object, unknown>()

  function get(key: string | symbol): unknown {
    if (key === ADOPTED) return true
    const value: unknown = Reflect.get(original, key)
    if (typeof value !== "function" || key === "constructor" || value === Function.prototype.bind) return value
    if (Object.hasOwn(members, key)) return members[key]
    if (!methods.has(value)) methods.set(value, forward(value, { result, run }, original))
    return methods.get(value)
  }

  const proxy: T = new Proxy((typeof original === "function" ? blank.bind(undefined) : {}) as T, {
    get: (_, key) => get(key),
    set: (_, key, value) => Reflect.set(original, key, value),
    has: (_, key) => Reflect.has(original, key),
    deleteProperty: (_, key) => Reflect.deleteProperty(original, key),
    ownKeys: () => Reflect.ownKeys(original),
    getPrototypeOf: () => Reflect.getPrototypeOf(original),
    getOwnPropertyDescriptor(_, key) {
      const own = Reflect.getOwnPropertyDescriptor(original, key)
      return own && { enumerable: own.enumerable, configurable: true, get: () => get(key) }
    },
    apply: (_, self, args) => result(run(() => Reflect.apply(original as Callable, receiver ?? self, args))),
    construct: (_, args, target) =>
      result(Reflect.construct(original as Callable, args, target === proxy ? (original as Callable) : target)) as T,
  })
  return proxy
}

/** Bound, it can be called and constructed, and has no `prototype` that a proxy would have to report. */
function blank(): void {}

export function whenSettled(adopt: (value: unknown) => unknown): (value: unknown) => unknown {
  return (value) => (hasMethod(value, "then") ? (value as PromiseLike<unknown>).then(adopt) : adopt(value))
}

export function hasMethod<T>(value: T, name: string): value is T & object {
  return typeof (value as Record<string, unknown> | undefined)?.[name] === "function"
}

import { getEntry } from "../util/plain.ts"
import { shared } from "./shared-state.ts"
import { type Interceptor, wrap } from "./wrap.ts"

interface Fiber {
  context?: { mapUnsafe?: Map<string, unknown> }
}

/** A service of the Effect fiber from which the host is calling. After an `await` there is none. */
export function findHostService(key: string): unknown {
  return listHostServices()?.get(key)
}

export function listHostServices(): ReadonlyMap<string, unknown> | undefined {
  const fiber = (globalThis as Record<string, unknown>)["~effect/Fiber/currentFiber"] as Fiber | undefined
  return fiber?.context?.mapUnsafe
}

/**
 * Sees each later call of a service's method, and returns the function that ends that. The method is wrapped once in a
 * process, and the interceptor that came first runs first.
 */
export function interceptMethod(service: object, method: string, interceptor: Interceptor): () => void {
  const services = shared("v2.service-methods.1", () => new WeakMap<object, Map<string, Set<Interceptor>>>())
  const methods = getEntry(services, service, () => new Map<string, Set<Interceptor>>())
  const chain = getEntry(methods, method, () => {
    const interceptors = new Set<Interceptor>()
    wrap(service, method, {
      apply(original, self, given) {
        const order = [...interceptors]
        const call = (at: number, args: unknown[]): unknown =>
          order[at] ? order[at](args, (next) => call(at + 1, next)) : Reflect.apply(original, self, args)
        return call(0, given)
      },
    })
    return interceptors
  })
  chain.add(interceptor)
  return () => void chain.delete(interceptor)
}

// A listener runs in the async context of whoever emits. On OpenCode 2.x that may be the host, another project or, for
// signals and messages, nobody. So a plugin's listener is bound to its project when it is added.

import { EventEmitter } from "node:events"
import { isRecord } from "../../util/plain.ts"
import { inheritedScope, runIn, type Scope } from "../project-cwd.ts"
import { type Callable, wrap } from "../wrap.ts"
import { type Rewrite, rewriteArguments } from "./rewrite.ts"

/** The bound forms of each listener, by which it is found again when it is removed. */
const forms = new WeakMap<object, Map<Scope, Callable>>()

const bindSecond: Rewrite = (args) => (inheritedScope() ? [args[0], bind(args[1]), ...args.slice(2)] : args)

export function patchListeners(): void {
  // The `once` of an EventEmitter calls its `on`. In Bun, `process` has native methods of its own.
  patchEmitter(EventEmitter.prototype, ["on", "addListener", "prependListener"])
  patchEmitter(Object.getPrototypeOf(process), ["on", "addListener", "prependListener", "once", "prependOnceListener"])
  patchEventTargets()
  patchTransformStream()
}

function patchEmitter(prototype: object, adders: string[]): void {
  for (const name of adders) rewriteArguments(prototype, name, bindSecond)
  for (const name of ["off", "removeListener"]) {
    wrap(prototype, name, {
      apply(remove, emitter: EventEmitter, [type, listener]) {
        const bound = listForms(listener)
        const added = bound.length ? emitter.rawListeners(type).filter((each) => bound.includes(each as Callable)) : []
        return remove.call(emitter, type, added.find((each) => each === bind(listener)) ?? added.at(-1) ?? listener)
      },
    })
  }
}

function patchEventTargets(): void {
  rewriteArguments(EventTarget.prototype, "addEventListener", bindSecond)
  wrap(EventTarget.prototype, "removeEventListener", {
    apply(remove, target, [type, listener, options]) {
      for (const each of [listener, ...listForms(listener)]) remove.call(target, type, each, options)
    },
  })
  for (const { prototype } of [AbortSignal, BroadcastChannel, MessagePort, WebSocket, Worker]) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((each) => each.startsWith("on"))) {
      const set = Object.getOwnPropertyDescriptor(prototype, name)?.set
      if (!set) continue
      Object.defineProperty(prototype, name, {
        set(listener: unknown) {
          set.call(this, bind(listener))
        },
      })
    }
  }
}

/** A plugin's `fetch` often returns a response that it pipes through one, and the host is who reads it. */
function patchTransformStream(): void {
  rewriteArguments(globalThis, "TransformStream", ([transformer, ...strategies]) => {
    if (!inheritedScope() || !isRecord(transformer)) return [transformer, ...strategies]
    const steps = ["start", "transform", "flush", "cancel"].map((name) => {
      const step = transformer[name]
      return [name, typeof step === "function" ? bind(step.bind(transformer)) : step]
    })
    return [Object.fromEntries(steps), ...strategies]
  })
}

function bind(listener: unknown): unknown {
  const scope = inheritedScope()
  if (!scope || typeof listener !== "function") return listener
  const known = forms.get(listener) ?? new Map<Scope, Callable>()
  forms.set(listener, known)
  if (!known.has(scope)) {
    const bound: Callable = function (...args) {
      return runIn(scope, () => listener.apply(this, args))
    }
    // `listeners()` shows what this member holds, as it does for the wrapper that `once` makes.
    known.set(scope, Object.assign(bound, { listener: Reflect.get(listener, "listener") ?? listener }))
  }
  return known.get(scope)
}

function listForms(listener: object): Callable[] {
  return [...(forms.get(listener)?.values() ?? [])]
}

// Host: MiMo Code 0.1.15, and OpenCode before 1.15.13 (quirk `askReturnsEffect`; dispose.ts uses it too)
// Behaviour: A tool's `ctx.ask()` returns an Effect and not a promise, so awaiting it checks nothing.
// To see it without OCP: deny a permission in the config, and await `ctx.ask()` for it in a plugin's tool. The tool
// goes on.

import { makeUnsafe } from "effect/Context"
import { type Effect, promise, runPromise, runPromiseWith } from "effect/Effect"
import { addFinalizer, type Scope } from "effect/Scope"

/** Runs an Effect that the host made. Copies of the library understand each other's values. */
export function runEffect(effect: unknown, services: ReadonlyMap<string, unknown> = new Map()): Promise<unknown> {
  return runPromiseWith(makeUnsafe(services))(effect as Effect<unknown>)
}

/** Has the host await `action` when it closes one of its scopes. */
export function whenClosed(scope: unknown, action: () => Promise<void>): Promise<void> {
  return runPromise(addFinalizer(scope as Scope, promise(action)))
}

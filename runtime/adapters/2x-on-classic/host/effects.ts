// A classic host's services speak Effect. Copies of the library understand each other's values.

import { makeUnsafe } from "effect/Context"
import { type Effect, flatMap, promise, runPromiseWith, suspend } from "effect/Effect"
import { runCollect, type Stream } from "effect/Stream"
import type { Services } from "../../../plugin/project-services.ts"

export function runEffect(effect: unknown, services: Services, signal?: AbortSignal): Promise<unknown> {
  return runPromiseWith(makeUnsafe(services as Map<string, unknown>))(effect as Effect<unknown>, { signal })
}

export function collect(stream: unknown): unknown {
  return runCollect(stream as Stream<unknown>)
}

/** An Effect that calls `prepare` on the fiber that runs it, and goes on with the Effect that `prepare` gives. */
export function runAfter(prepare: () => unknown): unknown {
  return suspend(() => {
    const next = prepare()
    return (
      next instanceof Promise
        ? flatMap(
            promise(() => next),
            (effect) => effect,
          )
        : next
    ) as Effect<unknown>
  })
}

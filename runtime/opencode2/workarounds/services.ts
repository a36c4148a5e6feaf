// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The plugin API leaves out much that classic plugins rely on, and that the host's own services have. The
// fiber that calls `setup` has none of those. The one that replays a transform has them, for one project.
// To see it without OCP: print the keys of `globalThis["~effect/Fiber/currentFiber"].context.mapUnsafe` in `setup`, and
// in a callback of `command.transform`.

import type * as EffectModule from "effect/Effect"
import { listHostServices } from "../../process/host-services.ts"
import { asHost } from "../../process/project-cwd.ts"
import { shared } from "../../process/shared-state.ts"
import { type Fields, fields } from "../../util/plain.ts"
import type { Context } from "../context.ts"

/** What a method of a service returns. */
export type HostEffect<Value = unknown> = EffectModule.Effect<Value, unknown>

const PREFIX = "@opencode/"

/** One project's services, by their names without the prefix. */
interface Services {
  found: Map<string, Fields>
  watchers: Set<() => void>
}

/** Undefined until the host has replayed a transform that calls `noteServices`, which is after every `setup`. */
export function findService(context: Context, name: string): Fields | undefined {
  return getServices(context).found.get(name)
}

/** Calls `watcher` now and whenever there are new services. Returns the function that ends it. */
export function watchServices(context: Context, watcher: () => void): () => void {
  const { watchers } = getServices(context)
  watchers.add(watcher)
  watcher()
  return () => void watchers.delete(watcher)
}

/** For a transform or a hook, before its first `await`. */
export function noteServices(context: Context): void {
  const current = listHostServices()
  if (!current || fields(current.get(`${PREFIX}Location`)).directory !== context.location.directory) return
  const { found, watchers } = getServices(context)
  for (const [key, service] of current) if (key.startsWith(PREFIX)) found.set(key.slice(PREFIX.length), fields(service))
  for (const watcher of watchers) watcher()
}

/** A module that the host supplies. It is the host's own copy, so no bundler may see its name in an `import`. */
export function importFromHost<Module>(name: string): Promise<Module> {
  return import(name)
}

export function importEffect(): Promise<typeof EffectModule> {
  return importFromHost("effect/Effect")
}

/** Calls a method of a service, and runs what it returns. Gives undefined if the host has no such method. */
export async function callService(context: Context, name: string, method: string, input: unknown): Promise<unknown> {
  const call = findService(context, name)?.[method]
  if (typeof call !== "function") return undefined
  const Effect = await importEffect()
  return asHost(() => Effect.runPromise(call(input)))
}

function getServices({ location }: Context): Services {
  return shared(`v2.services.1 ${location.directory}`, () => ({ found: new Map(), watchers: new Set() }))
}

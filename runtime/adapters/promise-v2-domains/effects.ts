// The Effect flavour of Promise v2. It differs only in that methods and callbacks return Effects.

import type { Effect as EffectOf } from "effect"
import { once } from "es-toolkit/function"
import { mapValues } from "es-toolkit/object"
import { importFromHost } from "../../opencode2/workarounds/services.ts"
import type { PluginContext } from "../../plugin/context.ts"
import type { Definition } from "../../plugin/read-module.ts"
import { type Fields, fields } from "../../util/plain.ts"
import { type EffectPackage, importEffect } from "../2x-on-classic/effect/import.ts"
import type { PromiseV2Context, PromiseV2Plugin, Registration } from "../promise-v2/types.ts"

type Task = EffectOf.Effect<unknown, unknown>
type Method = (...args: unknown[]) => unknown

/** Runs a plugin's Effects. Any other value passes through, so a plugin that has none needs no `effect`. */
export interface Effects {
  load(): Promise<typeof EffectPackage>
  settle(value: unknown): Promise<unknown>
  /** The same in a scope, which stays open until `close`. */
  open(value: unknown): Promise<{ value: unknown; close(): Promise<void> }>
}

/** The methods that take a callback, and give a registration. */
const REGISTERING = ["transform", "sdk", "language"]

export function createEffects(plugin: PluginContext): Effects {
  // OpenCode 2.x gives every plugin its own `effect`, whatever is installed.
  const load = once(() =>
    plugin.host.pluginApi === "2.x" ? importFromHost<typeof EffectPackage>("effect") : importEffect(plugin),
  )
  const isEffect = (value: unknown): value is Task => typeof fields(value).pipe === "function"
  return {
    load,
    settle: async (value) => (isEffect(value) ? (await load()).Effect.runPromise(value) : value),
    async open(value) {
      if (!isEffect(value)) return { value: await value, close: async () => {} }
      const { Effect, Exit, Scope } = await load()
      const scope = await Effect.runPromise(Scope.make())
      const close = (): Promise<void> => Effect.runPromise(Scope.close(scope, Exit.void))
      try {
        return { value: await Effect.runPromise(Scope.provide(value, scope)), close }
      } catch (error) {
        await close()
        throw error
      }
    },
  }
}

/** An `{ id, effect }` plugin as an `{ id, setup }` one. */
export function toPromisePlugin({ id = "", effect }: Definition, effects: Effects): PromiseV2Plugin {
  async function setup(context: PromiseV2Context): Promise<unknown> {
    const { Effect } = await effects.load()
    const task = (action: () => unknown): Task => Effect.tryPromise({ try: async () => action(), catch: (e) => e })
    // A transform's edits must be made before this returns, unless it waits for something.
    const run = (value: unknown): unknown => (Effect.isEffect(value) ? Effect.runPromise(value as Task) : value)

    function lift(method: Method, name: string): Method {
      if (name === "add") return (child) => task(() => method(toPromisePlugin(child as Definition, effects)))
      if (!REGISTERING.includes(name)) return (...args) => task(() => method(...args))
      return (callback) => {
        const registered = task(() => method((subject: unknown) => run((callback as Method)(subject))))
        const made = Effect.map(registered, (each) => ({ dispose: task((each as Registration).dispose) }))
        return Effect.acquireRelease(made, ({ dispose }) => Effect.ignore(dispose))
      }
    }
    const liftAll = (members: Fields): Fields =>
      mapValues(members, (member, name) =>
        typeof member === "function" ? lift(member as Method, name) : liftAll(member as Fields),
      )

    const { options, ...domains } = context
    return (await effects.open((effect as Method)({ ...liftAll(domains), options }))).close
  }
  return { id, setup }
}

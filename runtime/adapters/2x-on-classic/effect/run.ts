import type { Effect as Effects } from "effect"
import { mapValues, omit } from "es-toolkit/object"
import type { Context, Registration } from "../../../opencode2/context.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Definition } from "../../../plugin/read-module.ts"
import { type Fields, isRecord } from "../../../util/plain.ts"
import { importEffect } from "./import.ts"

type Task = Effects.Effect<unknown, unknown>
type Method = (...args: unknown[]) => unknown

/** The members of the context that are data, and not domains of methods. */
const VALUES = new Set(["app", "location", "options"])

/**
 * Runs an `{ id, effect }` plugin on the Promise context, and returns its cleanup. The two flavours differ only in
 * that methods return Effects, callbacks do too, and events are a Stream.
 */
export async function runEffectPlugin(
  definition: Definition,
  context: Fields,
  plugin: PluginContext,
): Promise<() => unknown> {
  const { Effect, Exit, Scope, Stream } = await importEffect(plugin)
  const task = (action: () => unknown): Task => Effect.tryPromise({ try: async () => action(), catch: (e) => e })
  const run = (value: unknown, signal?: AbortSignal): unknown =>
    Effect.isEffect(value) ? Effect.runPromise(value as Task, { signal }) : value

  /** A registration ends with the scope in which it was made. */
  const scoped = (register: () => unknown): unknown =>
    Effect.acquireRelease(
      Effect.map(task(register), (made) => ({ dispose: task(() => (made as Registration).dispose()) })),
      ({ dispose }) => Effect.orDie(dispose),
    )

  /** A record whose functions return Effects, such as a VCS provider or the handlers of an RPC. */
  function toPromises(record: Fields): Fields {
    const convert =
      (member: Method): Method =>
      (...args) =>
        run(member(...args), getSignal(args[1] as Fields))
    return mapValues(record, (member) => (typeof member === "function" ? convert(member as Method) : member))
  }

  /** Gives a tool, a command or a login method of the plugin's the Promise functions that the editors expect. */
  function promised(record: unknown): unknown {
    if (!isRecord(record)) return record
    const { execute, refresh, authorize } = record as Record<string, Method | undefined>
    return Object.assign(
      // An Effect schema is a function too.
      { ...record, ...toPromises(omit(record, ["input", "output"])) },
      execute && {
        execute: (input: unknown, call?: Fields) =>
          run(execute(input, call?.progress ? toCall(call) : call), getSignal(call)),
      },
      refresh && { refresh: (credential: unknown) => run(refresh(credential)) },
      authorize && { authorize: async (answer: unknown) => authorization((await run(authorize(answer))) as Fields) },
    )
  }
  const toCall = (call: Fields): Fields => ({ ...call, progress: lift(call.progress as Method) })
  const getSignal = (call?: Fields): AbortSignal | undefined => call?.signal as AbortSignal | undefined
  const authorization = ({ callback, ...rest }: Fields): Fields => ({
    ...rest,
    callback: rest.mode === "code" ? (code: string) => run((callback as Method)(code)) : run(callback),
  })

  function wrapEditor(editor: Record<string, Method> & { method?: Record<string, Method> }): unknown {
    const { add, update, method } = editor
    if (method)
      return { ...editor, method: { ...method, update: (input: unknown) => method.update?.(promised(input)) } }
    const updateRecord = (...args: unknown[]): unknown =>
      update?.(...args.slice(0, -1), (record: Fields) => {
        const execute = record.execute as Method | undefined
        if (!execute) return (args.at(-1) as Method)(record)
        const view = { ...record, execute: lift(execute) }
        const lifted = view.execute
        ;(args.at(-1) as Method)(view)
        return Object.assign(record, view.execute === lifted ? { ...view, execute } : promised(view))
      })
    return {
      ...editor,
      add: (record: unknown, ...rest: unknown[]) => add?.(promised(record), ...rest),
      update: updateRecord,
    }
  }

  function lift(method: Method, name?: string): Method {
    if (name === "hook") {
      return (hook, callback, scope) => scoped(() => method(hook, (e: unknown) => run((callback as Method)(e)), scope))
    }
    if (name === "transform")
      return (callback) => scoped(() => method((e: never) => (callback as Method)(wrapEditor(e))))
    if (name === "subscribe") {
      return (options) =>
        Stream.fromAsyncIterable((method as Context["event"]["subscribe"])(options as never), (e) => e)
    }
    return (...args) => task(() => method(...args))
  }

  function wrapRpc(rpc: Method & { register: Method }): unknown {
    const register = (definition: unknown, handlers: Fields): Task =>
      Effect.acquireRelease(
        task(() => rpc.register(definition, toPromises(handlers))),
        (made) => Effect.orDie(task((made as Registration).dispose)),
      ).pipe(
        Effect.map((made) => ({
          dispose: task((made as Registration).dispose),
          events: wrapDomain((made as Fields).events as Fields),
        })),
      ) as Task
    return Object.assign((definition: unknown) => wrapDomain(rpc(definition) as Fields), { register })
  }

  function wrapDomain(members: Fields): Fields {
    return mapValues(members, (member, name) => {
      if (typeof member === "function")
        return "register" in member ? wrapRpc(member as never) : lift(member as Method, name)
      return VALUES.has(name) ? member : wrapDomain(member as Fields)
    })
  }

  const scope = await Effect.runPromise(Scope.make())
  const close = (): Promise<void> => Effect.runPromise(Scope.close(scope, Exit.void))
  try {
    await Effect.runPromise(Scope.provide((definition.effect as Method)(wrapDomain(context)) as Task, scope))
    // Fibers that the plugin forked get their turn to register before the classic hooks are fixed.
    await Effect.runPromise(Effect.sleep(1))
  } catch (error) {
    await close()
    throw error
  }
  return close
}

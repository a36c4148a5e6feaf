import { EventEmitter, on } from "node:events"
import { getMessage } from "../../../../profiles/error.ts"
import type { Context } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import type { AdapterContext } from "../context.ts"
import type { PeerEvent } from "../peers.ts"

interface Definition {
  id: string
  methods: Record<string, { input: unknown; output: unknown; errors?: Record<string, unknown> }>
  events: Record<string, { schema: unknown }>
}

type Options = { signal?: AbortSignal }
type Handler = (input: unknown, context: { signal: AbortSignal; error: typeof createFailure }) => unknown

/** One registration. Its own copy of the runtime answers, since only that can read its schemas. */
interface Procedures {
  call(method: string, input: unknown, signal: AbortSignal): Promise<unknown>
}

/** What a caller is rejected with. As on 2.x, it is no `Error`. */
class Failure {
  declare type: string
  declare message: string
  declare data?: unknown
}

function createFailure(type: string, message: string, data?: unknown): Failure {
  return Object.assign(new Failure(), { type, message }, data === undefined ? {} : { data })
}

/** Calls and events between the 2.x plugins of a project. A classic host has no route by which a client could join in. */
export function createRpc({ peers, plugin, announce }: AdapterContext): Context["rpc"] {
  async function check(schema: unknown, value: unknown, type: string, direction?: "encode"): Promise<unknown> {
    try {
      return await (await import("../hooks/tool-schema.ts")).checkValue(schema, value, plugin, direction)
    } catch (error) {
      throw createFailure(type, getMessage(error))
    }
  }

  async function register({ id, methods, events }: Definition, handlers: Record<string, Handler>) {
    const procedures: Procedures = {
      async call(name, input, signal) {
        const [method, handler] = Object.hasOwn(methods, name) ? [methods[name], handlers[name]] : []
        if (!method || !handler) throw createFailure("rpc.method_not_found", `Unknown RPC method: ${id}.${name}`)
        const parsed = await check(method.input, input, "rpc.invalid_input")
        const outcome = await (async () => handler(parsed, { signal, error: createFailure }))().catch((error) => {
          if (error instanceof Failure) return error
          swallow(`the RPC handler ${id}.${name}`)(error)
          throw createFailure("rpc.internal", "RPC call failed")
        })
        if (!(outcome instanceof Failure)) return check(method.output, outcome, "rpc.invalid_output", "encode")
        throw Object.hasOwn(method.errors ?? {}, outcome.type)
          ? outcome
          : createFailure("rpc.internal", "RPC call failed")
      },
    }
    const listOthers = (): object[] => peers.procedures.get(id)?.filter((other) => other !== procedures) ?? []
    peers.procedures.set(id, [...listOthers(), procedures])
    async function emit(name: string, data: unknown): Promise<void> {
      if (!Object.hasOwn(events, name)) throw new Error(`Unknown RPC event: ${id}.${name}`)
      announce(`rpc.${id}.${name}`, (await check(events[name]?.schema, data, "rpc.invalid_output", "encode")) as object)
    }
    return { dispose: async () => void peers.procedures.set(id, listOthers()), events: { emit } }
  }

  function createClient({ id, methods, events }: Definition): object {
    async function decode(schema: unknown, value: unknown): Promise<unknown> {
      return (await import("../hooks/tool-schema.ts")).decodeValue(schema, value, plugin)
    }
    async function call(name: string, input: unknown, { signal = new AbortController().signal }: Options = {}) {
      const procedures = peers.procedures.get(id)?.at(-1) as Procedures | undefined
      if (!procedures) throw createFailure("rpc.unavailable", `RPC is unavailable: ${id}`)
      return decode(methods[name]?.output, await procedures.call(name, input, signal))
    }
    function listen(name: string, handler: (event: PeerEvent) => unknown, { signal }: Options = {}): () => void {
      if (!Object.hasOwn(events, name)) throw new Error(`Unknown RPC event: ${id}.${name}`)
      let handled: Promise<unknown> = Promise.resolve()
      function listener(event: PeerEvent): void {
        if (event.type !== `rpc.${id}.${name}`) return
        handled = handled
          .then(async () => handler({ ...event, data: (await decode(events[name]?.schema, event.data)) as object }))
          .catch(swallow(`the RPC listener ${id}.${name}`))
      }
      const stop = (): void => void peers.listeners.delete(listener)
      if (!signal?.aborted) peers.listeners.add(listener)
      signal?.addEventListener("abort", stop, { once: true })
      return stop
    }
    async function* subscribe(name: string, { signal }: Options = {}): AsyncGenerator<PeerEvent> {
      const emitter = new EventEmitter()
      const stop = listen(name, (event) => emitter.emit("event", event))
      try {
        for await (const [event] of on(emitter, "event", { signal })) yield event
      } catch (error) {
        if (!signal?.aborted) throw error
      } finally {
        stop()
      }
    }
    const calls = Object.keys(methods).map((name) => [name, call.bind(undefined, name)])
    return { ...Object.fromEntries(calls), events: { subscribe, on: listen } }
  }

  return Object.assign(createClient, { register }) as unknown as Context["rpc"]
}

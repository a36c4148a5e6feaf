import { Readable } from "node:stream"
import type { Hooks } from "@opencode-ai/plugin"
import type { Event as ClassicEvent, McpStatus, PermissionRequest } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { createEventTranslator, SERVED_EVENTS } from "../../../convert/events/to-2x.ts"
import type { Context, EventData, InSession } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { parseStream } from "../../../util/event-stream.ts"
import { Recent } from "../../../util/recent.ts"
import { toV2Request } from "../client/permissions.ts"
import type { AdapterContext } from "../context.ts"
import { createEvent, type PeerEvent } from "../peers.ts"

/** A subscriber that has stopped reading loses the events past this many, so that it cannot fill the memory. */
const MAX_BACKLOG = 10_000

const LISTS = [
  "agent",
  "artifact",
  "command",
  "integration",
  "model",
  "provider",
  "reference",
  "skill",
  "websearch",
] as const
/** The lists that can still change after start. */
const KEPT_BY_OCP = new Set<string>(["artifact", "reference", "websearch"])
/** The types that OCP sends itself. */
const ANNOUNCED = new RegExp(
  `^(rpc\\..+|credential\\.\\w+|mcp\\.\\w+\\.changed|(${LISTS.join("|")}|plugin|worktree)\\.updated)$`,
)

interface Subscriber {
  types?: Set<string>
  backlog: Readable
}

/** `event.subscribe`, and the session hook `experimental.idle`, which a classic host has only as an event. */
export interface Events {
  subscribe: Context["event"]["subscribe"]
  hooks(): Hooks
  close(): void
}

export function createEvents(adapter: AdapterContext): Events {
  const { registry, names, report, host, input, peers, announce } = adapter
  const subscribers = new Set<Subscriber>()
  const toRequest = (request: PermissionRequest) => toV2Request(adapter, request)
  const translate = createEventTranslator({
    names,
    emit,
    toRequest,
    worktree: input.worktree,
    asked: adapter.inputs.asked,
  })
  let source: "undecided" | "wanted" | "none" | "hook" = "undecided"
  const closed = new AbortController()
  const working = new Recent<string, true>(512)
  const servers = new Map<string, string>()

  function deliver(event: PeerEvent): void {
    for (const { types, backlog } of subscribers) {
      if (types && !types.has(event.type)) continue
      if (backlog.readableLength < MAX_BACKLOG) backlog.push(event)
      else report.problem("events-dropped", "it has stopped reading its events, so new ones are dropped")
    }
  }
  peers.listeners.add(deliver)

  for (const domain of LISTS)
    registry.onReload(
      domain,
      () => source !== "undecided" && KEPT_BY_OCP.has(domain) && announce(`${domain}.updated`, {}),
    )

  /** A classic host has no event for a server's status, and asking for it starts the servers. At a run they are up. */
  async function checkServers(): Promise<void> {
    if (![...subscribers].some(({ types }) => !types || [...types].some((type) => type.startsWith("mcp.")))) return
    for (const [server, { status }] of Object.entries(
      await host.call<Record<string, McpStatus>>((client) => client.mcp.status()),
    )) {
      if (servers.get(server) === status) continue
      emit("mcp.status.changed", { server })
      if (status === "connected") emit("mcp.resources.changed", { server })
      servers.set(server, status)
    }
  }

  function emit(type: keyof EventData, data: object): void {
    if (subscribers.size) deliver(createEvent(input.directory, type, data))
    if (type === "session.execution.started") checkServers().catch(swallow("reading the status of MCP servers"))
    const { sessionID } = data as InSession
    if (type === "session.step.started") working.set(sessionID, true)
    // A run that only compacted did no model work, and 2.x does not call the hook after one.
    else if (type.startsWith("session.execution.") && working.delete(sessionID) && type.endsWith(".succeeded")) {
      registry.run("session.experimental.idle", { sessionID, background: [] }).catch(fault)
    }
  }

  function fault(error: unknown): void {
    report.problem("events-failed", `its events are not all handled: ${getMessage(error)}`)
  }

  /** A plugin that first subscribes after `setup` has no `event` hook, so it is fed from the host's event stream. */
  async function follow(): Promise<void> {
    source = "wanted"
    const body = await host.route<ReadableStream<BufferSource>>("GET", "/event", { parseAs: "stream" })
    const write = (event: unknown): void => translate(event as ClassicEvent)
    await parseStream(body).pipeTo(new WritableStream({ write }), { signal: closed.signal })
  }

  function end(subscriber: Subscriber): void {
    if (subscribers.delete(subscriber)) subscriber.backlog.push(null)
  }

  const subscribe: Events["subscribe"] = ({ types, signal } = {}) => {
    const absent = types?.filter((type) => !SERVED_EVENTS.test(type) && !ANNOUNCED.test(type)).join(", ")
    if (absent) report.problem(`events-unsupported:${absent}`, `it waits for ${absent}, which this host never sends`)
    if (source === "undecided") source = "wanted"
    if (source === "none") follow().catch((error) => closed.signal.aborted || fault(error))
    return {
      [Symbol.asyncIterator]() {
        const subscriber = { types: types && new Set(types), backlog: new Readable({ objectMode: true, read() {} }) }
        const events = subscriber.backlog[Symbol.asyncIterator]()
        const stop = (): void => {
          signal?.removeEventListener("abort", stop)
          end(subscriber)
        }
        subscribers.add(subscriber)
        signal?.addEventListener("abort", stop)
        if (signal?.aborted) stop()
        return {
          next: () => events.next(),
          async return() {
            stop()
            return { done: true, value: undefined }
          },
        }
      },
    }
  }

  return {
    subscribe,
    hooks() {
      source = source === "wanted" || registry.has("session.experimental.idle") ? "hook" : "none"
      if (source !== "hook") return {}
      return {
        event: async ({ event }) => translate(event as unknown as ClassicEvent),
        // A plugin that found a list incomplete during `setup` waits for these.
        async config() {
          for (const domain of [...LISTS, "plugin"] as const) emit(`${domain}.updated`, {})
        },
      }
    },
    close() {
      for (const subscriber of subscribers) end(subscriber)
      peers.listeners.delete(deliver)
      closed.abort()
    },
  }
}

// What happens in the host and reaches no subscriber of its events.

import { EventEmitter } from "node:events"
import type { ClassicEvent } from "../../../convert/events/to-classic.ts"
import type { SessionInfo } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { findHostService } from "../../../process/host-services.ts"
import { swallow } from "../../../report/trace.ts"
import { fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { noteCommands } from "../shapes/senders.ts"
import { interceptService } from "../shapes/services.ts"

/** `removing` has a session as it last was, since the event of its deletion has only its id. */
export type Unpublished = EventEmitter<{ event: [ClassicEvent]; removing: [SessionInfo] }>

/** For `adapter.once`. */
export function watchUnpublished(adapter: AdapterContext): { happenings: Unpublished; ready: Promise<unknown> } {
  const happenings: Unpublished = new EventEmitter()
  happenings.setMaxListeners(0)
  return { happenings, ready: intercept(adapter, happenings).catch(swallow("watching the host's services")) }
}

async function intercept(adapter: AdapterContext, happenings: Unpublished): Promise<void> {
  const Effect = await importEffect()

  await interceptService(adapter, "Bus.publish", (args, next) => {
    const [kind, data] = args as [{ type: string }, { server: string }]
    if (
      kind.type === "mcp.tools.changed" &&
      fields(findHostService("@opencode/Location")).directory === adapter.directory
    ) {
      happenings.emit("event", { type: "mcp.tools.changed", properties: { server: data.server } })
    }
    return next(args)
  })

  await interceptService(adapter, "Session.remove", (args, next) => {
    const remember = (): Promise<unknown> =>
      adapter.context.session.get({ sessionID: String(args[0]) }).then((session) => {
        if (session.location.directory === adapter.directory) happenings.emit("removing", session)
      }, swallow("reading a session before its deletion"))
    return Effect.flatMap(Effect.promise(remember), () => next(args) as HostEffect)
  })

  await adapter.once(noteCommands)
  if (/^(1|true)$/i.test(process.env.OPENCODE_EXPERIMENTAL_FILEWATCHER ?? "")) {
    const { watchFiles } = await import("./files.ts")
    watchFiles(adapter, (event) => happenings.emit("event", event))
  }
}

// What the host does not tell its hooks and subscribers about a prompt: that a command sent it, and who chose its id.

import type { Command } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { swallow } from "../../../report/trace.ts"
import { fields } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { getNotes } from "./notes.ts"
import { interceptService } from "./services.ts"

/** The argument of the host's `Command.execute`. */
export interface Execution {
  name: string
  invocation: Parameters<Command["execute"]>[0]
}

/** For `adapter.once`: keeps each session's latest command in its notes. */
export async function noteCommands(adapter: AdapterContext): Promise<void> {
  const Effect = await importEffect().catch(swallow("importing the host's Effect"))
  if (!Effect) return
  await interceptService(adapter, "Command.execute", (args, next) => {
    const { name, invocation } = args[0] as Execution
    const notes = getNotes(adapter, invocation.sessionID)
    const command = { name, arguments: invocation.prompt.text, at: Date.now(), isSending: true }
    notes.command = command
    return Effect.onExit(next(args) as HostEffect, ({ _tag }) =>
      Effect.sync(() => {
        command.isSending = false
        if (_tag === "Failure") notes.command = undefined
      }),
    )
  })
}

/** Gives the test of whether a prompt's id was made by the host. Where that cannot be seen, none is. */
export async function watchMessageIDs(adapter: AdapterContext): Promise<(messageID: string) => boolean> {
  const chosen = new Recent<unknown, true>(256)
  let isSeen = false
  await interceptService(adapter, "Session.prompt", (args, next) => {
    isSeen = true
    chosen.set(fields(args[0]).id, true)
    return next(args)
  })
  return (messageID) => isSeen && !chosen.has(messageID)
}

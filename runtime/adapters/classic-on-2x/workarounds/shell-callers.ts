// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The shell's `create.before` hook does not say whose command it is, and several may start at once. The host
// runs a call's `execute.before` hooks, `Shell.create` and `create.before` in one Effect fiber, which ties them together.
// The hook also runs before the permission is checked, where OpenCode 1.x fetches no secret for a refused command.
// To see it without OCP: print the event of `create.before`. It has no session and no call.

import type * as FiberModule from "effect/Fiber"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { shared } from "../../../process/shared-state.ts"
import { fields, getEntry, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { interceptService } from "../shapes/services.ts"

/** A command that the user runs has a session, but is no call. */
interface Caller {
  sessionID?: string
  callID?: string
  /** Whether the host will check the permission between `create.before` and the start. */
  isChecked?: boolean
}

/** The host supplies its own copy as a module. The name is a variable so that no bundler brings another. */
function importFiber(name = "effect/Fiber"): Promise<typeof FiberModule> {
  return import(name)
}

type Edit = (caller: Pick<Caller, "sessionID" | "callID">) => Promise<void>

/** Gives the function that runs an edit of an event of `create.before`: at once, or when the command has been allowed. */
export async function trackShellCallers(
  adapter: AdapterContext,
): Promise<(shell: object, edit: Edit) => Promise<void>> {
  const Effect = await importEffect()
  // The edits of all plugins, in their order.
  const waiting = shared("v2.shell-edits.1", () => new WeakMap<object, (() => Promise<void>)[]>())
  const Fiber = await importFiber()
  // By fiber, and then by the event that it has made.
  const callers = new WeakMap<object, Caller>()
  const loss = "its shell.env hook gets no sessionID or callID"

  await interceptService(
    adapter,
    "PluginHooks.trigger",
    (args, next) => {
      const [domain, name, event] = args
      const fiber = Fiber.getCurrent()
      if (fiber && domain === "tool" && name === "execute.before") {
        callers.set(fiber, { sessionID: text(fields(event).sessionID), callID: text(fields(event).id) })
      }
      const caller = fiber && domain === "shell" && callers.get(fiber)
      if (caller) callers.set(fields(event), caller)
      return next(args)
    },
    loss,
  )
  await interceptService(adapter, "Shell.create", (args, next) => {
    const fiber = Fiber.getCurrent()
    const sessionID = text(fields(fields(args[0]).metadata).sessionID)
    if (fiber && callers.get(fiber)?.sessionID !== sessionID) callers.set(fiber, sessionID ? { sessionID } : {})
    const caller = fiber && callers.get(fiber)
    const check = args[1]
    if (!caller || typeof check !== "function") return next(args)
    caller.isChecked = true
    const checkThenEdit = (shell: object): HostEffect =>
      Effect.tap(check(shell) as HostEffect, () => Effect.promise(() => runWaiting(shell)))
    return next([args[0], checkThenEdit, ...args.slice(2)])
  })

  async function runWaiting(shell: object): Promise<void> {
    for (const edit of waiting.get(shell)?.splice(0) ?? []) await edit()
  }

  return async (shell, edit) => {
    const { isChecked, ...caller } = callers.get(shell) ?? {}
    if (isChecked) getEntry(waiting, shell, () => []).push(() => edit(caller))
    else await edit(caller)
  }
}

// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: The shell's `create.before` hook does not say whose command it is, and several may start at once. The host
// runs a call's `execute.before` hooks, `Shell.create` and `create.before` in one Effect fiber, which ties them together.
// To see it without OCP: print the event of `create.before`. It has no session and no call.

import type * as FiberModule from "effect/Fiber"
import { fields, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { interceptService } from "../shapes/services.ts"

/** A command that the user runs has a session, but is no call. */
interface Caller {
  sessionID?: string
  callID?: string
}

/** The host supplies its own copy as a module. The name is a variable so that no bundler brings another. */
function importFiber(name = "effect/Fiber"): Promise<typeof FiberModule> {
  return import(name)
}

/** Gives the function that finds the caller for an event of `create.before`. */
export async function trackShellCallers(adapter: AdapterContext): Promise<(shell: object) => Caller | undefined> {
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
    return next(args)
  })
  return (shell) => callers.get(shell)
}

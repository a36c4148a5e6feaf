// Host: MiMo Code 0.1.15, and OpenCode before 1.15.13 (`dispose` in `hooks.missing`)
// Behaviour: The `dispose` hook is never called.
// To see it without OCP: write a file in that hook, and let `mimo run` end. There is no file.

import { getMessage } from "../../../../profiles/error.ts"
import { findHostService } from "../../../process/host-services.ts"
import { shared } from "../../../process/shared-state.ts"
import type { AdapterContext, Hook, HookTable } from "../context.ts"

/**
 * Calls `dispose` on a host that never does. The host calls `config` and `event` from a fiber whose scope it closes,
 * and waits for, when it disposes of the project. The end of the process is the last resort, and waits for nothing.
 */
export function disposeHooks(hook: Hook, { plugin }: AdapterContext): HookTable {
  const waiting = shared("classic.disposers.1", () => {
    const all = new Set<() => Promise<void>>()
    process.once("exit", () => {
      for (const each of all) void each()
    })
    return all
  })

  async function dispose(): Promise<void> {
    if (!waiting.delete(dispose)) return
    try {
      await (hook as () => Promise<unknown>)()
    } catch (error) {
      plugin.report.note("dispose-failed", `its dispose hook threw: ${getMessage(error)}`, error)
    }
  }
  waiting.add(dispose)

  let attached = false
  async function attach(): Promise<void> {
    if (attached) return
    const scope = findHostService("effect/Scope")
    if (!scope) return
    attached = true
    await (await import("./effects.ts")).whenClosed(scope, dispose)
  }
  return { config: attach, event: attach }
}

import type { PluginInput } from "@opencode-ai/plugin"
import type { Guest } from "../../plugin/context.ts"
import type { Reporter } from "../../report/reporter.ts"
import { createHostCalls, type HostCalls } from "./client/transport.ts"
import { createRegistry, type Registry } from "./registry.ts"
import { createNames, type Names } from "./shapes/names.ts"

/** One 2.x plugin in one project of a classic host: what every part of the bridge is given. */
export interface Bridge {
  id: string
  guest: Guest
  report: Reporter
  input: PluginInput
  registry: Registry
  names: Names
  host: HostCalls
  /** `setup` has returned: the set of classic hooks is fixed, and the host can be called. */
  start(): void
}

export function createBridge(id: string, guest: Guest, input: PluginInput): Bridge {
  const registry = createRegistry(guest.report)
  const host = createHostCalls(input.client)
  function start(): void {
    registry.seal()
    host.open()
  }
  return { id, guest, report: guest.report, input, registry, names: createNames(), host, start }
}

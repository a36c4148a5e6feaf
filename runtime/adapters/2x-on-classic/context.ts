import type { PluginInput } from "@opencode-ai/plugin"
import type { PluginContext } from "../../plugin/context.ts"
import type { Reporter } from "../../report/reporter.ts"
import { createHostCalls, type HostCalls } from "./client/transport.ts"
import { createRegistry, type Registry } from "./registry.ts"
import { createNames, type Names } from "./shapes/names.ts"

/** One 2.x plugin in one project of a classic host: what every part of the adapter is given. */
export interface AdapterContext {
  id: string
  plugin: PluginContext
  report: Reporter
  input: PluginInput
  registry: Registry
  names: Names
  host: HostCalls
  /** `setup` has returned: the set of classic hooks is fixed, and the host can be called. */
  start(): void
}

export function createAdapterContext(id: string, plugin: PluginContext, input: PluginInput): AdapterContext {
  const registry = createRegistry(plugin.report)
  const host = createHostCalls(input.client)
  function start(): void {
    registry.seal()
    host.open()
  }
  return { id, plugin, report: plugin.report, input, registry, names: createNames(), host, start }
}

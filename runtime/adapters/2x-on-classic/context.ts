import type { PluginInput } from "@opencode-ai/plugin"
import { OcpError } from "../../../profiles/error.ts"
import type { EventData, Located } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import type { Reporter } from "../../report/reporter.ts"
import { Recent } from "../../util/recent.ts"
import { createHostCalls, type HostCalls } from "./client/transport.ts"
import { type Catalog, createCatalog } from "./host/catalog.ts"
import { createHostServices, type HostServices } from "./host/services.ts"
import { createEvent, findPeers, type Peers } from "./peers.ts"
import { createRegistry, type Editors, type Registry, type Transformed } from "./registry.ts"
import { createNames, type Names } from "./shapes/names.ts"

/** One 2.x plugin in one project of a classic host: what every part of the adapter is given. */
export interface AdapterContext {
  id: string
  plugin: PluginContext
  report: Reporter
  input: PluginInput
  registry: Registry
  names: Names
  /**
   * A call's input by session and call, since a classic host keeps only its last edit: as the model `asked` for it, and as
   * it was to be `run` before the shell hook saw it.
   */
  inputs: Record<"asked" | "run", Map<string, unknown>>
  host: HostCalls
  services: HostServices
  catalog: Catalog
  peers: Peers
  /** Replays the transforms of all the project's 2.x plugins, for a domain that OCP keeps itself. */
  replayAll<Domain extends Transformed>(domain: Domain, editor: Editors[Domain]): void
  /** Sends an event to all those plugins. */
  announce<Type extends keyof EventData>(type: Type, data: EventData[Type] | Record<string, never>): void
  announce(type: `rpc.${string}`, data: object): void
  located<Data>(data: Data): Located<Data>
  /** For a call that this host cannot serve. It tells the user, and throws. */
  refuse(path: string, reason: string): never
  /** `setup` has returned: the set of classic hooks is fixed, and the host can be called. */
  start(): void
}

export function createAdapterContext(id: string, plugin: PluginContext, input: PluginInput): AdapterContext {
  const { report } = plugin
  const registry = createRegistry(report)
  const host = createHostCalls(input.client)
  const services = createHostServices(input, report)
  const peers = findPeers(input)
  return {
    id,
    plugin,
    report,
    input,
    registry,
    names: createNames(),
    inputs: { asked: new Recent(512), run: new Recent(512) },
    host,
    services,
    catalog: createCatalog(plugin.host, services),
    peers,
    replayAll(domain, editor) {
      for (const peer of peers.plugins) peer.registry.replay(domain, editor)
    },
    announce(type: string, data: object) {
      const event = createEvent(input.directory, type, data)
      for (const listener of peers.listeners) listener(event)
    },
    located: (data) => ({ location: { directory: input.directory }, data }),
    refuse(path, reason) {
      const message = `ctx.${path} cannot be served here: ${reason}`
      report.problem(`absent:ctx.${path}`, message)
      throw new OcpError("OCP_HOOK_UNSERVED", message, "Run this plugin on OpenCode 2.x.")
    },
    start() {
      registry.seal()
      host.open()
    },
  }
}

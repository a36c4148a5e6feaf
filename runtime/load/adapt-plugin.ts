import type { Plugin } from "@opencode-ai/plugin"
import { confirm2x, type PluginContext } from "../plugin/context.ts"
import { startAll } from "../plugin/merge-hooks.ts"
import { type PluginModule, readModule } from "../plugin/read-module.ts"
import { importPlugin } from "../process/bun-plugins.ts"
import { bridgeEnvironment } from "../process/env-bridge.ts"
import { noteServerOnLoad } from "../process/host-server.ts"
import { isRecord } from "../util/plain.ts"
import { checkEngine } from "./engines.ts"
import { refuseClassicHalf } from "./halves.ts"
import type { Load } from "./module-per-project.ts"
import { createServers } from "./on-classic.ts"

/** The one export that every host accepts. A classic host calls `server`, and OpenCode 2.x calls `setup`. */
export interface Entry {
  id: string
  server: Plugin
  setup?: (context: unknown) => Promise<unknown>
  effect?: unknown
}

export interface Adapted {
  entry: Entry
  /** The plugin functions that `entry.server` runs, each adapted. */
  servers: Plugin[]
  /** Undefined when the plugin could not be imported, which has been reported. */
  module?: PluginModule
}

/** Imports a plugin and stands between it and the host. Each adapter is loaded only by the plugins that need it. */
export async function adaptPlugin(plugin: PluginContext, load: Load, loadOn2x?: Load): Promise<Adapted> {
  bridgeEnvironment(plugin)
  const on2x = plugin.host.pluginApi === "2.x"
  let module: PluginModule | undefined
  try {
    checkEngine(plugin)
    if (needsTies(plugin)) plugin.withTies = await (await import("./ties/index.ts")).serveTies(plugin)
    const found = on2x
      ? await (await import("./on-2x.ts")).importOn2x(plugin, load, loadOn2x)
      : readModule(await importPlugin(load, plugin.report))
    if (!found.servers.length && !found.definition) throw new Error("it exports no plugin function")
    module = found
  } catch (error) {
    plugin.report.failed(error)
  }

  const id = module?.id ?? plugin.name
  const servers = createServers(module, plugin, loadOn2x)
  const server: Plugin = (input, options) => startAll(servers, input, options)
  const effect = on2x && plugin.dialect !== "promise-v2" && module?.definition?.effect
  if (typeof effect === "function") {
    plugin.report.loaded([])
    const start = (context: { options?: unknown }): unknown => {
      refuseClassicHalf(
        plugin,
        context.options,
        "it is written with Effect, which leaves OCP no `setup` to serve the other",
      )
      return effect.call(module?.definition, context)
    }
    return { entry: { id, server, effect: start }, servers, module }
  }
  // The second loader of OpenCode 1.x and Kilo calls `setup` too, beside `server`, with a context that has no `app`.
  const setup = async (context: unknown): Promise<unknown> => {
    if (isRecord(context) && context.app) {
      confirm2x(plugin)
      return (await import("./on-2x.ts")).setUp(module, plugin, context as never)
    }
    if (!module || plugin.dialect !== "promise-v2") return undefined
    return (await import("../adapters/promise-v2/second-loader.ts")).setupInSecondLoader(module, plugin, context)
  }
  return { entry: noteServerOnLoad({ id, server, setup }), servers, module }
}

function needsTies({ ties, dialect, host }: PluginContext): boolean {
  return !!ties && dialect === "classic" && !host.reference && host.pluginApi !== "none"
}

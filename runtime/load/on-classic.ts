import type { Plugin } from "@opencode-ai/plugin"
import { once } from "es-toolkit/function"
import { adaptClassic, needsAdapter } from "../adapters/classic-on-fork/index.ts"
import type { PluginContext } from "../plugin/context.ts"
import { withServices } from "../plugin/project-services.ts"
import { type Definition, type PluginModule, readModule } from "../plugin/read-module.ts"
import { importPlugin } from "../process/bun-plugins.ts"
import { requestCheckHooks } from "../redaction/self-check.ts"
import { showToasts } from "../report/reporter.ts"
import { swallow } from "../report/trace.ts"
import { chooseHalf, readWantedApi } from "./halves.ts"
import type { Load } from "./module-per-project.ts"
import { supervise } from "./supervise.ts"

/**
 * The functions that a classic host is given for a module. One that failed to load keeps one, to tell the user through.
 * `loadOn2x` imports the file that OpenCode 2.x would, where that is another.
 */
export function createServers(module: PluginModule | undefined, plugin: PluginContext, loadOn2x?: Load): Plugin[] {
  const { servers = [], definition } = module ?? {}
  const adaptDefinition = (own: Definition): Plugin[] => {
    // Where the adapter runs, it brings that check.
    const adapt = plugin.host.reference && !needsAdapter(plugin) ? withRequestCheck : adaptClassic
    const adapted = supervise([toServer(own, plugin)], plugin).map((server) => adapt(server, plugin))
    return plugin.dialect === "promise-v2" ? adapted : adapted.map(withServices)
  }
  const classic = supervise(servers, plugin).map((server) => adaptClassic(server, plugin))
  const usual = classic.length ? classic : definition ? adaptDefinition(definition) : [async () => ({})]

  // A 2.x half in a file of its own is imported only when it is asked for.
  const start2xHalf = once(async (): Promise<Plugin | undefined> => {
    const imported = loadOn2x && (await importPlugin(loadOn2x, plugin.report).catch(swallow("importing a 2.x half")))
    const own = (imported && readModule(imported).definition) || definition
    return own && adaptDefinition(own)[0]
  })

  return usual.map((server, index) => async (input, options) => {
    showToasts(plugin.report, input)
    if (!module || plugin.dialect === "promise-v2") return server(input, options)
    const other = classic.length && readWantedApi(options) === "2.x" ? await start2xHalf() : undefined
    chooseHalf(plugin, options, { classic: classic.length > 0, "2.x": !!(other ?? definition) })
    if (!other) return server(input, options)
    return index ? {} : other(input, options)
  })
}

function withRequestCheck(server: Plugin, plugin: PluginContext): Plugin {
  return async (input, options) => {
    const hooks = await server(input, options)
    return { ...hooks, ...requestCheckHooks(hooks, plugin) }
  }
}

/** A `{ id, setup }` plugin as a function written for OpenCode 1.x. */
function toServer(definition: Definition, plugin: PluginContext): Plugin {
  let server: Promise<Plugin> | undefined
  return async (input, options) => {
    server ??=
      plugin.dialect === "promise-v2"
        ? import("../adapters/promise-v2-domains/index.ts").then(({ servePromiseV2 }) =>
            servePromiseV2(definition, plugin),
          )
        : import("../adapters/2x-on-classic/index.ts").then(({ serveV2 }) => serveV2(definition, plugin))
    return (await server)(input, options)
  }
}

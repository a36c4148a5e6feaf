import type { Plugin } from "@opencode-ai/plugin"
import { adaptClassic, needsAdapter } from "../adapters/classic-on-fork/index.ts"
import type { PluginContext } from "../plugin/context.ts"
import type { Definition, PluginModule } from "../plugin/read-module.ts"
import { requestCheckHooks } from "../redaction/self-check.ts"
import { showToasts } from "../report/reporter.ts"
import { supervise } from "./supervise.ts"

/** The functions that a classic host is given for a module. One that failed to load keeps one, to tell the user through. */
export function createServers(module: PluginModule | undefined, plugin: PluginContext): Plugin[] {
  const { servers = [], definition } = module ?? {}
  const own = servers.length || !definition ? servers : [toServer(definition, plugin)]
  // Where the adapter runs, it brings that check.
  const adapt = plugin.host.reference && !servers.length && !needsAdapter(plugin) ? withRequestCheck : adaptClassic
  const adapted = supervise(own, plugin).map((server) => adapt(server, plugin))
  return (adapted.length ? adapted : [async () => ({})]).map((server) => (input, options) => {
    showToasts(plugin.report, input)
    return server(input, options)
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
  // The Effect flavour of Promise v2 is run by the host's own second loader, or not at all.
  if (plugin.dialect === "promise-v2" && !definition.setup && plugin.host.capabilities.effectV2) return async () => ({})
  let server: Promise<Plugin> | undefined
  return async (input, options) => {
    server ??=
      plugin.dialect === "promise-v2"
        ? import("../adapters/promise-v2/on-classic.ts").then(({ servePromiseV2 }) =>
            servePromiseV2(definition, plugin),
          )
        : import("../adapters/2x-on-classic/index.ts").then(({ serveV2 }) => serveV2(definition, plugin))
    return (await server)(input, options)
  }
}

import type { Plugin } from "@opencode-ai/plugin"
import type { PluginContext } from "../../plugin/context.ts"

/** Runs a classic plugin function on a classic host. The adapter's code is loaded only where it has work. */
export function adaptClassic(server: Plugin, plugin: PluginContext): Plugin {
  if (!needsAdapter(plugin)) return server
  return async (input, options) => {
    const { withAdapter, withHiddenCalls } = await import("./adapter.ts")
    return (plugin.dialect === "native" ? withHiddenCalls : withAdapter)(server, plugin)(input, options)
  }
}

/** Old releases of OpenCode 1.x have quirks too. A classic plugin may count on them there, but OCP's bridges do not. */
export function needsAdapter({ host, dialect }: PluginContext): boolean {
  if (host.reference) return dialect !== "classic" && Object.keys(host.quirks).length > 0
  return host.pluginApi === "classic"
}

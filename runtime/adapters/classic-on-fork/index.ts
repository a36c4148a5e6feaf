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

function needsAdapter({ host }: PluginContext): boolean {
  return host.pluginApi === "classic" && !host.reference
}

import type { Plugin } from "@opencode-ai/plugin"
import type { HostProfile } from "../../../profiles/types.ts"
import type { PluginContext } from "../../plugin/context.ts"

/** Runs a classic plugin function on a classic host, and shows it OpenCode 1.x. */
export function adaptClassic(server: Plugin, plugin: PluginContext): Plugin {
  if (!isFork(plugin.host)) return server
  return async (input, options) => (await import("./adapter.ts")).runAdapted(server, plugin, input, options)
}

/** Runs a plugin that was written for this very fork, and shows its guards the calls that the fork keeps from them. */
export function guardNative(server: Plugin, plugin: PluginContext): Plugin {
  if (!isFork(plugin.host)) return server
  return async (input, options) => (await import("./adapter.ts")).runNative(server, plugin, input, options)
}

function isFork(host: HostProfile): boolean {
  return host.pluginApi === "classic" && !host.reference
}

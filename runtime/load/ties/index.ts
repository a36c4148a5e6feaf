// Serves a plugin that takes things from OpenCode by name. This is loaded only for a plugin whose code does.

import type { Plugin } from "@opencode-ai/plugin"
import type { PluginContext } from "../../plugin/context.ts"
import { setTies } from "../../process/ties/callers.ts"
import { isRecord } from "../../util/plain.ts"

/** To be called before the plugin is imported. Returns what its plugin functions need around them. */
export async function serveTies(plugin: PluginContext): Promise<(server: Plugin) => Plugin> {
  const { host, report, ties = [] } = plugin
  const isFork = host.pluginApi === "classic"
  setTies(plugin, ties)
  // These come first, because they replace `Bun.$` where the others only wrap it.
  if (!isFork) (await import("../../process/per-project/index.ts")).patchProcess()

  if (process.versions.bun && (ties.includes("database") || ties.includes("storage"))) {
    const tables = isFork ? undefined : await import("../../adapters/classic-on-2x/workarounds/classic-tables.ts")
    const { redirectData } = await import("../../process/ties/data.ts")
    await redirectData(host, report, tables && ((connection) => tables.addClassicTables(connection, plugin)))
  }
  const runsBinary = process.versions.bun && process.platform !== "win32" && ties.includes("binary")
  const adaptShell = runsBinary && (await import("../../process/ties/binary.ts")).redirectBinary(host)
  const folders = isFork && ties.includes("markdown") ? await import("./folders.ts") : undefined

  return (server) => async (input, options) => {
    // The adapter has made this plugin an input of its own.
    if (adaptShell && input.$) input.$ = adaptShell(input.$ as never) as never
    const hooks = await server(input, options)
    // A helper that a module exports is called too, and may return anything.
    const isHooks = isRecord(hooks) && !Object.is(hooks, input)
    return folders && isHooks ? folders.withOpenCodeFolders(hooks, host, input.directory) : hooks
  }
}

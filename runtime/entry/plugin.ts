import path from "node:path"
import { fileURLToPath } from "node:url"
import type { Plugin } from "@opencode-ai/plugin"
import { adaptPlugin, type Entry } from "../load/adapt-plugin.ts"
import type { Load } from "../load/module-per-project.ts"
import { createPluginContext, entered, type Origin } from "../plugin/context.ts"
import { startAll } from "../plugin/merge-hooks.ts"
import { checkUnsplit, type Split, splitExports } from "../process/split-exports.ts"

export { adaptPlugin }

interface Exports {
  default: Entry
  split?: Split
}

/** Called by a package's generated plugin entry. */
export async function enterPlugin(origin: Origin, root: URL, load: Load, loadOn2x?: Load): Promise<Exports> {
  const plugin = createPluginContext(origin, fileURLToPath(root))
  entered().add(path.resolve(plugin.root))
  const { entry, servers } = await adaptPlugin(plugin, load, loadOn2x)
  if (servers.length < 2 || plugin.host.pluginApi !== "classic") return { default: entry }
  // A host that takes the split never calls this. OpenCode before 1.15.13 ignores it.
  const server: Plugin = (input, options) => startAll(checkUnsplit(servers, plugin.report), input, options)
  return { default: { ...entry, server }, split: splitExports(servers, entry) }
}

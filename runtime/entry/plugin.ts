import path from "node:path"
import { fileURLToPath } from "node:url"
import { adaptPlugin, type Entry } from "../load/adapt-plugin.ts"
import type { Load } from "../load/module-per-project.ts"
import { createPluginContext, entered, type Origin } from "../plugin/context.ts"
import { type Split, splitExports } from "../process/split-exports.ts"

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
  return { default: entry, split: splitExports(servers, entry) }
}

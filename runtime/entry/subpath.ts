import path from "node:path"
import { fileURLToPath } from "node:url"
import type { Entry } from "../load/adapt-plugin.ts"
import { createPluginContext, entered, type Origin } from "../plugin/context.ts"
import type { Namespace } from "../plugin/read-module.ts"
import { isRecord } from "../util/plain.ts"

/**
 * The default export of `<package>/server`, where other code imports that module too. OpenCode 2.x looks for the plugin
 * there, and anyone else gets the module's own. The plugin is imported late, because it may be one of those others.
 */
export function enterSubpath(
  origin: Origin,
  root: URL,
  original: Namespace,
  load: () => Promise<{ default: Entry }>,
): unknown {
  const plugin = createPluginContext(origin, fileURLToPath(root))
  if (plugin.host.pluginApi !== "2.x") return original.default
  entered().add(path.resolve(plugin.root))
  if (isRecord(original.default) && original.default.effect) return original.default
  return { id: plugin.name, setup: async (context: unknown) => (await load()).default.setup?.(context) }
}

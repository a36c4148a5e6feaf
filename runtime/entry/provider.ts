import { fileURLToPath } from "node:url"
import { adaptProvider } from "../adapters/provider/index.ts"
import { createPluginContext, type Origin } from "../plugin/context.ts"
import type { Namespace } from "../plugin/read-module.ts"

/** Called by a package's generated provider entry. */
export function enterProvider(origin: Origin, root: URL, original: Namespace): unknown {
  return adaptProvider(original, createPluginContext(origin, fileURLToPath(root)))
}

export { adoptFileProviders, redirected } from "../adapters/provider/redirect.ts"

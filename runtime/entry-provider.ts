import { fileURLToPath } from "node:url"
import { guestOf, type Origin } from "./guest.ts"
import type { Namespace } from "./module.ts"
import { adaptProvider } from "./provider/index.ts"

/** Called by a package's generated provider entry. */
export function enterProvider(origin: Origin, root: URL, original: Namespace): unknown {
  return adaptProvider(original, guestOf(origin, fileURLToPath(root)))
}

export { adoptFileProviders, redirected, redirectProviders } from "./provider/redirect.ts"

import { fileURLToPath } from "node:url"
import { guestOf, type Origin } from "./guest.ts"
import type { Namespace } from "./module.ts"
import { adaptPlugin, type Entry } from "./plugin.ts"

/** Called by a package's generated plugin entry. */
export function enterPlugin(origin: Origin, root: URL, load: () => Promise<Namespace>): Promise<Entry> {
  return adaptPlugin(guestOf(origin, fileURLToPath(root)), load)
}

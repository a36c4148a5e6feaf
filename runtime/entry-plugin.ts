import path from "node:path"
import { fileURLToPath } from "node:url"
import { entered, guestOf, type Origin } from "./guest.ts"
import { adaptPlugin, type Entry, type Load } from "./plugin.ts"

export { adaptPlugin }

interface Exports {
  default: Entry
  /** Exported as `then`, which lets a module choose what `await import()` gives. */
  split?: (resolve: (exports: object) => void) => void
}

/** Called by a package's generated plugin entry. */
export async function enterPlugin(origin: Origin, root: URL, load: Load, loadOn2x?: Load): Promise<Exports> {
  const guest = guestOf(origin, fileURLToPath(root))
  entered().add(path.resolve(guest.root))
  const { entry, servers } = await adaptPlugin(guest, load, loadOn2x)
  if (servers.length < 2 || guest.host.pluginApi !== "classic") return { default: entry }

  // One `server` can return only one `auth` and one `provider`. A classic host that is handed the plugin functions
  // one by one runs each as it would have. It passes over a `default` that is neither an object nor enumerable.
  const hidden = Object.assign(() => {}, entry)
  return {
    default: entry,
    split: (resolve) => resolve(Object.defineProperty({ ...servers }, "default", { value: hidden })),
  }
}

import type { HostProfile } from "../../../../profiles/types.ts"
import { isRecord } from "../../../util/plain.ts"
import { type Lens, plain } from "./lens.ts"

/** A host lists it as it is written, or as a URL. */
export function isOcpEntry(entry: unknown): boolean {
  return /\/\.ocp\/?$/.test(String([entry].flat()[0]))
}

/** Whether an entry of `plugin` or `plugin_origins` is one that OCP or the host has added to the user's. */
export function isAddedEntry(entry: unknown, { quirks }: HostProfile): boolean {
  const spec = isRecord(entry) ? entry.spec : entry
  const name = String(Array.isArray(spec) ? spec[0] : spec)
  return isOcpEntry(name) || name.endsWith("/ocp-standby.js") || quirks.listsOwnPlugins?.includes(name) === true
}

/** Such a list as the user wrote it. Plugins look there for themselves and for rivals. */
export function showPluginList(host: HostProfile): Lens {
  return (entries) => {
    const added = Array.isArray(entries) ? entries.filter((entry) => isAddedEntry(entry, host)) : []
    if (!Array.isArray(entries) || !added.length) return plain(entries)
    const own = entries.filter((entry) => !added.includes(entry))
    const back = (edited: unknown): unknown => {
      if (!Array.isArray(edited)) return edited
      return edited.length === own.length && own.every((entry, at) => entry === edited[at])
        ? entries
        : [...added, ...edited]
    }
    return { shown: [...own], back }
  }
}

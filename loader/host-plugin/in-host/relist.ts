// A plugin list that is written after `ocp setup` may hide OCP's, or be hidden by it. The next start mends that.

import type { Layer } from "../../../runtime/config/layers.ts"
import { shared } from "../../../runtime/process/shared-state.ts"
import { planMerge } from "../../config/global-lists.ts"
import { locateHostPlugin, readState } from "../../config/host-plugin-state.ts"
import { isHostPlugin, listAllEntries } from "../../config/plugin-list.ts"
import { guarded, hostPlugin, readLayers, worker } from "./self.ts"

/** A host keeps the global config that it read at its start, so this holds for each project that it opens. */
const atStart = shared("host-plugin.hidden.1", (): { missed?: string[]; isUnlisted?: boolean } => ({}))

/** The host's configs, with their lists merged if they needed it. */
export function readMendedLayers(directory: string): Layer[] {
  const { host } = hostPlugin
  const layers = readLayers(directory)
  const made = readState(locateHostPlugin(host, process.env))?.made ?? {}
  if (!host.config.lastListWins || !planMerge(host, layers, made)?.into) return layers
  const entries = listAllEntries(host, layers).filter(isHostPlugin)
  const copied = guarded(() => worker().stayListed(host)) ?? []
  if (entries.every(({ hidden }) => hidden)) atStart.missed ??= copied
  return readLayers(directory)
}

/** The ids of the plugins that were hidden along with the host plugin. Undefined if the standby has nothing to do. */
export function findMissedPlugins(directory: string): string[] | undefined {
  readMendedLayers(directory)
  return atStart.missed ?? (isLeftUnlisted(directory) ? [] : undefined)
}

/** Whether `ocp install --project` has left the host plugin to the standby, and nobody has listed it since. */
export function isLeftUnlisted(directory: string): boolean {
  const { host } = hostPlugin
  // A running host keeps the global config that it has read, so a later `ocp setup` must not change the answer there.
  const isUnlisted = (): boolean =>
    !!readState(locateHostPlugin(host, process.env))?.isUnlisted &&
    !listAllEntries(host, readLayers(directory)).some(isHostPlugin)
  if (host.pluginApi !== "classic") return isUnlisted()
  atStart.isUnlisted ||= isUnlisted()
  return atStart.isUnlisted
}

// Kilo takes a config with any setting in it, found before its own first start, for that of an old user.

import { existsSync } from "node:fs"
import path from "node:path"
import { locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { configLayers, type Place } from "../../runtime/config/layers.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import { remove } from "../fs/files.ts"

/** The file without which a new Kilo would answer OCP's entry by allowing every shell command. */
export function planMarker(host: HostProfile, place: Place): string | undefined {
  const marker = locateMarker(host, place)
  return marker && !existsSync(marker) && !hasSettings(host, place) ? marker : undefined
}

/** For `ocp undo`, once the configs are written and while the host plugin's folder is still there. */
export function removeMarker(host: HostProfile, place: Place): void {
  const marker = locateMarker(host, place)
  if (marker && readState(locateHostPlugin(host, place.env))?.madeMarker && !hasSettings(host, place)) remove(marker)
}

function locateMarker(host: HostProfile, { env }: Place): string | undefined {
  return host.config.firstStartMarker && path.join(locateFolders(host, env).config, host.config.firstStartMarker)
}

function hasSettings(host: HostProfile, place: Place): boolean {
  const layers = configLayers(host, place).filter(({ scope }) => scope === "global")
  return layers.some(({ value }) => Object.keys(value).some((key) => key !== "$schema"))
}

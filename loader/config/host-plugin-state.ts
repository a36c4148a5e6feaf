import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { tryManifest } from "../package/manifest.ts"
import type { MadeIn } from "./editor.ts"
import { HOST_PLUGIN_SPEC } from "./plugin-list.ts"

/** The host plugin's package.json holds this as its `ocp` field. */
export interface HostPluginState {
  format: 1
  /** The build of the assets, which is also the name of the folder that holds it. */
  build: string
  providerShim: boolean
  /** What had to be made to list the host plugin. */
  made: MadeIn
  /** The host had no config folder. */
  madeFolder: boolean
  /** OCP wrote the marker of Kilo's first start. */
  madeMarker?: boolean
  /** Only `install --project` has run here. No config lists the host plugin, and the standby starts it. */
  isUnlisted?: true
  /** Other hosts' folders, whose plugin and tool files `ocp install --from` has brought. */
  brought?: Brought[]
}

export interface Brought {
  folder: string
  /** After `--project`: the one project in which its files run. */
  project?: string
}

/** Outside the cache, which hosts and users empty. */
export function locateHostPlugin(host: HostProfile, env: Env): string {
  return path.join(locateFolders(host, env).config, HOST_PLUGIN_SPEC)
}

/** Undefined when the host plugin is not there, or is damaged: `ocp setup` writes it anew in both cases. */
export function readState(folder: string): HostPluginState | undefined {
  const state = tryManifest(folder)?.ocp as HostPluginState | undefined
  return state?.made && state.build ? state : undefined
}

/** The name of its load record, whose `start` is that of the host's last start. */
export const HOST_PLUGIN_NAME = "ocp"

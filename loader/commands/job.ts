import type { HostProfile } from "../../profiles/types.ts"
import type { Place } from "../../runtime/config/layers.ts"
import type { Tree } from "../cache/layout.ts"
import type { Checksums } from "../cache/receipt.ts"
import type { Progress } from "../config/change.ts"
import { locateHostPlugin, readState } from "../config/host-plugin-state.ts"
import type { Assets } from "../package/assets.ts"
import type { PackageInfo } from "../package/inspect.ts"
import type { Settings } from "../package/manifest.ts"

/** What every command that changes a host is given. */
export interface Job extends Place, Progress {
  hosts: HostProfile[]
  assets: Assets
  /** Whether to adapt custom providers. Without it, each host keeps its earlier choice. */
  providerShim?: boolean
  /** Loaded on demand, because most runs have nothing to download. */
  installer(): Promise<Installer>
  progress(text: string): void
}

/** A tree that the installer has built. */
export interface Staged {
  name: string
  version?: string
  /** Absent for a package with no entry that a host could load. */
  inspected?: PackageInfo
  files: Checksums
  /** The dependencies that the tree does without, each with the reason. */
  omitted: string[]
}

export interface Installer {
  /** What the user typed, as a spec that a host can find again: named, and with any path made absolute. */
  normalize(typed: string): Promise<string>
  /** Installs one spec, with facades in place of the API, into a new folder. `latest` trusts no cached answer. */
  stage(spec: string, folder: string, latest: boolean): Promise<Staged>
  /** Whether any host could install the package of a tree again. False also when its source does not answer. */
  isAvailable(tree: Tree): Promise<boolean>
}

export function chooseSettings(host: HostProfile, { env, providerShim }: Job): Settings {
  return { hint: host.id, providerShim: providerShim ?? readState(locateHostPlugin(host, env))?.providerShim ?? true }
}

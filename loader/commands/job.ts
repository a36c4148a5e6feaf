import type { HostProfile } from "../../profiles/types.ts"
import type { Place } from "../../runtime/config/layers.ts"
import type { Tree } from "../cache/layout.ts"
import type { Staged } from "../cache/staged.ts"
import type { Progress } from "../config/change.ts"
import type { Assets } from "../package/assets.ts"

/** What every command that changes a host is given. */
export interface Job extends Place, Progress {
  hosts: HostProfile[]
  assets: Assets
  /** Loaded on demand, because most runs have nothing to download. */
  installer(): Promise<Installer>
  progress(text: string): void
}

export interface Installer {
  /** What the user typed, as a spec that a host can find again: named, and with any path made absolute. */
  normalize(typed: string): Promise<string>
  /** Installs one spec, with facades in place of the API, into a new folder. `latest` trusts no cached answer. */
  stage(spec: string, folder: string, options: { latest: boolean }): Promise<Staged>
  /** Whether any host could install the package of a tree again. False also when its source does not answer. */
  isAvailable(tree: Tree): Promise<boolean>
}

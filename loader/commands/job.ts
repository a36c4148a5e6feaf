import type { HostProfile } from "../../profiles/types.ts"
import type { Place } from "../../runtime/config/layers.ts"
import type { Tree } from "../cache/layout.ts"
import type { Kit } from "../package/assets.ts"
import type { Survey } from "../package/inspect.ts"

/** What every command that changes a host is given. */
export interface Job extends Place {
  hosts: HostProfile[]
  kit: Kit
  dryRun: boolean
  /** Loaded on demand, because most runs have nothing to download. */
  installer(): Promise<Installer>
  /** Takes each thing that is done, or in a dry run would be. */
  changed(change: Change): void
  /** Takes a failure that stops the work on one plugin only. */
  failed(failure: Failure): void
  progress(text: string): void
}

export interface Change {
  host?: HostProfile
  action:
    | "installed"
    | "updated"
    | "adapted"
    | "listed"
    | "unlisted"
    | "removed"
    | "restored"
    | "added"
    | "left out"
    | "kept"
  subject: string
  /** The file or folder that changed. Empty for what was left out. */
  path: string
}

export interface Failure {
  host?: HostProfile
  subject: string
  error: unknown
}

export interface Installer {
  /** What the user typed, as a spec that a host can find again: named, and with any path made absolute. */
  normalize(typed: string): Promise<string>
  /** Installs one spec, with facades in place of the API, into a new folder. `latest` trusts no cached answer. */
  stage(spec: string, folder: string, options: { latest: boolean }): Promise<Staged>
  /** Whether any host could install the package of a tree again. False also when its source does not answer. */
  isAvailable(tree: Tree): Promise<boolean>
}

export interface Staged {
  name: string
  version?: string
  /** Absent for a package with no entry that a host could load. */
  survey?: Survey
  /** The CRC-32 of each file that was installed, by its path in the tree. */
  files: Record<string, number>
  /** The dependencies that the tree does without, each with the reason. */
  omitted: string[]
}

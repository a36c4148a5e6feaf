import type { PackageInfo } from "../package/inspect.ts"

export interface Staged {
  name: string
  version?: string
  /** Absent for a package with no entry that a host could load. */
  inspected?: PackageInfo
  /** The CRC-32 of each file that was installed, by its path in the tree. */
  files: Record<string, number>
  /** The dependencies that the tree does without, each with the reason. */
  omitted: string[]
}

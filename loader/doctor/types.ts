import type { FoundHost } from "../../profiles/installed.ts"
import type { HostId, HostProfile } from "../../profiles/types.ts"
import type { Place } from "../../runtime/config/layers.ts"
import type { Tie } from "../../runtime/process/ties/callers.ts"
import type { OnDisk } from "../cache/inventory.ts"
import type { Role } from "../cache/layout.ts"
import type { Assets } from "../package/assets.ts"

/** What `ocp doctor --json` prints. */
export interface Diagnosis {
  format: 1
  /** No finding is an error, and there is a host to serve. */
  ok: boolean
  /** "healthy" takes a record of each plugin's load; "unverified" has no fault, and lacks one. */
  verdict: "healthy" | "unverified" | "warnings" | "broken"
  hosts: HostReport[]
  findings: Finding[]
}

export interface HostReport {
  id: HostId
  name: string
  version?: string
  source: FoundHost["source"]
  program?: string
  tier: HostProfile["tier"]
  /** The classic hooks that the host itself never calls. */
  gaps: string[]
  /** When the host last loaded the host plugin. */
  lastStart?: string
  plugins: PluginReport[]
  /** For a host that runs no OpenCode plugin: why, and what to do. */
  unsupported?: { message: string; hint: string }
}

export interface PluginReport {
  /** The package name, or the absolute path of a file or folder. */
  name: string
  role: Role | "tool"
  spec?: string
  version?: string
  /** What the registry calls latest, for a spec that follows it. */
  latest?: string
  /** The config that lists it. A drop-in file has none. */
  config?: string
  path?: string
  files: OnDisk["status"]
  load: Load
  /** When the record behind `load` was written. */
  recordedAt?: string
  hooks: string[]
  ties: HardCodedReference[]
}

/**
 * "loaded earlier": the last start was in another project. "unobserved": the host runs it with no code of OCP's around
 * it. "not loaded": the host has started since it was listed, and passed it over. "unknown": its record is damaged.
 */
export type Load = "loaded" | "loaded earlier" | "failed" | "not loaded" | "not started" | "unobserved" | "unknown"

/** Something of OpenCode's that a plugin's code names. */
export type HardCodedReference = Tie | `OPENCODE_${string}`

export interface Finding {
  code: string
  /** An error is a broken plugin. A note counts against nothing. */
  severity: "error" | "warning" | "note"
  host?: HostId
  plugin?: string
  message: string
  /** For what the runtime reported: what the code means in general. */
  summary?: string
  /** For a thrown error: `file:line:column`, innermost first. OCP's own source is written `ocp:<file>`. */
  stack?: string[]
  /** A line for a POSIX shell. Only a note may lack one. */
  fix?: string
}

/** The latest version of each of these packages, as far as the registry says in time. */
export type AskRegistry = (names: string[]) => Promise<Map<string, string>>

/** One host under examination. */
export interface HostCheck extends Place {
  host: HostProfile
  /** Its executable, as the user would type it. */
  command: string
  assets: Assets
  /** Holds the source maps of the assets. */
  mapsFolder: string
  found(finding: Omit<Finding, "host">): void
}

/** A plugin's report, with what the checks need to know beside it. */
export interface Subject {
  report: PluginReport
  /** Every start of the host reads it, whatever the project and the environment. */
  isGlobal: boolean
  /** When its code last changed, in milliseconds. */
  changedAt: number
  /** Why its files cannot be read. */
  error?: unknown
}

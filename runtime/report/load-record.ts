import path from "node:path"
import { type Env, locateFolders } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { shared } from "../process/shared-state.ts"
import { writeWhole } from "../util/write-whole.ts"
import type { Fix } from "./problems.ts"
import type { Frame } from "./stack.ts"

/** What became of one plugin the last time a host loaded it. It holds no prompt, argument or option. */
export interface LoadRecord {
  format: 1
  plugin: string
  version?: string
  /** Equal in all the records of one host start. */
  start: string
  at: string
  status: "loaded" | "failed"
  hooks: string[]
  problems: Problem[]
}

export interface Problem {
  /** Stable, such as `load-failed` or `hook-unsupported:experimental.text.complete`. */
  code: string
  message: string
  /** It leaves the plugin working, and the user was not interrupted for it. */
  quiet?: boolean
  /** Where the error behind it was thrown. The first release kept no stack. */
  stack?: Frame[]
  /** In place of the fix that its code has. */
  fix?: Fix
}

/** One file a plugin, overwritten at each start, so the folder stays small. */
export function recordFolder(host: HostProfile, env?: Env): string {
  return path.join(locateFolders(host, env).state, "ocp", host.id)
}

export function recordFile(host: HostProfile, plugin: string, env?: Env): string {
  return path.join(recordFolder(host, env), `${encodeURIComponent(plugin).slice(-200)}.json`)
}

export function currentStart(): string {
  return shared("start.1", () => `${new Date().toISOString()} ${process.pid}`)
}

export function writeRecord(host: HostProfile, record: LoadRecord): void {
  writeWhole(recordFile(host, record.plugin), JSON.stringify(record))
}

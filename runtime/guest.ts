import { detectRunning } from "../profiles/detect.ts"
import type { HostProfile } from "../profiles/types.ts"
import { createReporter, type Reporter } from "./report.ts"
import { shared } from "./shared.ts"

/** The API that a plugin was written against. A "native" plugin uses a fork's own, and keeps seeing that fork's names. */
export type Dialect = "classic" | "promise-v2" | "2.x" | "native"

/** What a generated entry tells the runtime about its package. It is plain JSON, written at install time. */
export interface Origin {
  name: string
  version?: string
  dialect: Dialect
  /** The package's `engines.opencode`. */
  requires?: string
  /** The host that the tree was installed for, used when the process shows no sign of one. */
  hint?: string
  /** False after `--no-provider-shim`. */
  providerShim: boolean
}

/** One plugin or provider inside one host: what every adapter is given. */
export interface Guest extends Origin {
  /** The absolute path of the package's folder; for a single file, of the folder that holds it. */
  root: string
  host: HostProfile
  report: Reporter
}

/** The real folders of the packages that this process has imported through their entry. */
export function entered(): Set<string> {
  return shared("entered", () => new Set())
}

export function guestOf(origin: Origin, root: string): Guest {
  const host = detectRunning({ hint: origin.hint }).profile
  return { ...origin, root, host, report: createReporter(origin, host) }
}

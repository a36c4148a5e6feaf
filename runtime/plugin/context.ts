import type { Plugin } from "@opencode-ai/plugin"
import { detectRunning, runningVersion } from "../../profiles/detect.ts"
import { opencode2 } from "../../profiles/opencode2.ts"
import type { HostId, HostProfile } from "../../profiles/types.ts"
import { shared } from "../process/shared-state.ts"
import type { Tie } from "../process/ties/callers.ts"
import type { UsedDifference } from "../report/differences.ts"
import { createReporter, type Reporter } from "../report/reporter.ts"
import { isTracing, traceDetection } from "../report/trace.ts"

/** The API that a plugin was written against. */
export type Dialect = "classic" | "promise-v2" | "2.x"

/** What a generated entry tells the runtime about its package. It is plain JSON, written at install time. */
export interface Origin {
  name: string
  version?: string
  dialect: Dialect
  /** The forks that a classic plugin was written for, where that is not OpenCode itself. */
  forks?: HostId[]
  /** What its code takes from OpenCode by name. */
  ties?: Tie[]
  /** The known differences between hosts that its code touches. */
  differences?: UsedDifference[]
  /** The package's `engines.opencode`. */
  requires?: string
  /** The host that the tree was installed for, used when the process shows no sign of one. */
  hint?: string
  /** False after `--no-provider-shim`. */
  providerShim: boolean
}

/** One plugin or provider inside one host: what every adapter is given. */
export interface PluginContext extends Omit<Origin, "dialect"> {
  /** A "native" plugin was written for the very fork that it runs on, and keeps seeing that fork's names. */
  dialect: Dialect | "native"
  /** The absolute path of the package's folder; for a single file, of the folder that holds it. */
  root: string
  host: HostProfile
  report: Reporter
  /** What each plugin function needs around it for the plugin's `ties`. */
  withTies?(server: Plugin): Plugin
}

const CALLED_AS_2X = { profile: opencode2, source: "setup" } as const

/** Why a process is taken for a host, in words for the trace. */
const REASONS = {
  binary: "the running program's user agent or file name",
  pid: "the host's PID variable names this process",
  env: "OPENCODE_COMPAT_HOST",
  hint: "the host that the plugin was installed for",
  config: "the only host with a config folder",
  setup: "a setup function was given the context of OpenCode 2.x",
  none: "no sign of any host",
}

/** The real folders of the packages that this process has imported through their entry. */
export function entered(): Set<string> {
  return shared("entered.1", () => new Set())
}

export function createPluginContext(origin: Origin, root: string): PluginContext {
  const { profile: host, source } = getEvidence().calledAs2x ? CALLED_AS_2X : detectRunning({ hint: origin.hint })
  const dialect = origin.forks?.includes(host.id) ? "native" : origin.dialect
  if (isTracing) {
    const why = { source, reason: REASONS[source], program: process.execPath, hostVersion: runningVersion() }
    traceDetection(host, { ...why, plugin: origin.name, root, dialect, origin })
  }
  return { ...origin, dialect, root, host, report: createReporter(origin, host) }
}

/**
 * To be called when `setup` gets a context with `app`, which only OpenCode 2.x passes. That beats every other sign, so
 * a plugin that took the program for another host is moved, and so are all that come later.
 */
export function confirm2x(plugin: PluginContext): void {
  if (plugin.host.pluginApi === "2.x") return
  getEvidence().calledAs2x = true
  traceDetection(opencode2, { source: "setup", reason: REASONS.setup, plugin: plugin.name })
  Object.assign(plugin, { host: opencode2, report: createReporter(plugin, opencode2) })
}

function getEvidence(): { calledAs2x?: true } {
  return shared("host-evidence.1", () => ({}))
}

// With OCP_DEBUG=1, what happens inside a host is written to a file, one JSON object to a line.

import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs"
import path from "node:path"
import { detectRunning } from "../../profiles/detect.ts"
import { getMessage } from "../../profiles/error.ts"
import type { Env } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Fields } from "../util/plain.ts"
import { HIDDEN } from "../util/redact.ts"
import { hideSecrets } from "./hide-secrets.ts"
import { recordFolder } from "./load-record.ts"
import { formatFrame, readStack } from "./stack.ts"

/** A full file becomes `trace.log.old`, so there is never much more than twice this. */
const MAX_FILE_BYTES = 4_000_000
const MAX_LINE = 64_000
const MAX_TEXT = 2_000
const MAX_ITEMS = 50

const SECRET_FIELD =
  /headers?$|^env(ironment)?$|key$|token$|secret|passw|credential|auth(?!or$)|cookie|^(access|refresh)$/i
/** Settings in which a credential can stand under any name. */
const SECRET_SECTION = /^(provider|mcp|plugins?|plugin_origins)$/

export const isTracing: boolean = process.env.OCP_DEBUG === "1"

let tracedHost: HostProfile | undefined

export function traceFile(host: HostProfile, env?: Env): string {
  return path.join(recordFolder(host, env), "trace.log")
}

/** Says which host OCP takes this process for, and why. The trace goes to that host's folder from here on. */
export function traceDetection(host: HostProfile, details: Fields): void {
  tracedHost = host
  trace("detected", { host: host.id, ...details })
}

/** For a `catch` that goes on without telling the user. `during` says what was being tried. */
export function traceSwallowed(during: string, error: unknown): void {
  trace("swallowed", { during, error })
}

/** The same as a handler: `await work.catch(swallow("showing a toast"))`. */
export function swallow(during: string): (error: unknown) => undefined {
  return (error) => void traceSwallowed(during, error)
}

export function trace(event: string, details: Fields): void {
  if (!isTracing) return
  try {
    tracedHost ??= detectRunning().profile
    if (tracedHost.pluginApi === "none") return
    const file = traceFile(tracedHost)
    const entry = summarize({ at: new Date().toISOString(), pid: process.pid, event, ...details })
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
    appendFileSync(file, `${JSON.stringify(entry)}\n`, { mode: 0o600 })
    if (statSync(file).size > MAX_FILE_BYTES) renameSync(file, `${file}.old`)
  } catch {
    // Watching a plugin must never stop it.
  }
}

/** A copy of bounded size, without credentials, that JSON can hold. */
function summarize(root: Fields): unknown {
  let room = MAX_LINE
  function copy(value: unknown, parents: unknown[]): unknown {
    room -= 8
    if (room < 0 || parents.includes(value)) return "…"
    if (typeof value === "function") return "[function]"
    if (typeof value === "string" || typeof value === "bigint") {
      const whole = String(value)
      room -= Math.min(whole.length, MAX_TEXT)
      return hideSecrets(whole.slice(0, MAX_TEXT)) + (whole.length > MAX_TEXT ? "…" : "")
    }
    if (typeof value !== "object" || !value) return value
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`
    const inner = (item: unknown): unknown => copy(item, [...parents, value])
    // The end of a list, such as the newest messages, says the most.
    if (Array.isArray(value)) return [...(value.length > MAX_ITEMS ? ["…"] : []), ...value.slice(-MAX_ITEMS).map(inner)]
    const isError = value instanceof Error || ("message" in value && "position" in value)
    const shown = isError ? { message: getMessage(value), stack: readStack(value).map(formatFrame) } : value
    const entries = Object.entries(shown).slice(0, MAX_ITEMS)
    return Object.fromEntries(entries.map(([name, item]) => [inner(name), isSecret(name, item) ? HIDDEN : inner(item)]))
  }
  return copy(root, [])
}

function isSecret(name: string, value: unknown): boolean {
  return SECRET_FIELD.test(name) || (typeof value === "object" && SECRET_SECTION.test(name))
}

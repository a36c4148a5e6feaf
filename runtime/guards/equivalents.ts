// Reads a call to a tool that OpenCode 1.x lacks as the OpenCode calls that do the same.

import type { Equivalent } from "../../profiles/tools/types.ts"
import { type Fields, isRecord } from "../util/plain.ts"

export interface EquivalentCall {
  equivalent: Equivalent
  /** A new object each time, with the values that the host's call holds now. */
  args(): Fields
  /** Writes a hook's changes into the host's call. False if the path, command or URL changed and has no way back. */
  store(edited: Fields): boolean
}

type Write = (value: unknown) => void

/** The calls that one equivalent makes of `args`. */
export function toEquivalentCalls(equivalent: Equivalent, args: unknown): EquivalentCall[] {
  const { within, when = {}, keys, form } = equivalent
  const [key] = Object.values(keys) as [string]
  const holders = [within && isRecord(args) ? parseInPlace(args, within) : args].flat().filter(isRecord)
  const matches = (holder: Fields): boolean =>
    Object.entries(when).every(([name, values]) => values.includes(String(holder[name])))

  return holders.filter(matches).flatMap((holder) => {
    const call = (read: () => string, write?: Write): EquivalentCall => createCall(equivalent, holder, read, write)
    const value = holder[key]
    if (equivalent.process) return call(() => String(value))
    if (Array.isArray(value)) {
      const writeAt = (at: number) => (edited: unknown) => value.splice(at, 1, edited)
      return value.map((_item, at) => call(() => String(value[at]), writeAt(at)))
    }
    if (typeof value !== "string" || !value) return []
    const current = (): string => String(holder[key])
    if (typeof form !== "object") {
      const read = form ? () => FORMS[form](current()) : current
      return call(read, (edited) => Object.assign(holder, { [key]: edited }))
    }
    return call(() => `${form.command} ${quoteForShell(current())}`)
  })
}

/** Kilo and MiMo take JSON text for such an argument too. Once it is a value, a hook's edits have a place to go. */
function parseInPlace(args: Fields, key: string): unknown {
  try {
    if (typeof args[key] === "string") args[key] = JSON.parse(args[key])
  } catch {
    // The host says what is wrong with it.
  }
  return args[key]
}

/** `read` and `write` are for the first of the keys, which is the argument that a guard judges. */
function createCall(equivalent: Equivalent, holder: Fields, read: () => string, write?: Write): EquivalentCall {
  const { keys, defaults } = equivalent
  const [subject] = Object.keys(keys) as [string]
  const others = Object.entries(keys).slice(1)
  function args(): Fields {
    const given = others.flatMap(([key, hostKey]) => (holder[hostKey] == null ? [] : [[key, holder[hostKey]]]))
    return { [subject]: read(), ...defaults, ...Object.fromEntries(given) }
  }
  function store(edited: Fields): boolean {
    const shown = args()
    for (const [key, hostKey] of others) {
      if (edited[key] === shown[key]) continue
      if (edited[key] === undefined) delete holder[hostKey]
      else holder[hostKey] = edited[key]
    }
    if (edited[subject] === shown[subject]) return true
    write?.(edited[subject])
    return write !== undefined
  }
  return { equivalent, args, store }
}

const FORMS = {
  address: toAddress,
  repository: toRepositoryAddress,
  trimmed: (text: string) => text.trim(),
  png: (file: string) => (/\.png$/i.test(file) ? file : `${file.replace(/\.jpe?g$/i, "")}.png`),
  jpeg: (file: string) => (/\.jpe?g$/i.test(file) ? file : `${file.replace(/\.png$/i, "")}.jpg`),
}

/** A browser takes `example.com` for an address, where OpenCode's `webfetch` has a scheme. */
export function toAddress(given: string): string {
  const text = given.trim()
  if (/^https?:\/\//.test(text)) return text
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)/i.test(text)
  const full = /^([a-z][\w+.-]*:\/\/|about:)/i.test(text) ? text : `${isLocal ? "http" : "https"}://${text}`
  return URL.parse(full)?.href ?? text
}

/** Kilo clones `owner/repo`, `github:owner/repo`, `host/path` and `git@host:path` too. */
function toRepositoryAddress(given: string): string {
  const text = given.trim().replace(/^git\+/, "")
  if (text.includes("://")) return text
  const hostAndPath = text.replace(/^github:/, "github.com/").replace(/^(?:[^@/]+@)?([^:/]+):/, "$1/")
  return /^([^/]*\.[^/]*|localhost)\//.test(hostAndPath)
    ? `https://${hostAndPath}`
    : `https://github.com/${hostAndPath}`
}

function quoteForShell(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

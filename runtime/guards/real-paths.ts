// OpenCode 2.x opens some paths that mean another file, or none, on 1.x. A guard has to see the file that is opened.

import { existsSync, readdirSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { OPENCODE_TOOLS } from "../../profiles/tools/opencode.ts"
import type { Quirks } from "../../profiles/types.ts"
import type { Args } from "../vocabulary.ts"

/** The arguments of a call in OpenCode's form, with each path as 1.x would need it. The same object if all are so. */
export function withRealPaths(tool: string, args: Args, directory: string, quirks: Quirks): Args {
  const expand = (file: string): string =>
    quirks.expandsHome && /^~(\/|$)/.test(file) ? path.join(homedir(), file.slice(1)) : file
  let real = args
  for (const [key, kind] of Object.entries(OPENCODE_TOOLS[tool] ?? {})) {
    const given = args[key]
    if (typeof given !== "string") continue
    let value = kind === "path" ? expand(given) : kind === "patch" ? withPlainHeaders(given, expand) : given
    if (quirks.readsLookalikes && tool === "read") value = lookalikeOf(value, directory) ?? value
    if (value !== given) real = { ...real, [key]: value }
  }
  return real
}

const HEADER = /^(\s*)(\*\*\* (?:(Add|Delete|Update) File|Move to): )\s*(\S.*?)(\s*)$/s

/** 2.x also takes an indented header, except among the lines of an update, where an indent marks context. */
function withPlainHeaders(patch: string, expand: (file: string) => string): string {
  let inUpdate = false
  const lines = patch.split("\n").map((line) => {
    const [, indent, label, verb, file, end] = HEADER.exec(line) ?? []
    if (!file || (indent && inUpdate)) return line
    if (verb) inUpdate = verb === "Update"
    return `${label}${expand(file)}${end}`
  })
  return lines.join("\n")
}

/** For a file that does not exist: the only one beside it whose name looks the same. */
function lookalikeOf(file: string, directory: string): string | undefined {
  const absolute = path.resolve(directory, file)
  if (existsSync(absolute)) return undefined
  const look = (name: string): string =>
    name
      .normalize("NFC")
      .replace(/[\u00a0\u202f]/g, " ")
      .replace(/[\u2018\u2019]/g, "'")
  const wanted = look(path.basename(absolute))
  try {
    const entries = readdirSync(path.dirname(absolute), { withFileTypes: true })
    const [only, ...more] = entries.filter((entry) => !entry.isDirectory() && look(entry.name) === wanted)
    return only && !more.length ? path.join(path.dirname(absolute), only.name) : undefined
  } catch {
    // The host cannot list the folder either, and says so.
    return undefined
  }
}

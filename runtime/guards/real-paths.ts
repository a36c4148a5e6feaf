import { existsSync, readdirSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { OPENCODE_TOOLS } from "../../profiles/tools/opencode.ts"
import type { ArgumentKind, Equivalent } from "../../profiles/tools/types.ts"
import type { Quirks } from "../../profiles/types.ts"
import { traceSwallowed } from "../report/trace.ts"
import type { Fields } from "../util/plain.ts"
import { aroundArguments, type CallHooks, type CallInput, EQUIVALENT } from "./call-hooks.ts"

/** Where the calls are made. `isBuiltin` is false for a name that a plugin has given to a tool of its own. */
interface Place {
  directory: string
  /** A classic host gives "/" outside a repository. */
  worktree?: string
  quirks: Quirks
  isBuiltin(tool: string): boolean
}

/**
 * Shows the hooks each path as the file that the host will open, spelled as OpenCode 1.x would have it. The host keeps
 * the model's spelling unless a hook changes the path.
 */
export function withRealPaths(hooks: CallHooks, place: Place): CallHooks {
  return aroundArguments(hooks, (input, args) => {
    const changes = listRealPaths(input, args, place)
    for (const { key, real } of changes) args[key] = real
    return (edited) => {
      for (const each of [args, edited]) {
        for (const { key, given, real } of changes) if (each[key] === real) each[key] = given
      }
    }
  })
}

function listRealPaths(input: CallInput, args: Fields, place: Place): { key: string; given: string; real: string }[] {
  const { directory, worktree = "/", quirks } = place
  const tool = input.tool
  const isEquivalent = EQUIVALENT in input
  if (!isEquivalent && !place.isBuiltin(tool)) return []
  const { paths } = (Reflect.get(input, EQUIVALENT) ?? {}) as Partial<Equivalent>
  const base = paths === "fromWorktree" && worktree !== "/" ? worktree : directory
  const expand = (file: string): string =>
    quirks.expandsHome && paths !== "withoutHome" && /^~(\/|$)/.test(file) ? path.join(homedir(), file.slice(1)) : file

  function resolveReal(given: string, kind: ArgumentKind): string {
    if (kind === "patch") return quirks.takesIndentedPatchHeaders ? withPlainHeaders(given, expand) : given
    if (kind !== "path" && kind !== "file") return given
    const file = expand(given)
    if (kind === "path" || !(quirks.invitesRelativePaths || isEquivalent)) return file
    const absolute = path.isAbsolute(file) ? file : path.resolve(base, file)
    return (quirks.readsLookalikes && tool === "read" && !isEquivalent && findLookalike(absolute)) || absolute
  }

  return Object.entries(OPENCODE_TOOLS[tool] ?? {}).flatMap(([key, kind]) => {
    const given = args[key]
    if (typeof given !== "string" || !given) return []
    const real = resolveReal(given, kind)
    return real === given ? [] : { key, given, real }
  })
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
function findLookalike(file: string): string | undefined {
  const absolute = path.resolve(file)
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
  } catch (error) {
    // The host cannot list the folder either, and says so.
    traceSwallowed("looking for a file with a similar name", error)
    return undefined
  }
}

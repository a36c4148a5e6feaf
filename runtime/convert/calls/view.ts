import { homedir } from "node:os"
import path from "node:path"
import type { Fields } from "../../util/plain.ts"

/** Where calls are made. */
export interface Place {
  directory: string
  worktree: string
}

/** What OCP keeps under `metadata.ocp` of a call on 2.x, so that a stored call can be shown as its hook left it. */
export interface Notes {
  /** The lines of a file, or the entries of a folder, of which a `read` gave only some. */
  total?: number
  /** The model of a subagent. */
  model?: { modelID: string; providerID: string }
  /** The length of a command's output before a plugin added to it. */
  ownLength?: number
  /** The members of the classic metadata that a plugin has set or deleted, where the host's has no place for that. */
  set?: Fields
  deleted?: string[]
}

/** A call of 2.x that has ended. Its text is the host's, or one in 1.x's form that a plugin has edited. */
export interface Ended {
  sessionID: string
  /** Under 1.x's keys. */
  input: Fields
  text: string
  /** The host's, with `truncated`. */
  metadata: Fields
  notes: Notes
}

/** A result as OpenCode 1.x has it. */
export interface View {
  title: string
  output: string
  metadata: Fields
}

/** Converts the results of one tool. A text that is not the host's own passes unchanged. */
export interface Viewer {
  show(call: Ended, place: Place): View
  /** What the model is sent for an edited `output`, if that lacks something which the host's text told it. */
  toHostText?(edited: string, call: Ended): string
  /** The members of the host's metadata that hold what a plugin has changed under other names. */
  toHostMetadata?(edited: Fields, shown: Fields, call: Ended): Fields
}

/** A POSIX path that needs no resolving. A history has thousands, and `node:path` would take most of its time. */
const PLAIN = /^\/?(?:[^./~][^/]*\/)*[^./~][^/]*$/
const isPlain = (file: string): boolean => path.sep === "/" && PLAIN.test(file)

/** The file that 2.x opens for this path. */
export function resolvePath({ directory }: Place, given: unknown): string {
  const file = String(given ?? "")
  if (isPlain(file) && directory !== "/") return file.startsWith("/") ? file : `${directory}/${file}`
  return path.resolve(directory, file.replace(/^~(?=\/|$)/, homedir))
}

/** OpenCode 1.x titles a call by its path in the worktree. */
export function toTitle(place: Place, given: unknown): string {
  const { worktree } = place
  const file = resolvePath(place, given)
  const isInside = file.startsWith(worktree) && file[worktree.length] === path.sep
  return isInside ? file.slice(worktree.length + 1) : path.relative(worktree, file)
}

// The results of 2.x's tools as OpenCode 1.x has them. Hooks, events, histories and the client all go through here.

import { isDeepStrictEqual } from "node:util"
import type { ToolResult } from "../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../tools/names.ts"
import { NO_OUTPUT, truncationNote } from "../../tools/result-texts.ts"
import { defined, type Fields, fields, json, text } from "../../util/plain.ts"
import { applyPatch, edit, write } from "./edits.ts"
import { glob, grep, question, skill, todowrite, webfetch, websearch } from "./others.ts"
import { read } from "./read.ts"
import { shell } from "./shell.ts"
import { describeTask, task } from "./task.ts"
import type { Ended, Notes, Place, View, Viewer } from "./view.ts"

const VIEWERS = new Map<string | undefined, Viewer>([
  ...Object.entries({ read, write, edit, glob, grep, webfetch, websearch, skill, question, todowrite }),
  [CLASSIC_TOOLS.patch, applyPatch],
  [CLASSIC_TOOLS.shell, shell],
  [CLASSIC_TOOLS.subagent, task],
])

const TRUNCATION = /\n*\[showing (?:lines 1-(\d+)|0 lines) of (\d+); full output saved to (.+)\]$/

export interface CallNames {
  isBuiltin(id: string): boolean
  classicName(id: string): string
  classicArgs(id: string, input: unknown): Fields
}

/** A call as 2.x has it, but for the name and the keys of its arguments. */
export interface HostCall {
  /** OpenCode 1.x's name for the tool, unless a plugin has taken that name for its own. */
  builtin?: string
  sessionID: string
  input: Fields
  content?: ToolResult["content"]
  metadata?: Fields
}

/** `name` and `input` are the host's. */
export function nameCall(names: CallNames, sessionID: string, name: string, input: unknown): HostCall {
  const builtin = names.isBuiltin(name) ? names.classicName(name) : undefined
  return { builtin, sessionID, input: names.classicArgs(name, input) }
}

export function showResult(place: Place, call: HostCall): View {
  const ended = readCall(call)
  const { set, deleted = [] } = ended.notes
  const view = VIEWERS.get(call.builtin)?.show(ended, place) ?? {
    title: "",
    output: ended.text,
    metadata: ended.metadata,
  }
  if (set) Object.assign(view.metadata, set)
  for (const key of deleted) delete view.metadata[key]
  view.title = text(call.metadata?.title) ?? view.title
  return view
}

/** What a call that is running, or has failed, has said of itself. On 1.x most say nothing. */
export function showProgress(call: HostCall): Partial<Omit<View, "output">> {
  const { title, ocp, ...metadata } = call.metadata ?? {}
  if (call.builtin === CLASSIC_TOOLS.subagent && metadata.sessionID) {
    const described = describeTask({ ...call, metadata, notes: fields(ocp) })
    const { description, background } = call.input
    return { title: text(description), metadata: { ...described, ...(background === true && { background }) } }
  }
  if (call.builtin === CLASSIC_TOOLS.shell && metadata.shellID) return { metadata: { output: "" } }
  return defined({ title: text(title), metadata: Object.keys(metadata).length ? metadata : undefined })
}

/** OpenCode 1.x reports a command's output and an edit's diff while the call still runs. 2.x has them only at its end. */
export function showLastProgress(
  builtin: string | undefined,
  { output, diff, filediff, diagnostics }: Fields,
): Fields | undefined {
  if (builtin === "edit") return { diff, filediff, diagnostics }
  return builtin === CLASSIC_TOOLS.shell && output !== NO_OUTPUT ? { output } : undefined
}

/** What the model is sent once a plugin has edited the `output` of `showResult`. */
export function toHostText(call: HostCall, edited: string): string {
  return VIEWERS.get(call.builtin)?.toHostText?.(edited, readCall(call)) ?? edited
}

/** Members of the classic metadata that repeat the text or a diff. They are made afresh, so they lose what that loses. */
const COPIES = ["preview", "display", "output", "diff", "filediff", "files"]

/** Members of the stored metadata that a plugin's own must not replace. By `truncated` the host knows what it has cut. */
const RESERVED = ["title", "ocp", "truncated"]

/**
 * The metadata to store for a result that a plugin has edited, such that `showResult` gives the edits back. The host's
 * own members stay, since its TUI draws a call from them.
 */
export function toHostMetadata(place: Place, call: HostCall, shown: View, edited: View): Fields {
  const ended = readCall(call)
  const { ocp: _notes, ...host } = call.metadata ?? {}
  const { set: earlier, deleted: _deleted, ...notes } = ended.notes
  const keys = [...new Set([shown, edited].flatMap(({ metadata }) => Object.keys(metadata)))]
  const changed = keys.filter((key) => !isDeepStrictEqual(shown.metadata[key], edited.metadata[key]))
  for (const key of changed) {
    const isShared = host[key] === shown.metadata[key] || (key in host && key === "todos")
    if (isShared && !RESERVED.includes(key)) host[key] = edited.metadata[key]
  }
  Object.assign(host, VIEWERS.get(call.builtin)?.toHostMetadata?.(edited.metadata, shown.metadata, ended))
  if (edited.title !== shown.title) host.title = edited.title

  const keepsText = edited.output === shown.output
  if (!edited.output.startsWith(shown.output)) notes.ownLength = undefined
  else if (!keepsText && call.builtin === CLASSIC_TOOLS.shell) notes.ownLength ??= shown.output.length
  const content = keepsText ? call.content : toHostText(call, edited.output)
  const again = showResult(place, { ...call, content, metadata: { ...json(host), ocp: notes } }).metadata
  const lost = keys.filter((key) => {
    const isCopy = COPIES.includes(key) && !changed.includes(key) && !(earlier && key in earlier)
    return !isCopy && !isDeepStrictEqual(again[key], edited.metadata[key])
  })
  const [deleted, set] = [true, false].map((isGone) =>
    lost.filter((key) => isGone === (edited.metadata[key] === undefined)),
  )
  const ocp = defined<Notes>({
    ...notes,
    set: set?.length ? Object.fromEntries(set.map((key) => [key, edited.metadata[key]])) : undefined,
    deleted: deleted?.length ? deleted : undefined,
  })
  return json({ ...host, ...(Object.keys(ocp).length > 0 && { ocp }) })
}

export function readCall({ builtin, sessionID, input, content = "", metadata: stored }: HostCall): Ended {
  const { title: _title, ocp, ...metadata } = stored ?? {}
  metadata.truncated ??= false
  const items =
    typeof content === "string" ? [content] : content.flatMap((item) => (item.type === "text" ? item.text : []))
  // 1.x leaves a blank line between the items of an MCP result.
  let whole = items.join(VIEWERS.has(builtin) ? "\n" : "\n\n")
  if (metadata.outputPath) {
    whole = whole.replace(TRUNCATION, (_all, shown = 0, total, file) => truncationNote(total - shown, file))
  }
  return { sessionID, input, text: whole, metadata, notes: fields(ocp) }
}

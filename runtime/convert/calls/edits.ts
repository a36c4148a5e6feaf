// The tools that change files. 2.x runs no language server after them, so there are no diagnostics.

import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import { formatDiff, readDiffSource, splitDiff } from "../../tools/diffs.ts"
import { EDITED, WRITTEN } from "../../tools/result-texts.ts"
import { type Fields, fields, list, text } from "../../util/plain.ts"
import { type Ended, type Place, resolvePath, toTitle, type Viewer } from "./view.ts"

export const write: Viewer = {
  show({ input, text, metadata }, place) {
    const [own, verb] = /^(Wrote|Created) file successfully: .*/.exec(text) ?? []
    const filepath = resolvePath(place, input.filePath)
    return {
      title: toTitle(place, filepath),
      output: own ? WRITTEN + text.slice(own.length) : text,
      metadata: { diagnostics: {}, filepath, ...(own && { exists: verb === "Wrote" }), ...metadata },
    }
  },
}

export const edit: Viewer = {
  show({ input, text: own, metadata: { files, ...rest } }, place) {
    const file = resolvePath(place, input.filePath)
    const { patch, additions, deletions } = list(files)[0] ?? {}
    const diff = formatDiff(text(patch) ?? "", file)
    return {
      title: toTitle(place, file),
      output: own.replace(/^Edited .* \(\d+ replacements?\)/, EDITED),
      metadata: { diagnostics: {}, diff, filediff: { file, patch: diff, additions, deletions }, ...rest },
    }
  },
  toHostMetadata: (edited, shown, call) => replacePatches(call, edited, shown, ({ filediff }) => [fields(filediff)]),
}

export const applyPatch: Viewer = {
  show({ text: own, metadata: { files: changed, ...rest } }, place) {
    const files = list(changed).map((each) => toClassicChange(each, place))
    const summarize = (names: unknown[]): string =>
      ["Success. Updated the following files:", ...files.map(({ type }, at) => `${LETTERS[type]} ${names[at]}`)].join(
        "\n",
      )
    const title = summarize(files.map(({ relativePath }) => relativePath))
    return {
      title,
      output: own.replace(summarize(list(changed).map(({ file }) => file)), () => title),
      metadata: { diff: files.map(({ patch }) => `${patch}\n`).join(""), files, diagnostics: {}, ...rest },
    }
  },
  toHostMetadata: (edited, shown, call) => replacePatches(call, edited, shown, ({ files }) => list(files)),
}

const LETTERS = { add: "A", delete: "D", update: "M", move: "M" }

function toClassicChange({ file, patch, status, additions, deletions }: Fields, place: Place) {
  const diff = text(patch) ?? ""
  const target = resolvePath(place, file)
  const filePath = resolvePath(place, readDiffSource(diff) ?? target)
  const changed = filePath === target ? "update" : "move"
  const type = status === "added" ? "add" : status === "deleted" ? "delete" : changed
  const relativePath = toTitle(place, target).replaceAll(path.sep, "/")
  const moved = type === "move" && { movePath: target }
  // In a deleted file, 1.x also counts the empty line after the last line break.
  const lost = type === "delete" && !diff.includes("\n\\ No newline") ? Number(deletions) + 1 : deletions
  return { filePath, relativePath, type, patch: diff, additions, deletions: lost, ...moved } as const
}

/** 1.x has each diff twice: by file, and joined in `diff`. The host has it once, and gets the copy that was edited. */
function replacePatches(
  call: Ended,
  edited: Fields,
  shown: Fields,
  listChanges: (metadata: Fields) => Fields[],
): Fields {
  const listPatches = (metadata: Fields): unknown[] => listChanges(metadata).map(({ patch }) => patch)
  const isByFile = !isDeepStrictEqual(listPatches(edited), listPatches(shown))
  if (!isByFile && edited.diff === shown.diff) return {}
  const patches = isByFile ? listPatches(edited) : splitDiff(text(edited.diff) ?? "")
  return { files: list(call.metadata.files).map((file, at) => ({ ...file, patch: text(patches[at]) ?? "" })) }
}

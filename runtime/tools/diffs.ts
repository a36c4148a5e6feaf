// The unified diffs in the metadata of OpenCode 1.x's `edit` and `apply_patch`.

const HEADER = /^Index: .*\n(=+)\n--- .*\n\+\+\+ .*\n/
const CHANGED_OR_KEPT = /^(?!---|\+\+\+)([-+ ])(.*)$/gm

/** OpenCode names the file by its absolute path, and takes off the indent that all lines share. */
export function formatDiff(patch: string, file: string): string {
  const named = patch.replace(HEADER, (_all, rule) => `Index: ${file}\n${rule}\n--- ${file}\n+++ ${file}\n`)
  const unix = named.replaceAll("\r\n", "\n")
  let shared = Number.POSITIVE_INFINITY
  for (const [, , line = ""] of unix.matchAll(CHANGED_OR_KEPT)) {
    const indent = line.search(/\S/)
    if (indent === 0) return unix
    if (indent > 0) shared = Math.min(shared, indent)
  }
  if (!Number.isFinite(shared)) return unix
  return unix.replace(CHANGED_OR_KEPT, (_all, sign, line) => sign + line.slice(shared))
}

/** The file that a diff was made from, which is the old name of one that has moved. */
export function readDiffSource(patch: string): string | undefined {
  return /^Index: (.*)/.exec(patch)?.[1]
}

/** Takes apart the diff of several files. */
export function splitDiff(diff: string): string[] {
  return diff.split(/\n(?=Index: )/)
}

import { fields, type Lens, list, text } from "./lens.ts"

const GIT_HEADER = /^diff --git .*?^(?=@@ )/ms
const HUNK = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@.*/gm

/** The changes of a turn. Kilo has git's patches there, where OpenCode has those of the `diff` package. */
export const showDiffs: Lens = list((diff) => {
  const { file } = (diff ?? {}) as { file?: string }
  return fields({ patch: text((patch) => ({ shown: toIndexPatch(patch, String(file)), back: String })) })(diff)
})

function toIndexPatch(patch: string, file: string): string {
  if (!patch.startsWith("diff --git ")) return patch
  const header = `Index: ${file}\n${"=".repeat(67)}\n--- ${file}\t\n+++ ${file}\t\n`
  const hunks = patch
    .replace(GIT_HEADER, () => header)
    .replace(HUNK, (_all, from, removed = ",1", to, added = ",1") => `@@ -${from}${removed} +${to}${added} @@`)
  return hunks.endsWith("\n") ? hunks : `${hunks}\n`
}

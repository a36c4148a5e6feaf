import type { FileDiffInfo } from "@opencode/client"
import type { SnapshotFileDiff } from "@opencode-ai/sdk/v2"

const HUNK = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@.*$/gm

/** 2.x keeps a patch as git prints it. 1.x heads it otherwise, always counts a hunk's lines, and has none for a binary file. */
export function toClassicFileDiff({ file, patch, additions, deletions, status }: FileDiffInfo): SnapshotFileDiff {
  const start = patch.search(/^@@ /m)
  const hunks = patch
    .slice(start < 0 ? patch.length : start)
    .replace(HUNK, (_all, from, removed = ",1", to, added = ",1") => `@@ -${from}${removed} +${to}${added} @@`)
  const isBinary = start < 0 && /^Binary files /m.test(patch)
  const header = `Index: ${file}\n${"=".repeat(67)}\n--- ${file}\t\n+++ ${file}\t\n`
  return { file, patch: isBinary ? "" : header + hunks, additions, deletions, status }
}

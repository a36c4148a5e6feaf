import path from "node:path"
import { listPaths, readText } from "../fs/files.ts"
import { writeUserFile } from "../fs/user-file.ts"
import { ENTRY_FOLDER } from "../package/manifest.ts"

/**
 * patch-package compares a plugin with a fresh download and heeds no ignore file, so it records OCP's entries as the
 * user's changes. It then refuses that patch, since the entries are there already. This takes them out again, and
 * returns the patches that had some.
 */
export function dropEntriesFromPatches(root: string): string[] {
  const named = /patch-package[^"]* --patch-dir[= ]([\w./-]+)/.exec(readText(path.join(root, "package.json")) ?? "")
  const folder = path.resolve(root, named?.[1] ?? "patches")
  const patches = listPaths(folder).filter((file) => file.endsWith(".patch"))
  return patches.flatMap((file) => {
    const diffs = (readText(file) ?? "").split(/(?<=\n)(?=diff --git )/)
    const own = diffs.filter((diff) => !/^diff --git .*/.exec(diff)?.[0].includes(`/${ENTRY_FOLDER}/`))
    if (own.length === diffs.length) return []
    writeUserFile(file, own.join(""))
    return file
  })
}

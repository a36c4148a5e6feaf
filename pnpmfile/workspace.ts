import { readdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import { readText } from "../loader/files.ts"
import { isFacade } from "../loader/kit.ts"
import type { Manifest } from "../loader/manifest.ts"
import { tryManifest } from "../loader/project/installed.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { facadeFolder } from "./local-packages.ts"

export const FIELDS = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"] as const

/** The folder, in the project, that a manifest was read from. pnpm does not tell a hook, nor whether there is one. */
export function memberWith(root: string, { name, version }: Manifest): string | undefined {
  const folders = [root]
  for (const folder of folders) {
    const manifest = tryManifest(folder)
    if (manifest && manifest.name === name && manifest.version === version) return folder
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && !/^(\.git|\.ocp|node_modules)$/.test(entry.name))
        folders.push(path.join(folder, entry.name))
    }
  }
  return undefined
}

/** `pnpm update` on 9 and 10 saves the range that a hook gave. The user's own comes back, since it gets published. */
export function restoreRanges(member: string, written: Manifest): void {
  const file = path.join(member, "package.json")
  const [text = "", saved] = [readText(file), tryManifest(member)]
  const fields = new JsonFields(text, file)
  for (const field of FIELDS) {
    for (const [name, range] of Object.entries(saved?.[field] ?? {})) {
      if (!isFacade(name) || !range.endsWith(facadeFolder(name))) continue
      const own = written[field]?.[name]
      if (own) fields.set(field, name, own)
      else fields.delete(field, name, field in written)
    }
  }
  if (fields.text !== text) writeFileSync(file, fields.text)
}

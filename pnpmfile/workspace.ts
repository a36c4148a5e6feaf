import { readdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import { readText } from "../loader/files.ts"
import { isFacade } from "../loader/kit.ts"
import type { Manifest } from "../loader/manifest.ts"
import { tryManifest } from "../loader/project/installed.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { facadeFolder } from "./local-packages.ts"

export const FIELDS = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"] as const

/** The folder of the project or member that a manifest is from. pnpm does not tell a hook, nor whether there is one. */
export function memberWith(root: string, { name, version }: Manifest): string | undefined {
  const hasMembers = /^\W*packages\W*:/m.test(readText(path.join(root, "pnpm-workspace.yaml")) ?? "")
  const folders = [root]
  for (const folder of folders) {
    const manifest = tryManifest(folder)
    if (manifest && manifest.name === name && manifest.version === version) return folder
    if (hasMembers) folders.push(...foldersIn(folder))
  }
  return undefined
}

function foldersIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true })
    const own = entries.filter((entry) => entry.isDirectory() && !/^(\.git|\.ocp|node_modules)$/.test(entry.name))
    return own.map((entry) => path.join(folder, entry.name))
  } catch {
    // A folder that cannot be read holds no member.
    return []
  }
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

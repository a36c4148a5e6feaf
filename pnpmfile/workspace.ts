import path from "node:path"
import { parseDocument } from "yaml"
import { readText } from "../loader/fs/files.ts"
import { writeUserFile } from "../loader/fs/user-file.ts"
import { isFacade } from "../loader/package/assets.ts"
import { type Manifest, tryManifest } from "../loader/package/manifest.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { matchFolders } from "../loader/project/members.ts"
import { locateFacade } from "./local-packages.ts"

export const FIELDS = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"] as const

/** The folders of the project and its members. A copy of one, in `dist` or from `pnpm deploy`, is not among them. */
export function listMembers(root: string): string[] {
  return [root, ...matchFolders(root, readWorkspace(root).packages).filter(tryManifest)]
}

export function readWorkspace(root: string): { packages?: unknown; pnpmfile?: unknown } {
  return parseDocument(readText(path.join(root, "pnpm-workspace.yaml")) ?? "").toJS() ?? {}
}

/** The one of `members` that a manifest is from. pnpm does not tell a hook, nor whether there is one. */
export function findMember(members: string[], { name, version }: Manifest): string | undefined {
  return members.find((folder) => {
    const manifest = tryManifest(folder)
    return manifest && manifest.name === name && manifest.version === version
  })
}

/** `pnpm update` on 9 and 10 saves the range that a hook gave. The user's own comes back, since it gets published. */
export function restoreRanges(member: string, written: Manifest): void {
  const file = path.join(member, "package.json")
  const [text = "", saved] = [readText(file), tryManifest(member)]
  const fields = new JsonFields(text, file)
  for (const field of FIELDS) {
    for (const [name, range] of Object.entries(saved?.[field] ?? {})) {
      if (!isFacade(name) || !range.endsWith(locateFacade(name))) continue
      const own = written[field]?.[name]
      if (own) fields.set(field, name, own)
      else fields.delete(field, name, field in written)
    }
  }
  if (fields.text !== text) writeUserFile(file, fields.text)
}

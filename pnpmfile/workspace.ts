import { readdirSync, writeFileSync } from "node:fs"
import path from "node:path"
import { minimatch } from "minimatch"
import { parseDocument } from "yaml"
import { attempt, readText } from "../loader/files.ts"
import { isFacade } from "../loader/kit.ts"
import type { Manifest } from "../loader/manifest.ts"
import { tryManifest } from "../loader/project/installed.ts"
import { JsonFields } from "../loader/project/json-fields.ts"
import { facadeFolder } from "./local-packages.ts"

export const FIELDS = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"] as const

/** The folders of the project and its members. A copy of one, in `dist` or from `pnpm deploy`, is not among them. */
export function membersOf(root: string): string[] {
  const { packages } = parseDocument(readText(path.join(root, "pnpm-workspace.yaml")) ?? "").toJS() ?? {}
  const patterns = (Array.isArray(packages) ? packages : []).map((each) =>
    `${each}/package.json`.replace(/^(!?)\.\//, "$1"),
  )
  const [wanted, unwanted] = [patterns.filter((each) => each[0] !== "!"), patterns.filter((each) => each[0] === "!")]
  const matches = (file: string, partial = false): boolean =>
    wanted.some((pattern) => minimatch(file, pattern, { partial }))

  // A pattern may start above the project, as `../shared/*` does.
  const folders = [...new Set([".", ...wanted.flatMap((pattern) => /^(\.\.\/)*\.\.(?=\/)/.exec(pattern)?.[0] ?? [])])]
  for (const folder of folders) {
    const entries = attempt(() => readdirSync(path.join(root, folder), { withFileTypes: true })) ?? []
    const names = entries
      .filter((entry) => entry.isDirectory() && entry.name !== "node_modules")
      .map(({ name }) => name)
    folders.push(...names.map((name) => path.posix.join(folder, name)).filter((each) => matches(each, true)))
  }
  const isMember = (file: string): boolean => matches(file) && unwanted.every((pattern) => minimatch(file, pattern))
  const members = folders
    .filter((folder) => isMember(`${folder}/package.json`))
    .map((folder) => path.resolve(root, folder))
  return [root, ...members.filter(tryManifest)]
}

/** The one of `members` that a manifest is from. pnpm does not tell a hook, nor whether there is one. */
export function memberWith(members: string[], { name, version }: Manifest): string | undefined {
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
      if (!isFacade(name) || !range.endsWith(facadeFolder(name))) continue
      const own = written[field]?.[name]
      if (own) fields.set(field, name, own)
      else fields.delete(field, name, field in written)
    }
  }
  if (fields.text !== text) writeFileSync(file, fields.text)
}

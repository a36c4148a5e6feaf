import { readdirSync } from "node:fs"
import path from "node:path"
import { parse } from "jsonc-parser"
import { minimatch } from "minimatch"
import { attempt, readText } from "../fs/files.ts"

export const PNPM_LOCKFILE = "pnpm-lock.yaml"

/** The workspace members that pnpm and bun do not link from the root's node_modules. Their lockfiles list them. */
export function listLockedMembers(root: string): string[] {
  const importers = findPnpmLockfile(root)?.match(/^importers:\s*\n(?: .*\r?\n|\r?\n)*/gm) ?? []
  const ofPnpm = [...importers.join("").matchAll(/^ {2}(['"]?)(\S.*?)\1:/gm)].map((match) => match[2] ?? "")
  const ofBun = Object.keys(parse(readText(path.join(root, "bun.lock")) ?? "{}")?.workspaces ?? {})
  return [...ofPnpm, ...ofBun].map((member) => path.resolve(root, member))
}

/** The folders that the patterns of a workspace name, as `packages` or `workspaces` lists them. */
export function matchFolders(root: string, packages: unknown): string[] {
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
    const inner = entries.filter((entry) => entry.isDirectory() && entry.name !== "node_modules")
    folders.push(...inner.map(({ name }) => path.posix.join(folder, name)).filter((each) => matches(each, true)))
  }
  const isMember = (file: string): boolean => matches(file) && unwanted.every((pattern) => minimatch(file, pattern))
  return folders.filter((folder) => isMember(`${folder}/package.json`)).map((folder) => path.resolve(root, folder))
}

/** While scripts run, pnpm may have written only one of its two. */
export function findPnpmLockfile(root: string): string | undefined {
  const both = [PNPM_LOCKFILE, "node_modules/.pnpm/lock.yaml"].flatMap((file) => readText(path.join(root, file)) ?? [])
  return both.length ? both.join("\n") : undefined
}

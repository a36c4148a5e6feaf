import path from "node:path"
import { parse } from "jsonc-parser"
import { readText } from "../files.ts"

export const PNPM_LOCKFILE = "pnpm-lock.yaml"

/** The workspace members that pnpm and bun do not link from the root's node_modules. Their lockfiles list them. */
export function lockedMembersOf(root: string): string[] {
  const importers = pnpmLockfileOf(root)?.match(/^importers:\s*\n(?: .*\r?\n|\r?\n)*/gm) ?? []
  const ofPnpm = [...importers.join("").matchAll(/^ {2}(['"]?)(\S.*?)\1:/gm)].map((match) => match[2] ?? "")
  const ofBun = Object.keys(parse(readText(path.join(root, "bun.lock")) ?? "{}")?.workspaces ?? {})
  return [...ofPnpm, ...ofBun].map((member) => path.resolve(root, member))
}

/** While scripts run, pnpm may have written only one of its two. */
export function pnpmLockfileOf(root: string): string | undefined {
  const both = [PNPM_LOCKFILE, "node_modules/.pnpm/lock.yaml"].flatMap((file) => readText(path.join(root, file)) ?? [])
  return both.length ? both.join("\n") : undefined
}

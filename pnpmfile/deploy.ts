// `pnpm deploy` installs one member into another folder, and tells no hook which.

import { existsSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { remove } from "../loader/fs/files.ts"
import { APPLY_FOLDER } from "./local-packages.ts"

/** How far below its common parent with the project a deployed folder may lie. */
const MAX_DEPTH = 12

/** The folders that the command line of pnpm 9 to 11 may mean as its target. */
export function listDeployedFolders(root: string): string[] {
  const words = process.argv.slice(2).map((word) => word.replace(/^--dir=/, ""))
  if (!words.includes("deploy")) return []
  const bases = [root, ...words.map((word) => path.resolve(word)), process.cwd()]
  const folders = new Set(bases.flatMap((base) => words.map((word) => path.resolve(base, word))))
  return [...folders].filter((folder) => folder !== root)
}

/**
 * The ids that the apply package can have in a deployed folder: its URL, or with `--legacy` the way to it from there.
 * From 11 on, pnpm fails on a build script that `allowBuilds` does not name by its exact id.
 */
export function listDeployedIds(root: string): string[] {
  const names = root.split(path.sep).slice(1)
  const waysDown = [...names.keys(), names.length].map((start) => [...names.slice(start), APPLY_FOLDER].join("/"))
  const waysUp = Array.from({ length: MAX_DEPTH }, (_, steps) => "../".repeat(steps + 1))
  const relative = waysUp.flatMap((up) => waysDown.map((down) => `file:${up}${down}`))
  const { href } = pathToFileURL(path.join(root, APPLY_FOLDER))
  return [href, decodeURIComponent(href), ...relative]
}

/** pnpm 12 names its command only to `updateConfig`, and starts another Node for `readPackage`. This passes it on. */
const NOTE = path.join(tmpdir(), `ocp-deploy-${process.ppid}`)

export function noteDeploy(isDeploy: boolean): void {
  remove(NOTE)
  if (isDeploy) writeFileSync(NOTE, "", { flag: "wx" })
}

export function takeDeployNote(): boolean {
  const isThere = existsSync(NOTE)
  remove(NOTE)
  return isThere
}

import { existsSync } from "node:fs"
import path from "node:path"
import { createFolder, namesIn, readText, removeWhole, replaceFile, sweepDrafts } from "../files.ts"
import type { Kit } from "../kit.ts"
import type { ResidentState } from "./state.ts"

/** Whether the folder holds this state and every file of this kit. */
export function isResidentCurrent(folder: string, kit: Kit, state: ResidentState): boolean {
  return readText(path.join(folder, "package.json")) === manifestOf(state) && isWhole(folder, kit)
}

/** The kit goes in first, under its build's name, so a host that starts meanwhile finds the old resident or the new. */
export function writeResident(folder: string, kit: Kit, state: ResidentState): void {
  if (!isWhole(folder, kit)) {
    removeWhole(path.join(folder, kit.build))
    createFolder(path.join(folder, kit.build), kit.files)
  }
  replaceFile(path.join(folder, ".gitignore"), "*\n")
  replaceFile(path.join(folder, "package.json"), manifestOf(state))
  const old = namesIn(folder).filter((name) => /^[\da-f]{12}$/.test(name) && name !== kit.build)
  for (const name of old) removeWhole(path.join(folder, name))
  sweepDrafts(folder)
}

function isWhole(folder: string, kit: Kit): boolean {
  return Object.keys(kit.files).every((name) => existsSync(`${folder}/${kit.build}/${name}`))
}

function manifestOf(state: ResidentState): string {
  const server = `./${state.build}/resident/server.mjs`
  const exports = { ".": server, "./server": server, "./tui": `./${state.build}/runtime/tui.mjs` }
  const description = "Written by `ocp setup`, removed by `ocp undo`. Keeps this host's plugins adapted."
  return `${JSON.stringify({ name: "ocp-resident", private: true, description, type: "module", exports, ocp: state }, null, 2)}\n`
}

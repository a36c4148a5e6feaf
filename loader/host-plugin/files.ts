import { existsSync } from "node:fs"
import path from "node:path"
import { type HostPluginState, readState } from "../config/host-plugin-state.ts"
import {
  createFolder,
  type Files,
  formatJson,
  listNames,
  readText,
  removeWhole,
  replaceFile,
  sweepDrafts,
} from "../fs/files.ts"
import { retireBuild, sweepBuilds } from "../fs/old-builds.ts"
import type { Assets } from "../package/assets.ts"

/** Whether the folder holds this state and every file of these assets. */
export function isHostPluginCurrent(folder: string, assets: Assets, state: HostPluginState): boolean {
  const isWritten = Object.entries(printTopFiles(state)).every(
    ([name, text]) => readText(path.join(folder, name)) === text,
  )
  return isWritten && isWhole(folder, assets)
}

/** The assets go in first, under their build's name, so a host that starts meanwhile finds the old host plugin or the new. */
export function writeHostPlugin(folder: string, assets: Assets, state: HostPluginState): void {
  if (!isWhole(folder, assets)) {
    removeWhole(path.join(folder, assets.build))
    createFolder(path.join(folder, assets.build), assets.files)
  }
  const before = readState(folder)?.build
  if (before && before !== assets.build) retireBuild(path.join(folder, before))
  replaceFile(path.join(folder, ".gitignore"), "*\n")
  for (const [name, text] of Object.entries(printTopFiles(state))) {
    // OpenCode 2.x sets every plugin up again when one of these is written.
    if (readText(path.join(folder, name)) !== text) replaceFile(path.join(folder, name), text)
  }
  const retired = listNames(folder).filter((name) => /^[\da-f]{12}$/.test(name) && name !== assets.build)
  sweepBuilds(folder, retired)
  sweepDrafts(folder)
}

function isWhole(folder: string, assets: Assets): boolean {
  return Object.keys(assets.files).every((name) => existsSync(`${folder}/${assets.build}/${name}`))
}

/**
 * The entries keep their names from build to build: OpenCode 2.1 ignores `exports` in a folder and looks for these, and
 * a running service remembers where `exports` led. The manifest is last, because it says which build is in place.
 */
function printTopFiles(state: HostPluginState): Files {
  const forward = (file: string): string => `export { default } from "./${state.build}/${file}"\n`
  const exports = { ".": "./server.js", "./server": "./server.js", "./tui": "./tui.js" }
  const description = "Written by `ocp setup`, removed by `ocp undo`. Keeps this host's plugins adapted."
  const manifest = { name: "ocp-resident", private: true, description, type: "module", exports, ocp: state }
  return {
    "server.js": forward("resident/server.mjs"),
    "tui.js": forward("runtime/tui.mjs"),
    "package.json": formatJson(manifest),
  }
}

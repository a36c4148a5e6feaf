// What `hook`, `overrides` and `undo` load when they work on a project.

import path from "node:path"
import { npm, pasted } from "../arborist-hook/setup.ts"
import type { Progress } from "../loader/config/change.ts"
import { readAssets } from "../loader/package/assets.ts"
import { unhookProject } from "../loader/project/hook.ts"
import type { Built, ManagerSetup } from "../loader/project/manager-setup.ts"
import { pnpm } from "../pnpmfile/setup.ts"
import { yarn } from "../yarn-plugin/setup.ts"
import { ASSETS_FOLDER } from "./common.ts"

export { installLockedFacades } from "../arborist-hook/lockfile.ts"
export { adaptFully } from "../loader/project/adapt.ts"
export { hookProject, isHooked } from "../loader/project/hook.ts"

export const setups: Record<"pnpm" | "yarn" | "npm", ManagerSetup> = { pnpm, yarn, npm }

export function loadBuilt(): Built {
  const { build, files } = readAssets(path.join(ASSETS_FOLDER, "../hooks"))
  return { assets: { build, files: JSON.parse(files["files.json"] ?? "") }, hook: (file) => files[file] ?? "" }
}

export function unhook(root: string, job: Progress): void {
  unhookProject(root, [pnpm, yarn, npm, pasted], job)
}

// What `hook`, `overrides` and `undo` load when they work on a project.

import path from "node:path"
import { npm, pasted } from "../arborist-hook/recipe.ts"
import type { Progress } from "../loader/config/change.ts"
import { readAssets } from "../loader/package/assets.ts"
import { unhookProject } from "../loader/project/hook.ts"
import type { Built, ManagerSetup } from "../loader/project/recipe.ts"
import { pnpm } from "../pnpmfile/recipe.ts"
import { yarn } from "../yarn-plugin/recipe.ts"
import { KIT_FOLDER } from "./common.ts"

export { installLockedFacades } from "../arborist-hook/relock.ts"
export { catchUp, hookProject, isHooked } from "../loader/project/hook.ts"

export const recipes: Record<"pnpm" | "yarn" | "npm", ManagerSetup> = { pnpm, yarn, npm }

export function loadBuilt(): Built {
  const { build, files } = readAssets(path.join(KIT_FOLDER, "../hooks"))
  return { assets: { build, files: JSON.parse(files["files.json"] ?? "") }, hook: (file) => files[file] ?? "" }
}

export function unhook(root: string, job: Progress): void {
  unhookProject(root, [pnpm, yarn, npm, pasted], job)
}

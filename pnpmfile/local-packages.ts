import { formatJson, under } from "../loader/fs/files.ts"
import { type Assets, buildFacadeFiles, FACADES } from "../loader/package/assets.ts"
import { FOR_GIT, HOOK_FOLDER, type ProjectFiles } from "../loader/project/folder.ts"

// Their paths never change. From 11 on, pnpm refuses a lockfile with a local path that today's hook would not give.

/**
 * pnpm 12 has no hook that runs after linking, and `pnpm add` skips the root's scripts. So each plugin is given a
 * dependency on this package, whose `postinstall` adapts the project. Its one file is the hook itself.
 */
export const APPLY_PACKAGE = "ocp-apply"
export const APPLY_FOLDER: string = `${HOOK_FOLDER}/pnpm/apply`
export const HOOK_FILE: string = `${APPLY_FOLDER}/index.cjs`

export function locateFacade(name: string): string {
  return `${HOOK_FOLDER}/pnpm/${FACADES[name]?.folder}`
}

/** The apply package's manifest comes last: once it names the build, all the rest is there. */
export function buildLocalPackages(hook: string, assets: Assets): ProjectFiles {
  const facades = Object.keys(FACADES).map((name) => under(locateFacade(name), buildFacadeFiles(assets, name)))
  const scripts = { postinstall: "node index.cjs" }
  const manifest = { name: APPLY_PACKAGE, version: `0.0.0-b${assets.build}`, private: true, license: "MIT", scripts }
  return {
    ...FOR_GIT,
    ...Object.assign({}, ...facades),
    [HOOK_FILE]: hook,
    [`${APPLY_FOLDER}/package.json`]: formatJson(manifest),
  }
}

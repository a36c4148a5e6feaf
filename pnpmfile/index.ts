// Built into one file that serves three ways: as an import, as a project's whole `.pnpmfile.cjs`, and as the
// `postinstall` script of the apply package.

import { existsSync } from "node:fs"
import path from "node:path"
import { memoize } from "es-toolkit/function"
import { isInside } from "../loader/fs/files.ts"
import { adaptFully, insideManager } from "../loader/project/adapt.ts"
import { loadEmbeddedAssets } from "../loader/project/embedded.ts"
import { listAncestors } from "../loader/project/folder.ts"
import { locateNodeModules } from "../loader/project/installed.ts"
import { createHooks, type OwnHooks } from "./hooks.ts"
import { APPLY_FOLDER } from "./local-packages.ts"
import { listMembers } from "./workspace.ts"

export type { OwnHooks, PnpmConfig, PnpmManifest } from "./hooks.ts"

type Hook = (value: never, context: never) => unknown

export interface Pnpmfile {
  hooks?: Record<string, unknown> & { readPackage?: Hook; updateConfig?: Hook }
}

export interface Options {
  /** The folder of the lockfile. By default, the workspace or project around the working folder. */
  root?: string
}

const getHooks = memoize(createHooks)

/** OCP's hooks, for a pnpmfile that has none of its own. */
export const hooks: OwnHooks = {
  // pnpm 9 has no `updateConfig`, but even a frozen install shows this hook the project's own manifest.
  readPackage: (manifest) => getHooks(findDefaultRoot()).readPackage(manifest),
  updateConfig: (config) => getHooks(findDefaultRoot()).updateConfig(config),
}

/** A pnpmfile's exports with OCP's hooks added. Its own hooks run first, and may be asynchronous. */
export function withOcp<Own extends Pnpmfile>(own: Own, { root }: Options = {}): Own {
  const added = getHooks(root ? path.resolve(root) : findDefaultRoot())
  const readPackage = chain(own.hooks?.readPackage, added.readPackage)
  const updateConfig = chain(own.hooks?.updateConfig, added.updateConfig)
  return { ...own, hooks: { ...own.hooks, readPackage, updateConfig } }
}

/** What the first hook gets wrong is passed on as it is, for pnpm to report. */
function chain(first: Hook | undefined, second: (value: never) => unknown): Hook {
  if (!first) return second
  return async (value, context) => {
    const result = await first(value, context)
    return result && second(result as never)
  }
}

let found: string | undefined

function findDefaultRoot(): string {
  const around = (file: string): string | undefined =>
    listAncestors(process.cwd()).find((folder) => existsSync(path.join(folder, file)))
  found ??= path.basename(__filename).startsWith(".pnpmfile")
    ? __dirname
    : (around("pnpm-workspace.yaml") ?? around("package.json") ?? process.cwd())
  return found
}

if (require.main === module) {
  // A deployed folder has no hook of its own, and a virtual store may lie outside its project.
  const isHooked = (folder: string): boolean => existsSync(path.join(folder, APPLY_FOLDER))
  const isDeployed = (folder: string): boolean =>
    existsSync(path.join(folder, "package.json")) && isInside(locateNodeModules(folder), __dirname)
  const root =
    listAncestors(__dirname).find((folder) => isHooked(folder) || isDeployed(folder)) ??
    listAncestors(process.env.INIT_CWD ?? __dirname).find(isHooked)
  // pnpm 9 runs this script too. There the exit handler does the work, after the build cache has been written.
  // pnpm 12 runs it before it writes the lockfile, which would have named the members.
  if (root && !process.env.npm_config_user_agent?.startsWith("pnpm/9."))
    adaptFully(root, loadEmbeddedAssets, insideManager, { members: listMembers(root) })
}

import path from "node:path"
import type { Failure } from "../loader/config/change.ts"
import { isInside, listNames } from "../loader/fs/files.ts"
import { adaptProject, describe } from "../loader/project/adapt.ts"
import { build, loadEmbeddedAssets } from "../loader/project/embedded.ts"
import { FOR_GIT, HOOK_FOLDER, writeProjectFiles } from "../loader/project/folder.ts"
import { linkImplicitDependency, prepareImplicitDependency } from "../loader/project/implicit-dependencies.ts"
import { OcpError } from "../profiles/error.ts"
import { readLockedApis } from "./lockfile.ts"
import { type PackumentCache, Packuments } from "./packuments.ts"

/** Given to the constructor as `ocp`. */
export interface OcpOptions {
  /** Packages to adapt as plugins, beside those whose manifests say that they are. */
  plugins?: string[]
  /** The id of the host that will load the tree. */
  hint?: string
  providerShim?: boolean
}

export interface ArboristOptions {
  path?: string
  ocp?: OcpOptions
  [option: string]: unknown
}

export interface ReifyOptions {
  add?: string[]
  rm?: string[]
  update?: boolean | string[] | { all?: boolean; names?: string[] }
  [option: string]: unknown
}

/** The part of Arborist that the wrapper relies on. It is the same from version 8 to 10. */
export interface Reifier {
  path: string
  options: ArboristOptions
  idealTree?: unknown
  reify(options?: ReifyOptions): Promise<unknown>
}

export type ReifierClass = new (options?: ArboristOptions) => Reifier

/** Makes a subclass of an Arborist that installs facades in place of the API, and adapts the tree in every `reify`. */
export function withOcp<Base extends abstract new (...args: never[]) => object>(base: Base): Base {
  const Stock = base as unknown as ReifierClass

  class Arborist extends Stock {
    readonly #given: ArboristOptions
    readonly #packuments?: Packuments

    constructor(options: ArboristOptions = {}) {
      super(options)
      this.#given = options
      if (!isProject(this)) return
      this.#packuments = new Packuments(loadEmbeddedAssets, this.path, this.options.packumentCache as PackumentCache)
      this.options.packumentCache = this.#packuments
    }

    override async reify(asked: ReifyOptions = {}): Promise<unknown> {
      const packumentCache = this.#packuments
      if (!packumentCache) return super.reify(asked)
      const options = this.idealTree ? asked : withFacadeUpdates(this.path, asked)
      let tried = false
      const tree = await packumentCache.satisfying(async () => {
        if (!tried) {
          tried = true
          return super.reify(options)
        }
        // An Arborist cannot start again after a failure. Callers read the outcome from this one's fields.
        const next = new Stock({ ...this.#given, packumentCache })
        return next.reify(options).finally(() => Object.assign(this, next))
      })
      const { dryRun, packageLockOnly } = { ...this.options, ...asked }
      if (!dryRun && listNames(path.join(this.path, HOOK_FOLDER)).length) writeProjectFiles(this.path, FOR_GIT)
      if (!dryRun && !packageLockOnly) await this.#adapt()
      return tree
    }

    async #adapt(): Promise<void> {
      const failures: Failure[] = []
      const job = { dryRun: false, changed() {}, failed: (failure: Failure) => void failures.push(failure) }
      for (const dependency of adaptProject(this.path, loadEmbeddedAssets, job, this.#given.ocp)) {
        const folder = prepareImplicitDependency(dependency)
        const options = { ...this.#given, ...APART, path: folder }
        if (folder) await new Stock(options).reify(options)
        linkImplicitDependency(dependency)
      }
      const hint = "The packages are installed, and every other plugin is adapted."
      if (failures.length) throw new OcpError("OCP_NOT_ADAPTED", failures.map(describe).join("\n"), hint)
    }
  }
  return Arborist as unknown as Base
}

/** What the caller asked of its own tree does not hold for an implicit dependency's. */
const APART = { add: [], rm: [], workspaces: [], save: true, packageLock: true, ignoreScripts: true, audit: false }

/** Global installs are left alone, and so is what npm builds in its cache for `npx` and for git dependencies. */
function isProject({ path: root, options: { global, cache, npxCache } }: Reifier): boolean {
  return !global && ![cache, npxCache].some((folder) => typeof folder === "string" && isInside(folder, root))
}

/** The real API, or an older facade, satisfies its range and would stay. Updating it by name replaces it. */
function withFacadeUpdates(root: string, options: ReifyOptions): ReifyOptions {
  // An update that is saved would rewrite the user's own range, so it waits for a command that saves nothing.
  if (options.add?.length || options.rm?.length || options.update) return options
  const names = readLockedApis(root).flatMap(({ name, resolved }) => (resolved.includes(build) ? [] : name))
  return names.length ? { ...options, update: { names: [...new Set(names)] }, save: false } : options
}

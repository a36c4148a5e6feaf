// Gives each project on an OpenCode 2.x service its own copy of a classic plugin's modules, evaluated in that project.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { types } from "node:util"
import pLimit from "p-limit"
import { getMessage } from "../../profiles/error.ts"
import { entered, type PluginContext } from "../plugin/context.ts"
import type { Namespace } from "../plugin/read-module.ts"
import { patchProcess } from "../process/per-project/index.ts"
import {
  assignGraph,
  getCodeOwner,
  getProject,
  inheritedScope,
  isRuntime,
  listFilesOnStack,
  type Owner,
  type Project,
  runIn,
  type Scope,
} from "../process/project-cwd.ts"
import { shared } from "../process/shared-state.ts"
import { traceSwallowed } from "../report/trace.ts"
import { fields } from "../util/plain.ts"

/** Imports a file URL or a path. `scripts` are all of the plugin's own, for a plugin that is no package. */
export type Importer = (file: string, scripts?: string[]) => Promise<Namespace>

/** Imports a plugin, through `importer` where one is given. */
export type Load = (importer?: Importer) => Promise<Namespace>

export interface Instances {
  /** The first import, which shows what kind of plugin this is. Undefined if it cannot succeed outside a project. */
  first: Promise<Namespace | undefined>
  /**
   * An instance of the module that no other project has, and that saw no other folder as its own. Without a project,
   * it is the module as the host would have imported it.
   */
  for(project?: Project): Promise<Namespace>
}

interface Source {
  load: Load
  /** A package's folder, or the one that holds a plugin file. It ends in a separator. */
  folder: string
  isPackage: boolean
  /** Whether a module is the plugin's own, and neither a dependency nor OCP's. */
  isOwn(file: string): boolean
  owner: Owner
  /** The `node_modules` folders that no two projects can share. */
  unshared: Set<string>
}

interface Evaluation {
  module: Promise<Namespace>
  /** The files that it added to Bun's module cache. */
  files: string[]
  /** Whether its code has needed the working folder. */
  usedCwd: boolean
  project: Project | undefined
}

declare const Bun: { ModuleGraph?: new () => { import: Importer } }

const require = createRequire(import.meta.url)
/** In Bun, this holds the ES modules too. */
const { cache } = require
const NODE_MODULES = `${path.sep}node_modules${path.sep}`
/** Stands for the project of an import that comes before any is known. */
const UNDECIDED: Project = { cwd: "", lastCall: 0 }
/** The host plugin imports a script under its path with a query where it has to supply that script's imports. */
const QUERY = /\?\w+$/
const LAZY_IMPORT = /\bimport\s*\(\s*["'`]\.\.?\//
/** By a module's exports. */
const evaluatedFor = shared("v2.evaluated-for.1", () => new WeakMap<object, Project | undefined>())

/** The plugin's own modules are evaluated for each project. Its dependencies are too, if they use the folder as they load. */
export function createInstances({ root, name }: Pick<PluginContext, "root" | "name">, load: Load): Instances {
  patchProcess()
  const folder = path.join(root, path.sep)
  const owner = getCodeOwner(`${folder} ${name}`)
  const plugin: Source = {
    load,
    folder,
    isPackage: entered().has(path.resolve(root)),
    isOwn: (file) =>
      plugin.isPackage
        ? file.startsWith(folder) && !file.includes(NODE_MODULES, folder.length - 1) && !isRuntime(file)
        : owner.paths.includes(file.replace(QUERY, "")),
    owner,
    unshared: shared(`v2.unshared.1 ${folder}`, () => new Set<string>()),
  }
  if (plugin.isPackage) owner.paths = [findTreeRoot(folder) ?? folder]

  // The host imports a package before it names any project. The host plugin knows the project of a file.
  const isService = process.argv.includes("--service")
  const first = evaluate(plugin, inheritedScope()?.() ?? (isService ? UNDECIDED : getProject(readRealCwd())))
  const firstModule = first.module.catch((error: unknown) => {
    if (first.project !== UNDECIDED || !first.usedCwd) throw error
    traceSwallowed("importing a plugin before its project is known", error)
    return undefined
  })
  let isTaken = false
  const inTurn = pLimit(1)

  async function instanceFor(project: Project | undefined): Promise<Namespace> {
    const module = await firstModule
    const { isOwn, unshared } = plugin
    // What was in the cache already was evaluated by the host, in the real folder, or for another project.
    const wasCached = module !== undefined && !first.files.some(isOwn)
    const isNew = !isTaken && !wasCached
    const cwd = project?.cwd ?? readRealCwd()
    const fits = wasCached
      ? !project || (!owner.projects.size && cwd === readRealCwd())
      : !first.usedCwd || first.project?.cwd === cwd
    const takesFirst = module && !isTaken && fits
    isTaken = true
    if (takesFirst) {
      first.project = project
      if (project) owner.projects.add(project)
      return module
    }

    const stale = (isNew ? first.files : Object.keys(cache)).filter((file) => isOwn(file) && !belongsTo(project, file))
    const graph = isNew ? undefined : createGraph(stale, project)
    if (!graph) {
      forget([...stale, ...listCached([...unshared, ...(wasCached ? takeUnseenTrees(folder) : [])])])
      if (project) owner.projects.add(project)
    }
    return evaluate(plugin, project, graph).module.catch((error: unknown) => {
      // A module that listens on a fixed port can be evaluated only once, so projects share it as on OpenCode 1.x.
      if (!module || first.usedCwd || fields(error).code !== "EADDRINUSE") throw error
      traceSwallowed("importing a plugin for a further project", error)
      return module
    })
  }

  return { first: firstModule, for: (project) => inTurn(() => instanceFor(project)) }
}

function evaluate(plugin: Source, project: Project | undefined, importer: Importer = importInContext): Evaluation {
  const { owner, unshared } = plugin
  const before = new Set(Object.keys(cache))
  const evaluation = { project, usedCwd: false } as Evaluation

  const scope: Scope = () => {
    evaluation.usedCwd = true
    if (owner.importing === scope) for (const tree of listTreesOnStack(plugin)) unshared.add(tree)
    return evaluation.project === UNDECIDED ? getScratchProject() : evaluation.project
  }
  scope.peek = () => (evaluation.project === UNDECIDED ? undefined : evaluation.project)
  const importScripts: Importer = (file, scripts = []) => {
    if (scripts.length) owner.paths = scripts
    const keys = scripts.map((script) => script + (QUERY.exec(file)?.[0] ?? ""))
    // A new copy must not be given another project's helpers, nor the failure that Bun remembers from another folder.
    const unfit = before.has(toPath(file)) ? [] : keys.filter((key) => !before.has(key) || !belongsTo(project, key))
    forget(unfit)
    for (const key of unfit) before.delete(key)
    return importer(file)
  }
  async function run(): Promise<Namespace> {
    owner.importing = scope
    try {
      return await plugin.load(importScripts)
    } catch (error) {
      // Bun remembers a failed import without listing it, and what failed in one folder may succeed in the next.
      if (plugin.isPackage && evaluation.usedCwd) forget([plugin.folder, ...unshared].flatMap(listFiles))
      throw error
    } finally {
      owner.importing = undefined
      evaluation.files = Object.keys(cache).filter((file) => !before.has(file))
      const scripts = plugin.isPackage ? [] : evaluation.files.filter(plugin.isOwn)
      for (const file of scripts) evaluatedFor.set(Object(cache[file]?.exports), project)
    }
  }
  evaluation.module = runIn(scope, run)
  return evaluation
}

/** Plugin files that import one helper share it within a project, as they do on OpenCode 1.x. */
function belongsTo(project: Project | undefined, file: string): boolean {
  return project !== undefined && evaluatedFor.get(cache[file]?.exports) === project
}

/**
 * A plugin's later `import()` of its own file would get the copy of whichever project came last. From OpenCode 2.2 on,
 * Bun can give a project a module cache of its own. That duplicates the dependencies too, so only such plugins get one.
 */
function createGraph(ownFiles: string[], project: Project | undefined): Importer | undefined {
  if (!Bun.ModuleGraph || !ownFiles.some(importsLazily)) return undefined
  const graph = new Bun.ModuleGraph()
  assignGraph(graph, () => project)
  return (file) => graph.import(file)
}

function readRealCwd(): string {
  const noProject: Scope = () => undefined
  return runIn(noProject, () => process.cwd())
}

/** Where an undecided import works, so that it leaves nothing in the home folder. One that does is made again. */
function getScratchProject(): Project {
  return shared("v2.scratch-project.1", () => {
    const cwd = mkdtempSync(path.join(tmpdir(), "ocp-no-project-"))
    process.on("exit", () => rmSync(cwd, { recursive: true, force: true }))
    return { cwd, lastCall: 0 }
  })
}

/** Bun's `import()` runs a module outside its caller's async context, and so its timers too. `require` runs it inside. */
async function importInContext(specifier: string): Promise<Namespace> {
  try {
    const exports = require(toPath(specifier))
    if (types.isModuleNamespaceObject(exports)) return exports as Namespace
  } catch (error) {
    // A module with a top-level `await` has been started all the same, and the import waits for it.
    if (!getMessage(error).includes("require() async module")) throw error
  }
  return import(specifier)
}

function toPath(specifier: string): string {
  return specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier
}

/** OCP's own files stay, and a native addon cannot be loaded twice. */
function forget(files: string[]): void {
  for (const file of files) if (!isRuntime(file) && !file.endsWith(".node")) delete cache[file]
}

/** The outermost `node_modules` folder above a file. */
function findTreeRoot(file: string): string | undefined {
  const at = file.indexOf(NODE_MODULES)
  return at < 0 ? undefined : file.slice(0, at + NODE_MODULES.length)
}

/** The trees of the dependencies that are running now. graceful-fs asks for the folder only to fill a cache. */
function listTreesOnStack({ isOwn }: Source): string[] {
  const files = listFilesOnStack()
  if (files.some((file) => file.includes(`${NODE_MODULES}graceful-fs${path.sep}`))) return []
  return files.flatMap((file) => (isOwn(file) ? [] : (findTreeRoot(file) ?? [])))
}

/** The trees above a plugin file, once. The host has loaded them unobserved, so OCP must do so again to learn their ways. */
function takeUnseenTrees(folder: string): string[] {
  const seen = shared("v2.seen-trees.1", () => new Set<string>())
  const trees = new Set(Object.keys(cache).flatMap((file) => findTreeRoot(file) ?? []))
  const unseen = [...trees].filter((tree) => !seen.has(tree) && folder.startsWith(path.dirname(tree) + path.sep))
  for (const tree of unseen) seen.add(tree)
  return unseen
}

function listCached(trees: string[]): string[] {
  return Object.keys(cache).filter((file) => trees.some((tree) => file.startsWith(tree)))
}

function listFiles(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => path.join(folder, name))
}

function importsLazily(file: string): boolean {
  try {
    return LAZY_IMPORT.test(readFileSync(file.replace(QUERY, ""), "utf8"))
  } catch (error) {
    // It has been deleted since it was loaded.
    traceSwallowed("reading a plugin's file", error)
    return false
  }
}

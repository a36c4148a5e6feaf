// The background service of OpenCode 2.x runs every project in one process, whose working folder is the home folder.
// Classic plugins expect a process of their own, started in the project. This file knows which project the running code
// works for, and per-project/ makes paths and commands follow it.

import { AsyncLocalStorage } from "node:async_hooks"
import { getEntry, isPlain } from "../util/plain.ts"
import { shared, sharedSymbol } from "./shared-state.ts"

export interface Project {
  /** The project's folder, until one of its plugins calls `process.chdir`. */
  cwd: string
  /** When its plugins were last called, as a count of all calls. */
  lastCall: number
}

export interface Scope {
  /** Gives the project of some code, each time that code needs its working folder. Undefined means the real one. */
  (): Project | undefined
  /** The same for code that needs no folder, where the call above has effects. */
  peek?(): Project | undefined
}

/** A plugin's scripts, or the folder that it is installed in, and the projects that use this copy of its modules. */
export interface Owner {
  paths: string[]
  projects: Set<Project>
  /** The scope of the import that is under way. */
  importing?: Scope
}

export type Run = <T>(action: () => T) => T

/** The option that tells an adapted provider its project's folder. The host gives a factory nothing but its options. */
export const PROJECT_OPTION = sharedSymbol("project.1")

declare const Bun: { ModuleGraph?: { current?: object } }

const state = shared("v2.project-scopes.1", () => ({
  scope: new AsyncLocalStorage<Scope>(),
  asHost: AsyncLocalStorage.snapshot(),
  projects: new Map<string, { project: Project; scope: Scope }>(),
  owners: new Map<string, Owner>(),
  graphs: new WeakMap<object, Scope>(),
  hasGraphs: false,
  calls: 0,
  /** In a worker, the scope of all its code. */
  thread: undefined as Scope | undefined,
}))

/** Returns the function that runs a plugin's code, and all that the code starts, for one project. */
export function workIn(directory: string): Run {
  const { project, scope } = getScoped(directory)
  return (action) => {
    project.lastCall = ++state.calls
    return runIn(scope, action)
  }
}

export function getProject(directory: string): Project {
  return getScoped(directory).project
}

export function countProjects(): number {
  return state.projects.size
}

export function runIn<T>(scope: Scope, action: () => T): T {
  return state.scope.run(scope, action)
}

/** Runs the host's own code. It would otherwise carry the project along, into other sessions and into 2.x plugins. */
export const asHost: Run = (action) => state.asHost(action)

/** A copy of the host's API whose every function runs as the host's own code. */
export function boundToHost<T>(api: T): T {
  if (typeof api === "function") {
    return new Proxy(api, { apply: (own, self, args) => asHost(() => Reflect.apply(own as never, self, args)) })
  }
  if (!isPlain(api)) return api
  return Object.fromEntries(Object.entries(api).map(([name, member]) => [name, boundToHost(member)])) as T
}

/** The scope that the running code has inherited. This is cheap. */
export function inheritedScope(): Scope | undefined {
  const graph = state.hasGraphs ? Bun.ModuleGraph?.current : undefined
  return state.scope.getStore() ?? state.thread ?? (graph && state.graphs.get(graph))
}

/**
 * The scope of the running code. Bun drops the async context at the top level of a module that `import()` loads, and
 * in a generator that the host resumes, so code that has none is looked for on the call stack.
 */
export function currentScope(): Scope | undefined {
  const inherited = inheritedScope()
  if (inherited || !state.owners.size) return inherited
  const stack = listFilesOnStack().join("\n")
  const owners = [...state.owners.values()].filter(({ paths }) => paths.some((each) => stack.includes(each)))
  const [project] = owners.flatMap(({ projects }) => [...projects]).sort((a, b) => b.lastCall - a.lastCall)
  return owners.find(({ importing }) => importing)?.importing ?? (project && (() => project))
}

export function currentProject(): Project | undefined {
  return currentScope()?.()
}

/** The project of running code that needs no folder. */
export function peekProject(): Project | undefined {
  const scope = peekScope()
  return (scope?.peek ?? scope)?.()
}

/** The host calls this often, so the stack is read only during an import. */
export function peekScope(): Scope | undefined {
  const isImporting = (): boolean => [...state.owners.values()].some(({ importing }) => importing)
  return inheritedScope() ?? (isImporting() ? currentScope() : undefined)
}

/** The files of the running code and of its callers, without OCP's own. */
export function listFilesOnStack(): string[] {
  const frames = String(new Error().stack).matchAll(/^\s*at (?:.*? \()?(.+?):\d+(?::\d+)?\)?$/gm)
  return [...frames].map(([, file = ""]) => file).filter((file) => !isRuntime(file))
}

/** Each adapted package has a copy of the runtime, and so has the host plugin. */
export function isRuntime(file: string): boolean {
  return /[\\/]\.ocp(-entry)?[\\/]/.test(file)
}

/** The record by which `currentScope` knows one plugin's code. */
export function getCodeOwner(plugin: string): Owner {
  return getEntry(state.owners, plugin, () => ({ paths: [], projects: new Set<Project>() }))
}

/** Has all code of a `Bun.ModuleGraph` run in a scope. */
export function assignGraph(graph: object, scope: Scope): void {
  state.graphs.set(graph, scope)
  state.hasGraphs = true
}

/** Has all code of this thread work for one project. */
export function dedicateThread(directory: string): void {
  state.thread = getScoped(directory).scope
}

function getScoped(directory: string): { project: Project; scope: Scope } {
  const project = { cwd: directory, lastCall: 0 }
  return getEntry(state.projects, directory, () => ({ project, scope: () => project }))
}

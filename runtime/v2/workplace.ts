// The background service of OpenCode 2.x runs every project in one process, whose working folder is the home folder.
// Classic plugins expect a process of their own, started in the project.

import { AsyncLocalStorage } from "node:async_hooks"
import { createRequire } from "node:module"
import path from "node:path"
import type { Namespace } from "../module.ts"
import { shared } from "../shared.ts"

interface Workplace {
  /** The project that the running code works for. */
  project: AsyncLocalStorage<string>
  /** Where the process really is. */
  folder: string
  /** The imports that are under way. A module's top level runs outside its importer's async context. */
  imports: Set<Import>
}

interface Import {
  root: string
  /** What the module is told if it asks for the working folder. */
  folder: string
  asked?: boolean
}

const workplace = (): Workplace =>
  shared("v2.workplace.1", () => {
    const state: Workplace = { project: new AsyncLocalStorage(), folder: process.cwd(), imports: new Set() }
    const real = process.cwd.bind(process)
    process.cwd = () => state.project.getStore() ?? (state.imports.size ? importFolder(state) : undefined) ?? real()
    return state
  })

function importFolder({ imports }: Workplace): string | undefined {
  const { stack = "" } = new Error()
  const caller = [...imports].find(({ root }) => stack.includes(root))
  if (caller) caller.asked = true
  return caller?.folder
}

/**
 * Returns the function that runs a plugin's code for one project. `process.cwd()` gives that project in all that the
 * code starts. Relative paths are the system's to resolve, so they follow the project that was entered last.
 */
export function workIn(directory: string): <T>(action: () => T) => T {
  const state = workplace()
  return (action) => {
    if (state.folder !== directory) {
      try {
        process.chdir(directory)
        state.folder = directory
      } catch {
        // A project that has been deleted still has its plugins to dispose of.
      }
    }
    return state.project.run(directory, action)
  }
}

export interface Instances {
  /** The module, as the host's own import evaluated it. */
  first: Promise<Namespace>
  /** An instance of the module that no other project has, and that saw no other folder as its own. */
  for(directory: string): Promise<Namespace>
}

/** `root` is the folder whose modules are evaluated again for each project. Its dependencies stay shared. */
export function instancesOf(root: string, load: () => Promise<Namespace>): Instances {
  const { folder, imports } = workplace()
  const taken = shared("v2.instances", () => new WeakSet<Namespace>())
  const importAs = (running: Import): Promise<Namespace> => {
    imports.add(running)
    return load().finally(() => imports.delete(running))
  }
  const early: Import = { root, folder }
  const first = importAs(early)
  let queue: Promise<unknown> = Promise.resolve()

  async function next(directory: string): Promise<Namespace> {
    let module = await first
    if (taken.has(module) || (early.asked && early.folder !== directory)) {
      forget(root)
      module = await workIn(directory)(() => importAs({ root, folder: directory }))
    }
    taken.add(module)
    return module
  }

  return {
    first,
    for(directory) {
      const module = queue.then(() => next(directory))
      queue = module.catch(() => {})
      return module
    },
  }
}

/** In Bun, `require.cache` holds the ES modules too. */
function forget(root: string): void {
  const { cache } = createRequire(import.meta.url)
  const own = path.join(root, path.sep)
  const runtime = path.join(import.meta.dirname, path.sep)
  for (const file of Object.keys(cache)) {
    if (!file.startsWith(own) || file.startsWith(runtime)) continue
    if (!file.slice(own.length).split(path.sep).includes("node_modules")) delete cache[file]
  }
}

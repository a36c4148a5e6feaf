import { realpathSync } from "node:fs"
import path from "node:path"
import url from "node:url"
import { countProjects, currentProject, currentScope, inheritedScope } from "../project-cwd.ts"
import { type Callable, wrap } from "../wrap.ts"
import { inProject, rewriteArguments, rewritePaths, updateImports } from "./rewrite.ts"

declare const Bun: object

const { cwd: realCwd, chdir: realChdir } = process

export function patchWorkingFolder(): void {
  patchCwd()
  patchPwd()
  patchPaths()
  patchNativeCode()
}

/** The service of OpenCode 2.x stands in the home folder, and a plugin's `chdir` would move it and every other project. */
function patchCwd(): void {
  const cwd = (): string => currentProject()?.cwd ?? realCwd()
  // graceful-fs, which fs-extra loads, assigns a `cwd` that remembers its first answer. No project may be given that.
  let assigned = cwd
  Object.defineProperty(process, "cwd", {
    get: () => (inheritedScope() ? cwd : assigned),
    set(replacement: () => string) {
      if (!currentScope()) assigned = replacement
    },
  })
  process.chdir = (folder) => {
    const project = currentProject()
    // The closing dot makes a file fail with ENOTDIR, as `chdir` does.
    if (project) project.cwd = realpathSync(`${inProject(folder)}${path.sep}.`)
    else realChdir(folder)
  }
  updateImports("node:process", { cwd, chdir: process.chdir }, process)
}

/**
 * The service of OpenCode 2.x keeps the `PWD` of the terminal that started it, which is some other project. Bun takes
 * no getter on `process.env` itself, so the variable moves to the prototype.
 */
function patchPwd(): void {
  let assigned = process.env.PWD
  delete process.env.PWD
  const PWD = {
    enumerable: assigned !== undefined,
    get: () => currentProject()?.cwd ?? assigned,
    set(folder: string) {
      if (!currentScope()) assigned = folder
    },
  }
  Object.setPrototypeOf(process.env, Object.create(Object.getPrototypeOf(process.env), { PWD }))
}

/** Bun's `node:path` and `node:url` are native, and ask the system for the folder where Node's ask `process.cwd`. */
function patchPaths(): void {
  const isAbsolute = (part: unknown): boolean => typeof part === "string" && path.isAbsolute(part)
  rewriteArguments(path, "resolve", (parts) =>
    parts.some(isAbsolute) ? parts : [currentProject()?.cwd ?? "", ...parts],
  )
  rewriteArguments(path, "relative", (ends) => ends.map((end) => inProject(end === "" ? "." : end)))
  for (const holder of [url, Bun]) rewriteArguments(holder, "pathToFileURL", rewritePaths(0))
  rewriteArguments(Bun, "resolve", rewritePaths(1))
  rewriteArguments(Bun, "resolveSync", rewritePaths(1))
  updateImports("node:path", path)
  updateImports(`node:path/${path === path.win32 ? "win32" : "posix"}`, path)
  updateImports("node:url", url)
}

/**
 * Native code asks the system. So the process of OpenCode 2.x does stand in the project while a library that a plugin
 * has loaded is called, when no other script can run.
 */
function patchNativeCode(): void {
  const inRealFolder: ProxyHandler<Callable> = {
    apply: (original, self, args) => standInProject(() => Reflect.apply(original, self, args)),
    construct: (original, args, target) => standInProject(() => Reflect.construct(original, args, target)),
  }
  function wrapExports(exports: unknown): void {
    if (!currentScope()) return
    for (const name of Object.keys(exports ?? {})) wrap(exports as object, name, inRealFolder)
  }
  wrap(process, "dlopen", {
    apply(original, self, args) {
      Reflect.apply(original, self, args)
      wrapExports(args[0].exports)
    },
  })
  const ffi = process.getBuiltinModule("bun:ffi") as object
  wrap(ffi, "dlopen", {
    apply(original, self, args) {
      const library = standInProject(() => Reflect.apply(original, self, args)) as { symbols: object }
      wrapExports(library.symbols)
      return library
    },
  })
  updateImports("bun:ffi", ffi)
}

/** The native calls that are at work on threads of their own, and the folder to go back to after the last. */
const held = { calls: 0, home: "" }

function standInProject<T>(action: () => T): T {
  const [folder, before] = [currentProject()?.cwd, realCwd()]
  if (!folder || (folder === before && !held.calls)) return action()
  try {
    realChdir(folder)
  } catch {
    // A project that has been deleted still has its plugins to dispose of.
  }
  let stays = false
  try {
    const result = action()
    // Such a thread reads the folder later. With a second project open, it could find that one's.
    stays = result instanceof Promise && countProjects() === 1
    if (stays) holdFolder(result as Promise<unknown>, before)
    return result
  } finally {
    if (!stays) realChdir(before)
  }
}

function holdFolder(work: Promise<unknown>, before: string): void {
  if (!held.calls++) held.home = before
  const release = (): void => void (--held.calls || realChdir(held.home))
  work.then(release, release)
}

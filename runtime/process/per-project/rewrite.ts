import path from "node:path"
import { isRecord } from "../../util/plain.ts"
import { currentProject } from "../project-cwd.ts"
import { wrap } from "../wrap.ts"

/** Gives the arguments to call with. */
export type Rewrite = (args: unknown[]) => unknown[]

declare const Bun: { jest(file: string): { mock: { module(name: string, exports: () => object): void } } }

const URL_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i

/** A relative path, made absolute for the caller's project. It is not normalized, since `link/..` is the system's to resolve. */
export function inProject<T>(file: T): T | string | Buffer {
  const name = Buffer.isBuffer(file) ? file.toString() : file
  if (typeof name !== "string" || !name || path.isAbsolute(name) || URL_SCHEME.test(name)) return file
  const cwd = currentProject()?.cwd
  if (!cwd) return file
  const folder = cwd.endsWith(path.sep) ? cwd : cwd + path.sep
  return Buffer.isBuffer(file) ? Buffer.concat([Buffer.from(folder), file]) : folder + name
}

/** The rewrite for a function that takes paths in these positions. */
export function rewritePaths(...positions: number[]): Rewrite {
  return (args) => args.map((arg, at) => (positions.includes(at) ? inProject(arg) : arg))
}

/** Options whose `cwd`, missing or relative, is settled for the caller's project. Any other caller's stay the same object. */
export function withCwd(options: unknown): unknown {
  if (options !== undefined && options !== null && !isRecord(options)) return options
  const given = options?.cwd || undefined
  const cwd = given === undefined ? currentProject()?.cwd : inProject(given)
  return cwd === given ? options : { ...options, cwd }
}

export function rewriteArguments(holder: object | undefined, name: PropertyKey, rewrite: Rewrite): void {
  wrap(holder, name, {
    apply: (original, self, args) => Reflect.apply(original, self, rewrite(args)),
    construct: (original, args, target) => Reflect.construct(original, rewrite(args), target),
  })
}

/**
 * Shows a built-in module's patches to `import { name } from`. Bun copies those bindings when the host first imports the
 * module, and its `syncBuiltinESMExports` does nothing. `mock.module` is the one call that sets them.
 */
export function updateImports(name: string, exports: object, main: unknown = exports): void {
  Bun.jest(import.meta.filename).mock.module(name, () => ({ ...exports, default: main }))
}

/** Applies a patch to each function and class that opens a database, in `bun:sqlite` and `node:sqlite`. */
export function patchSqliteOpeners(patch: (holder: object | undefined, name: string) => void): void {
  const sqlite = process.getBuiltinModule("bun:sqlite") as { Database: object; default: object }
  patch(sqlite.Database, "open")
  patch(sqlite, "Database")
  sqlite.default = sqlite.Database
  updateImports("bun:sqlite", sqlite, sqlite.Database)

  const nodeSqlite = process.getBuiltinModule("node:sqlite")
  patch(nodeSqlite, "DatabaseSync")
  if (nodeSqlite) updateImports("node:sqlite", nodeSqlite)
}

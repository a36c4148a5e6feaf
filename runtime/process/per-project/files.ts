import fs from "node:fs"
import { promisify } from "node:util"
import { isRecord } from "../../util/plain.ts"
import {
  inProject,
  patchSqliteOpeners,
  type Rewrite,
  rewriteArguments,
  rewritePaths,
  updateImports,
  withCwd,
} from "./rewrite.ts"

declare const Bun: { Glob: { prototype: object }; Archive?: { prototype: object } }

const ONE_PATH = `access appendFile chmod chown createReadStream createWriteStream exists lchmod lchown lstat lutimes
  mkdir mkdtemp mkdtempDisposable open openAsBlob opendir readdir readFile readlink realpath rm rmdir stat statfs
  truncate unlink unwatchFile utimes watch watchFile writeFile`.split(/\s+/)

/** Where each function takes paths, by its name without `Sync`. A link's target is relative to the link, so it stays. */
const PATH_POSITIONS: Record<string, number[]> = {
  ...Object.fromEntries(ONE_PATH.map((name) => [name, [0]])),
  ...Object.fromEntries(["copyFile", "cp", "link", "rename"].map((name) => [name, [0, 1]])),
  symlink: [1],
}

/** The system resolves a relative path against the one folder of the OpenCode 2.x service, whoever gives it. */
export function patchFiles(): void {
  patchFs()
  patchBunFiles()
  patchSqlite()
}

function patchFs(): void {
  rewriteEveryForm("glob", ([pattern, options, ...rest]) =>
    typeof options === "function" ? [pattern, withCwd({}), options] : [pattern, withCwd(options), ...rest],
  )
  mapFsPaths(inProject)
}

function rewriteEveryForm(name: string, rewrite: Rewrite): void {
  rewriteArguments(fs, name, rewrite)
  rewriteArguments(fs, `${name}Sync`, rewrite)
  rewriteArguments(fs.promises, name, rewrite)
}

/** Passes every path that `node:fs` is given through `map`. */
export function mapFsPaths(map: (file: unknown) => unknown): void {
  const rewriteAt =
    (positions: number[]): Rewrite =>
    (args) =>
      args.map((arg, at) => (positions.includes(at) ? map(arg) : arg))
  for (const [name, positions] of Object.entries(PATH_POSITIONS)) rewriteEveryForm(name, rewriteAt(positions))
  for (const realpath of [fs.realpath, fs.realpathSync]) rewriteArguments(realpath, "native", rewriteAt([0]))
  Reflect.defineProperty(fs.exists, promisify.custom, { value: async (file: string) => fs.existsSync(file) })
  updateImports("node:fs", fs)
  updateImports("node:fs/promises", fs.promises)
}

/** `import { file } from "bun"` reads the global, so these need no more. */
function patchBunFiles(): void {
  for (const name of ["file", "write", "mmap"]) rewriteArguments(Bun, name, rewritePaths(0))
  rewriteArguments(Bun.Archive, "write", rewritePaths(0))
  rewriteArguments(Bun.Archive?.prototype, "extract", rewritePaths(0))
  for (const name of ["scan", "scanSync"]) {
    rewriteArguments(Bun.Glob.prototype, name, ([from]) => [withCwd(typeof from === "string" ? { cwd: from } : from)])
  }
  rewriteArguments(Bun, "build", ([config]) => {
    if (!isRecord(config) || !Array.isArray(config.entrypoints) || config.files) return [config]
    const { entrypoints, outdir, root } = config
    return [{ ...config, entrypoints: entrypoints.map(inProject), outdir: inProject(outdir), root: inProject(root) }]
  })
  // A Unix socket is a file too, unless it starts with a NUL. `node:net` and `node:http` call these.
  for (const name of ["listen", "connect", "serve"]) {
    rewriteArguments(Bun, name, ([options, ...rest]) => {
      const isFile = isRecord(options) && typeof options.unix === "string" && !options.unix.startsWith("\0")
      return [isFile ? { ...options, unix: inProject(options.unix) } : options, ...rest]
    })
  }
}

function patchSqlite(): void {
  // A buffer is a database's content, and SQLite has names of its own, such as `:memory:`.
  const rewrite: Rewrite = (args) =>
    typeof args[0] === "string" && !/^(:|file:)/.test(args[0]) ? rewritePaths(0)(args) : args
  patchSqliteOpeners((holder, name) => rewriteArguments(holder, name, rewrite))
}

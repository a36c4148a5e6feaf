import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { isInside } from "../loader/fs/files.ts"
import { OcpError } from "../profiles/error.ts"
import { supportedHosts } from "../profiles/index.ts"

export interface File {
  bytes: Buffer
  mode: number
}

/** Something in the package that the output lacks, or has in another form. */
export interface Remark {
  /** Relative to the package. */
  path: string
  message: string
}

const MAX_FILES = 50_000
const MAX_BYTES = 512 * 1024 * 1024

/** Dependencies, history, and the files in which people keep keys and MCP servers. */
const PRIVATE = /^(node_modules|\.git|\.npmrc|\.mcp\.json|\.envrc|\.env(\.(?!example$|sample$|template$).*)?)$/i
const HOST_CONFIGS = new Set(supportedHosts.flatMap((host) => host.config.projectFiles))

/** A plugin package. Every read goes through here, and none leaves the folder or touches a private file. */
export class Source {
  readonly root: string
  readonly changed: Remark[] = []
  readonly #left = new Map<string, Remark>()
  #files = 0
  #bytes = 0

  constructor(folder: string) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      const hint = "Give the folder of a plugin package. `ocp list --json` has the paths of those that are installed."
      throw new OcpError("OCP_NO_FOLDER", `${folder} is not a folder.`, hint)
    }
    this.root = realpathSync(folder)
  }

  get left(): Remark[] {
    return [...this.#left.values()]
  }

  leave(file: string, message: string): undefined {
    this.#left.set(`${file} ${message}`, { path: file, message })
  }

  has(file: string): boolean {
    return existsSync(path.resolve(this.root, file))
  }

  /** The real path of a file or folder. Undefined when it is missing, or must not be read, which is reported. */
  locate(file: string): string | undefined {
    const given = path.resolve(this.root, file)
    if (!this.#holds(given)) return this.leave(file, "it lies outside the package")
    if (!existsSync(given)) return undefined
    const real = realpathSync(given)
    if (!this.#holds(real)) return this.leave(file, "it is a link out of the package")
    const names = [given, real].flatMap((each) => path.relative(this.root, each).split(path.sep))
    const isPrivate = names.some((name) => PRIVATE.test(name) || HOST_CONFIGS.has(name))
    return isPrivate ? this.leave(file, "dependencies, secrets and host configs are never copied") : real
  }

  read(file: string): File | undefined {
    const real = this.locate(file)
    if (!real) return undefined
    const stats = statSync(real)
    if (!stats.isFile()) return undefined
    this.#count(0, stats.size)
    return { bytes: readFileSync(real), mode: stats.mode & 0o777 }
  }

  /** The files at or under a path, sorted. Links are followed, except those that lead back to where they start. */
  walk(file: string, above: string[] = []): string[] {
    const real = this.locate(file)
    if (!real) {
      if (above.length && !this.has(file)) this.leave(file, "it is a link to nothing")
      return []
    }
    this.#count(1, 0)
    const stats = statSync(real)
    if (stats.isFile()) return [file]
    if (!stats.isDirectory()) return this.leave(file, "it is not a regular file") ?? []
    if (above.some((folder) => folder === real || isInside(real, folder)))
      return this.leave(file, "it is a link that loops") ?? []
    return readdirSync(real)
      .sort()
      .flatMap((name) => this.walk(path.posix.join(file, name), [...above, real]))
  }

  #holds(file: string): boolean {
    return file === this.root || isInside(this.root, file)
  }

  #count(files: number, bytes: number): void {
    this.#files += files
    this.#bytes += bytes
    if (this.#files <= MAX_FILES && this.#bytes <= MAX_BYTES) return
    const message = `The skills and commands of ${this.root} are more than ${MAX_FILES} files or 512 MiB.`
    throw new OcpError("OCP_TOO_LARGE", message, "Take out of their folders what does not belong to them.")
  }
}

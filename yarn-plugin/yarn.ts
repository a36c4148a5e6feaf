import type * as Cli from "@yarnpkg/cli"
import type * as Core from "@yarnpkg/core"
import type * as FsLib from "@yarnpkg/fslib"
import type * as LibZip from "@yarnpkg/libzip"
import { type Contents, createContents, type Read } from "../loader/package/entry-points.ts"
import { build } from "../loader/project/embedded.ts"

interface Modules {
  "@yarnpkg/cli": typeof Cli
  "@yarnpkg/core": typeof Core
  "@yarnpkg/fslib": typeof FsLib
  "@yarnpkg/libzip": typeof LibZip
  "@yarnpkg/plugin-patch": { default: Core.Plugin }
}

export type Require = <Name extends keyof Modules>(name: Name) => Modules[Name]

/** The running Yarn's own modules, with what differs between 3 and 4 smoothed over. */
export interface Yarn
  extends Pick<typeof Core, "structUtils" | "LinkType" | "MessageName">,
    Pick<typeof FsLib, "ppath"> {
  isYarn3: boolean
  createZip(level: LibZip.ZipCompression): Promise<LibZip.ZipFS>
}

/**
 * A facade is `ocp:<build>`. An adapted package is `ocp:<what it wraps>#<build>`, spelled as Yarn's own `patch:` is.
 * With the build in every reference, a new OCP resolves anew and never meets an old zip in the cache.
 */
export const PROTOCOL = "ocp:"

export function loadYarn(require: Require): Yarn {
  const { structUtils, LinkType, MessageName, YarnVersion } = require("@yarnpkg/core")
  const [fslib, libzip] = [require("@yarnpkg/fslib"), require("@yarnpkg/libzip")]
  const isYarn3 = YarnVersion?.startsWith("3.") ?? false
  const { ZipFS } = isYarn3 ? (fslib as unknown as typeof LibZip) : libzip

  async function createZip(level: LibZip.ZipCompression): Promise<LibZip.ZipFS> {
    const file = fslib.ppath.join(await fslib.xfs.mktempPromise(), "ocp.zip" as FsLib.Filename)
    return new ZipFS(file, { create: true, level, ...(isYarn3 && { libzip: await libzip.getLibzipPromise() }) })
  }
  return { structUtils, LinkType, MessageName, ppath: fslib.ppath, isYarn3, createZip }
}

/** The range or reference of an adapted package, from the descriptor or locator of the published one. */
export function wrap({ structUtils }: Yarn, source: string): string {
  return structUtils.makeRange({ protocol: PROTOCOL, source, selector: build, params: null })
}

/** The other way. Null for a facade. */
export function unwrap({ structUtils }: Yarn, range: string): string | null {
  return structUtils.parseRange(range).source
}

/** Lends a package's files to `use`, and releases them afterwards. */
export async function withFiles<T>(
  { ppath }: Yarn,
  locator: Core.Locator,
  options: Core.FetchOptions,
  use: (contents: Contents, fetched: Core.FetchResult) => T | Promise<T>,
): Promise<T> {
  const fetched = await options.fetcher.fetch(locator, options)
  const { packageFs, prefixPath } = fetched
  const read: Read = (file) => {
    const at = ppath.join(prefixPath, file as FsLib.PortablePath)
    return packageFs.existsSync(at) && packageFs.statSync(at).isFile() ? packageFs.readFileSync(at, "utf8") : undefined
  }
  const list = (folder: string): string[] => {
    const at = ppath.join(prefixPath, folder as FsLib.PortablePath)
    return packageFs.lstatSync(at).isDirectory() ? packageFs.readdirSync(at) : []
  }
  try {
    return await use(createContents(read, list), fetched)
  } finally {
    fetched.releaseFs?.()
  }
}

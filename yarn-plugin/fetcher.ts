import type { Fetcher, FetchOptions, FetchResult, Locator } from "@yarnpkg/core"
import type { PortablePath } from "@yarnpkg/fslib"
import type { ZipFS } from "@yarnpkg/libzip"
import { type Files, formatJson, under } from "../loader/fs/files.ts"
import { buildFacadeFiles, pickFiles } from "../loader/package/assets.ts"
import type { Contents } from "../loader/package/entry-points.ts"
import { inspectPackage } from "../loader/package/inspect.ts"
import { planPackage } from "../loader/package/plan.ts"
import { isForHosts } from "../loader/package/recognize.ts"
import { build, loadEmbeddedAssets } from "../loader/project/embedded.ts"
import { PROTOCOL, unwrap, withFiles, type Yarn } from "./yarn.ts"

/** The time that Yarn gives every file in its own zips. The lockfile's checksum covers it. */
const SAFE_TIME = 456789000

/** Adapts a plugin inside a zip of its own, so no script has to run and the published zip keeps its bytes. */
export function createFetcher(yarn: Yarn): new () => Fetcher {
  const { structUtils, ppath } = yarn

  async function buildZip(locator: Locator, options: FetchOptions): Promise<ZipFS> {
    const zip = await yarn.createZip(options.project.configuration.get("compressionLevel"))
    const folder = ppath.resolve("/" as PortablePath, structUtils.getIdentVendorPath(locator))
    const source = unwrap(yarn, locator.reference)
    zip.mkdirpSync(folder)
    const copyPublished = async (contents: Contents, { packageFs, prefixPath }: FetchResult): Promise<Files> => {
      await zip.copyPromise(folder, prefixPath, { baseFs: packageFs, stableSort: true })
      return listEntries(contents)
    }
    const files = source
      ? await withFiles(yarn, structUtils.parseLocator(source, true), options, copyPublished)
      : buildFacadeFiles(loadEmbeddedAssets(), structUtils.stringifyIdent(locator))

    for (const [name, text] of Object.entries(files)) {
      const file = ppath.join(folder, name as PortablePath)
      zip.mkdirpSync(ppath.dirname(file))
      zip.writeFileSync(file, text)
    }
    for (const file of zip.getAllFiles()) if (file !== "/") zip.lutimesSync(file, SAFE_TIME, SAFE_TIME)
    return zip
  }

  return class implements Fetcher {
    supports = ({ reference }: Locator): boolean => reference.startsWith(PROTOCOL)
    getLocalPath = (): null => null

    async fetch(locator: Locator, options: FetchOptions): Promise<FetchResult> {
      const expected = options.checksums.get(locator.locatorHash) ?? null
      const [packageFs, releaseFs, checksum] = await options.cache.fetchPackageFromCache(locator, expected, {
        onHit: () => options.report.reportCacheHit(locator),
        onMiss: () => options.report.reportCacheMiss(locator),
        loader: () => buildZip(locator, options),
        ...options.cacheOptions,
      })
      return { packageFs, releaseFs, prefixPath: structUtils.getIdentVendorPath(locator), checksum }
    }
  }
}

function listEntries(contents: Contents): Files {
  if (!isForHosts(contents.read)) return {}
  const settings = { providerShim: true, inProject: true }
  const { manifest, entries, runtimeFolder } = planPackage(inspectPackage(contents.read), contents, build, settings)
  const runtime = under(runtimeFolder, pickFiles(loadEmbeddedAssets(), "runtime"))
  return { ...runtime, ...entries, "package.json": formatJson(manifest) }
}

// The heavy half of the host plugin, loaded only when there is something to adapt.

import { existsSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { memoize } from "es-toolkit/function"
import { supportedHosts } from "../../../profiles/index.ts"
import type { Origin } from "../../../runtime/plugin/context.ts"
import type { Tree } from "../../cache/layout.ts"
import { readText } from "../../fs/files.ts"
import { apply, inspectFolder } from "../../package/apply.ts"
import { type Assets, readAssets } from "../../package/assets.ts"
import { findDialect } from "../../package/dialect.ts"
import { findDifferences } from "../../package/differences.ts"
import { toExportsMap } from "../../package/entry-points.ts"
import { createScan } from "../../package/imports.ts"
import { inspectPackage } from "../../package/inspect.ts"
import type { Manifest, Settings } from "../../package/manifest.ts"
import { toOrigin } from "../../package/origin.ts"
import { findTies } from "../../package/ties.ts"

export { stayListed } from "./stay-listed.ts"

/** A plugin that is loaded from where it lies, with no entry of OCP's in front of it. */
export interface FilePlugin {
  origin: Origin
  root: string
  /** The module to import. */
  file: string
  /** It is one file, and no folder or package. */
  isFile: boolean
  /** The plugin's own scripts, and the bare specifiers that they import. */
  scripts: string[]
  imports: string[]
  /** Whether a classic host finds that module. It passes over a package that has only `exports["."]`. */
  hasClassicEntry: boolean
}

const readAssetsOnce: (folder: string) => Assets = memoize(readAssets)

export function adapt(tree: Tree, assets: string, settings: Settings): void {
  apply(tree.package, readAssetsOnce(assets), { ...settings, tree: tree.root })
}

export function describe(target: string, name: string, settings: Settings): FilePlugin {
  const real = realpathSync(target)
  const inspected = statSync(real).isDirectory() ? inspectAnyFolder(real) : undefined
  const file = inspected ? path.join(real, inspected.points.plugin) : real
  const disk = path.parse(file).root
  const read = memoize((each: string) => readText(disk + each))
  const scan = createScan(read)
  const start = path.relative(disk, file).replaceAll("\\", "/")
  const imports = scan.imports([start])
  const scripts = scan.files(start).map((each) => path.join(disk, each))

  // A lone file has no manifest. What its text mentions, in a type import for one, stands in for that.
  const text = readText(file) ?? ""
  const mentioned = supportedHosts.map((host) => host.nativePlugin).filter((api) => text.includes(api))
  const manifest: Manifest = inspected?.manifest ?? {
    devDependencies: Object.fromEntries(mentioned.map((api) => [api, "*"])),
  }
  const writtenFor = findDialect(imports, manifest, () => scripts.map(readText).join("\n"))
  const sources = scan.files(start).map((each) => read(each) ?? "")
  const ties = inspected?.ties ?? findTies(sources)
  const differences = inspected?.differences ?? findDifferences(sources, writtenFor.dialect)
  return {
    origin: toOrigin({ manifest: { ...manifest, name }, ...writtenFor, ties, differences }, settings),
    root: inspected ? real : path.dirname(real),
    file,
    isFile: !inspected,
    scripts,
    imports: [...imports],
    hasClassicEntry: !manifest.exports || !!manifest.main || !!toExportsMap(manifest)?.["./server"],
  }
}

function inspectAnyFolder(folder: string): ReturnType<typeof inspectPackage> {
  if (existsSync(path.join(folder, "package.json"))) return inspectFolder(folder)
  return inspectPackage((file) => (file === "package.json" ? "{}" : readText(path.join(folder, file))))
}

// The heavy half of the resident, loaded only when there is something to adapt.

import { existsSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { supportedHosts } from "../../../profiles/index.ts"
import type { Origin } from "../../../runtime/plugin/context.ts"
import type { Tree } from "../../cache/layout.ts"
import { readText } from "../../fs/files.ts"
import { apply, surveyFolder } from "../../package/apply.ts"
import { type Kit, readKit } from "../../package/assets.ts"
import { findDialect } from "../../package/dialect.ts"
import { toExportsMap } from "../../package/entry-points.ts"
import { createScan, remembering } from "../../package/imports.ts"
import { inspectPackage } from "../../package/inspect.ts"
import type { Manifest, Settings } from "../../package/manifest.ts"
import { toOrigin } from "../../package/origin.ts"

export { stayListed } from "./stay-listed.ts"

/** A plugin that is loaded from where it lies, with no entry of OCP's in front of it. */
export interface Loose {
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

const kitAt: (folder: string) => Kit = remembering(readKit)

export function adapt(tree: Tree, kit: string, settings: Settings): void {
  apply(tree.package, kitAt(kit), { ...settings, tree: tree.root })
}

/** Reads a plugin file, or a folder that holds one, without running it. */
export function describe(target: string, name: string, settings: Settings): Loose {
  const real = realpathSync(target)
  const survey = statSync(real).isDirectory() ? surveyOfFolder(real) : undefined
  const file = survey ? path.join(real, survey.points.plugin) : real
  const disk = path.parse(file).root
  const scan = createScan(remembering((each) => readText(disk + each)))
  const start = path.relative(disk, file).replaceAll("\\", "/")
  const imports = scan.imports([start])

  const scripts = scan.files(start).map((each) => path.join(disk, each))

  // A lone file has no manifest. What its text mentions, in a type import for one, stands in for that.
  const text = readText(file) ?? ""
  const mentioned = supportedHosts.map((host) => host.nativePlugin).filter((api) => text.includes(api))
  const manifest: Manifest = survey?.manifest ?? {
    devDependencies: Object.fromEntries(mentioned.map((api) => [api, "*"])),
  }
  const writtenFor = findDialect(imports, manifest, () => scripts.map(readText).join("\n"))
  return {
    origin: toOrigin({ manifest: { ...manifest, name }, ...writtenFor }, settings),
    root: survey ? real : path.dirname(real),
    file,
    isFile: !survey,
    scripts,
    imports: [...imports],
    hasClassicEntry: !manifest.exports || !!manifest.main || !!toExportsMap(manifest)?.["./server"],
  }
}

function surveyOfFolder(folder: string): ReturnType<typeof inspectPackage> {
  if (existsSync(path.join(folder, "package.json"))) return surveyFolder(folder)
  return inspectPackage((file) => (file === "package.json" ? "{}" : readText(path.join(folder, file))))
}

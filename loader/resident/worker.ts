// The heavy half of the resident, loaded only when there is something to adapt.

import { existsSync, realpathSync, statSync } from "node:fs"
import path from "node:path"
import { supportedHosts } from "../../profiles/index.ts"
import type { Origin } from "../../runtime/guest.ts"
import { apply, surveyFolder } from "../apply.ts"
import type { Tree } from "../cache.ts"
import { readText } from "../files.ts"
import { type Kit, readKit } from "../kit.ts"
import type { Settings } from "../manifest.ts"
import { originOf } from "../origin.ts"
import { remembering, scanOf } from "../scan.ts"
import { dialectOf, surveyOf } from "../survey.ts"

export { stayListed } from "./stay-listed.ts"

/** A plugin that is loaded from where it lies, with no entry of OCP's in front of it. */
export interface Loose {
  origin: Origin
  root: string
  /** The module to import. */
  file: string
  /** The plugin's own scripts, and the bare specifiers that they import. */
  scripts: string[]
  imports: string[]
  /** Whether its text or manifest names one of OpenCode's own plugin APIs. */
  namesApi: boolean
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
  const scan = scanOf(remembering((each) => readText(disk + each)))
  const start = path.relative(disk, file).replaceAll("\\", "/")
  const imports = scan.imports([start])

  // A lone file has no manifest. What its text mentions, in a type import for one, stands in for that.
  const text = readText(file) ?? ""
  const mentioned = supportedHosts.map((host) => host.nativePlugin).filter((api) => text.includes(api))
  const manifest = survey?.manifest ?? { devDependencies: Object.fromEntries(mentioned.map((api) => [api, "*"])) }
  const dialect = dialectOf(imports, manifest)
  return {
    origin: originOf({ manifest: { ...manifest, name }, dialect }, settings),
    root: survey ? real : path.dirname(real),
    file,
    scripts: scan.files(start).map((each) => path.join(disk, each)),
    imports: [...imports],
    namesApi: dialect !== "native" && mentioned.length > 0,
  }
}

function surveyOfFolder(folder: string): ReturnType<typeof surveyOf> {
  if (existsSync(path.join(folder, "package.json"))) return surveyFolder(folder)
  return surveyOf((file) => (file === "package.json" ? "{}" : readText(path.join(folder, file))))
}

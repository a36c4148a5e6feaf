import { posix } from "node:path"
import { memoize } from "es-toolkit/function"
import { opencode } from "../../profiles/index.ts"
import { toPackageName } from "../../runtime/config/spec.ts"
import type { Tie } from "../../runtime/process/ties/callers.ts"
import type { UsedDifference } from "../../runtime/report/differences.ts"
import { isRecord, texts } from "../../runtime/util/plain.ts"
import { isFacade } from "./assets.ts"
import { findDialect, type WrittenFor } from "./dialect.ts"
import { findDifferences } from "./differences.ts"
import { type EntryPoints, findEntryPoints, type Read } from "./entry-points.ts"
import { createScan } from "./imports.ts"
import { type Manifest, parseManifest, toPublished } from "./manifest.ts"
import { findTies } from "./ties.ts"

/** What a package's files say about it, as it was published. */
export interface PackageInfo extends WrittenFor {
  /** The text of its package.json. */
  original: string
  manifest: Manifest
  points: EntryPoints
  ties: Tie[]
  differences: UsedDifference[]
  /** It is the Effect flavour of Promise v2, which OCP leaves to the host. */
  usesEffect: boolean
  /** The names that its root exports, where they can be seen. */
  rootExports?: string[]
  /** The facades that its code imports, declared or not. */
  facades: string[]
  /** The packages that its code imports and that the real API would have installed, with the versions it pins. */
  implicitDependencies: Record<string, string>
}

const IMPLICIT_DEPENDENCIES = { zod: "4.1.8", effect: "4.0.0-beta.83", "@ai-sdk/provider": "3.0.8" }
const IMPLICIT_DEPENDENCIES_2X = {
  ...IMPLICIT_DEPENDENCIES,
  effect: "4.1.0",
  "@opencode/schema": "2.3.0",
  "@opencode/ai": "2.3.0",
}

/** Runs none of the package's code. `label` is how errors name its package.json. */
export function inspectPackage(readFile: Read, label = "package.json"): PackageInfo {
  // Probing for a file and lexing it both read it, and a bundled plugin runs to megabytes.
  const read = memoize(readFile)
  const original = toPublished(read("package.json") ?? "", label)
  const manifest = parseManifest(original, label)
  const points = findEntryPoints(manifest, read)
  const { plugin, pluginOn2x, root, tui } = points

  const scan = createScan(read)
  const readScripts = (entry: string): string[] => scan.files(entry).map((file) => read(file) ?? "")
  const imports = scan.imports([plugin, pluginOn2x])
  const scripts = readScripts(plugin)
  const { dialect, forks } = findDialect(imports, manifest, () => scripts.join("\n"))
  const packages = new Set([...scan.imports([plugin, pluginOn2x, root ?? plugin, tui ?? plugin])].map(toPackageName))
  const implicitDependencies = Object.entries(dialect === "2.x" ? IMPLICIT_DEPENDENCIES_2X : IMPLICIT_DEPENDENCIES)
  return {
    original,
    manifest,
    points,
    dialect,
    forks,
    ties: findTies(scripts, () => listCommandFiles(manifest, read).flatMap(readScripts)),
    differences: findDifferences(scripts, dialect),
    usesEffect: [...imports].some((specifier) => specifier.startsWith(`${opencode.nativePlugin}/v2/effect`)),
    rootExports: root === undefined ? undefined : scan.exports(root),
    facades: [...packages].filter(isFacade),
    implicitDependencies: Object.fromEntries(implicitDependencies.filter(([name]) => packages.has(name))),
  }
}

/** The files of the package's `bin`, as far as they lie inside it. */
function listCommandFiles({ bin }: Manifest, read: Read): string[] {
  const files = (texts(isRecord(bin) ? Object.values(bin) : [bin]) ?? []).map((file) => posix.join(".", file))
  return files.filter((file) => !file.startsWith("..") && read(file) !== undefined)
}

import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import path from "node:path"
import { memoize } from "es-toolkit/function"
import { readModifiedTime, readText, toRelative } from "../loader/fs/files.ts"
import { hasTypes, isFacade } from "../loader/package/assets.ts"
import { type Manifest, readManifest } from "../loader/package/manifest.ts"
import { adaptFully, insideManager } from "../loader/project/adapt.ts"
import { build, loadEmbeddedAssets } from "../loader/project/embedded.ts"
import { isFromRegistry, writeProjectFiles } from "../loader/project/folder.ts"
import { needsEntries } from "../loader/project/installed.ts"
import { findPnpmLockfile, PNPM_LOCKFILE } from "../loader/project/members.ts"
import { splitSpec } from "../runtime/config/spec.ts"
import { listDeployedFolders, listDeployedIds, noteDeploy, takeDeployNote } from "./deploy.ts"
import { APPLY_FOLDER, APPLY_PACKAGE, buildLocalPackages, locateFacade } from "./local-packages.ts"
import { FIELDS, findMember, listMembers, restoreRanges } from "./workspace.ts"

/** A manifest as pnpm shows it to a hook. One from a registry has `dist`, and may lack `keywords`. */
export interface PnpmManifest extends Manifest {
  peerDependenciesMeta?: Record<string, unknown>
  dist?: unknown
}

export interface PnpmConfig {
  ignoreScripts?: boolean
  extraEnv?: Record<string, string>
  allowBuilds?: Record<string, unknown>
}

export interface OwnHooks {
  readPackage(manifest: PnpmManifest): PnpmManifest
  updateConfig<Config extends PnpmConfig>(config: Config): Config
}

/** pnpm 9 to 11 load a pnpmfile into their own process. pnpm 12 is native, and kills the Node that it starts for one. */
const seesExit = process.argv.length > 1

const getMembers = memoize(listMembers)

export function createHooks(root: string): OwnHooks {
  /** The members that name the API themselves, by folder, with their manifests as the user wrote them. */
  const members = new Map<string, Manifest>()
  let isDeploy: boolean | undefined

  // A frozen install resolves nothing, and the project may have kept only its pnpmfile and its lockfile.
  if (readText(path.join(root, PNPM_LOCKFILE))?.includes("file:.ocp/")) provide(root)
  if (seesExit) {
    process.once("exit", (code) => {
      for (const [folder, written] of members) restoreRanges(folder, written)
      if (code !== 0) return
      for (const folder of listDeployedFolders(root).filter(hasWrittenTree))
        adaptFully(folder, loadEmbeddedAssets, insideManager)
      if (!hasWrittenTree(root) && !process.argv.some((word) => /^(i|install|rebuild)$/.test(word))) return
      if (hasAddedApi()) installAgain(root)
      else applyAtExit(root)
    })
  }

  /** The lockfile makes a package's range relative, and keeps a member's as it is written. */
  function toRange(folder: string, member?: string): string {
    provide(root)
    const target = path.join(root, folder)
    // `pnpm deploy --legacy` on 12 would follow a member's relative path from the deployed folder.
    return `file:${member && !isDeploy ? toRelative(member, target) : target}`
  }

  function readPackage(manifest: PnpmManifest): PnpmManifest {
    isDeploy ??= !seesExit && takeDeployNote()
    const namesApi = FIELDS.some((field) => Object.keys(manifest[field] ?? {}).some(isFacade))
    if (!namesApi && !needsEntries(manifest, true)) return manifest
    const member = manifest.dist || isFacade(manifest.name ?? "") ? undefined : findMember(getMembers(root), manifest)
    if (member && namesApi && !members.has(member)) members.set(member, readManifest(member) ?? {})

    for (const field of FIELDS.filter((each) => member || each !== "devDependencies")) {
      for (const [name, range] of Object.entries(manifest[field] ?? {})) {
        if (!isFacade(name) || !isFromRegistry(range) || (member && !hasTypes(name))) continue
        delete manifest[field]?.[name]
        delete manifest.peerDependenciesMeta?.[name]
        const target = field !== "peerDependencies" ? field : member ? "devDependencies" : "dependencies"
        manifest[target] = { ...manifest[target], [name]: toRange(locateFacade(name), member) }
      }
    }
    if (!member && needsEntries(manifest, true))
      manifest.dependencies = { ...manifest.dependencies, [APPLY_PACKAGE]: toRange(APPLY_FOLDER) }
    return manifest
  }

  return { readPackage, updateConfig: (config) => updateConfig(config, root) }
}

function applyAtExit(root: string): void {
  // Without the apply package in the lockfile, no transitive package looked like a plugin.
  const directOnly = findPnpmLockfile(root)?.includes(APPLY_PACKAGE) === false
  adaptFully(root, loadEmbeddedAssets, insideManager, { directOnly })
}

function updateConfig<Config extends PnpmConfig>(config: Config, root: string): Config {
  if (config.ignoreScripts && !seesExit && /^(install|add|update|ci)$/.test(config.extraEnv?.npm_command ?? "")) {
    const advice = "Run `pnpm rebuild`, or leave it to OCP's own plugin (`ocp setup`)."
    console.error(`ocp: scripts are ignored, so this install adapts no plugin. ${advice}`)
  }
  const isDeploy = config.extraEnv?.npm_command === "deploy" || process.argv.includes("deploy")
  if (!seesExit) noteDeploy(isDeploy)
  const ids = [`file:${APPLY_FOLDER}`, ...(isDeploy ? listDeployedIds(root) : [])]
  const allowed = Object.fromEntries(ids.map((id) => [`${APPLY_PACKAGE}@${id}`, !seesExit]))
  return {
    ...config,
    allowBuilds: { ...config.allowBuilds, ...allowed },
    // Either would carry one project's entries into the store, and from there into others.
    enableGlobalVirtualStore: false,
    ...(!seesExit && { sideEffectsCache: false }),
  }
}

/** Writes the local packages, unless those of this build are there. */
function provide(root: string): void {
  if (readManifest(path.join(root, APPLY_FOLDER))?.version?.endsWith(build)) return
  writeProjectFiles(root, buildLocalPackages(readFileSync(__filename, "utf8"), loadEmbeddedAssets()))
}

/** The exit handler also sees `pnpm run` and `pnpm list`. Some file systems keep times to two seconds only. */
function hasWrittenTree(root: string): boolean {
  return readModifiedTime(path.join(root, "node_modules/.modules.yaml")) > performance.timeOrigin - 2_000
}

/** pnpm 9 and 10 show no hook what `add` is given, so they lock the real API, which a frozen install then refuses. */
function hasAddedApi(): boolean {
  const words = process.argv.slice(2)
  return (
    words.some((word) => /^(add|i|install)$/.test(word)) && words.some((word) => hasTypes(splitSpec(word).name ?? ""))
  )
}

function installAgain(root: string): void {
  const args = [process.argv[1] as string, "install", "--no-frozen-lockfile"]
  const flags = process.argv.filter((word) => /^--(ignore-scripts|lockfile-only|offline|silent)$/.test(word))
  process.exitCode = spawnSync(process.execPath, [...args, ...flags], { cwd: root, stdio: "inherit" }).status ?? 1
}

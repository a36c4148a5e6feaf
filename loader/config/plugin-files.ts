import { realpathSync, statSync } from "node:fs"
import path from "node:path"
import type { HostProfile } from "../../profiles/types.ts"
import { type Place, scannedFolders } from "../../runtime/config/layers.ts"
import { attempt, isInside, listPaths, readText } from "../fs/files.ts"
import { locateHostPlugin, readState } from "./host-plugin-state.ts"

export type LocalKind = "plugin" | "tool"

/** OCP's own plugin file, in a folder that the host scans. */
export const STANDBY_FILE: string = path.join("plugin", "ocp-standby.js")

const RELATIVE_PATH = /(?<=["'])\.\.?\/[^"'\n]*(?=["'])/g

/** The `{plugin,plugins}/*.{ts,js}` or `{tool,tools}/*.{ts,js}` of the folders that the host scans. */
export function listScannedFiles(host: HostProfile, place: Place, kind: LocalKind): string[] {
  return scannedFolders(host, place).flatMap(({ folder }) => listScripts(folder, kind))
}

/** The folders whose files only the host plugin loads: those that `--from` brought, then the project's `.opencode`. */
export function listCompatFolders(host: HostProfile, place: Place): string[] {
  const dots = host.paths.compatProjectDirs
  const inProject = dots ? scannedFolders(host, place, dots).filter(({ scope }) => scope === "project") : []
  return [...new Set([...listBroughtFolders(host, place), ...inProject.map(({ folder }) => folder)])]
}

/** The files that OpenCode 1.x would load here and this host does not. Where the host has its own copy, that one wins. */
export function listSkippedFiles(host: HostProfile, place: Place, kind: LocalKind): string[] {
  const compat = listCompatFolders(host, place).flatMap((folder) => listScripts(folder, kind))
  if (kind === "tool" && !host.capabilities.localToolScan)
    return host.capabilities.scansDotOpencode ? [...compat, ...listScannedFiles(host, place, kind)] : compat
  if (!compat.length) return []

  const brought = listBroughtFolders(host, place)
  const own = scannedFolders(host, place).flatMap(({ scope, folder }) => {
    const project = scope === "project" ? path.dirname(folder) : undefined
    return listScripts(folder, kind).map((file) => ({ file, project }))
  })
  return compat.filter((file) => {
    const folder = path.join(file, "../..")
    const project = brought.includes(folder) ? undefined : path.dirname(folder)
    // A namesake in the same project folder, or in another global one, is taken for a port. Tools are known by their
    // file's name, and a project's tool replaces a global one.
    const replaces = (other: (typeof own)[number]): boolean =>
      other.project === project || (kind === "tool" && !project) || isCopy(file, other.file)
    return !own.some(
      (other) =>
        realpathSync(other.file) === realpathSync(file) || (getStem(other.file) === getStem(file) && replaces(other)),
    )
  })
}

export function getStem(file: string): string {
  return path.parse(file).name
}

export function listScripts(folder: string, kind: LocalKind): string[] {
  const files = [kind, `${kind}s`].flatMap((each) => listPaths(path.join(folder, each)).sort())
  const standby = path.join(folder, STANDBY_FILE)
  return files.filter(
    (file) => /(?<!\.d)\.[jt]s$/.test(file) && file !== standby && attempt(() => statSync(file).isFile()),
  )
}

/** Those that `ocp install --from` has brought for this project. */
export function listBroughtFolders(host: HostProfile, { cwd, env }: Place): string[] {
  const { brought = [] } = readState(locateHostPlugin(host, env)) ?? {}
  const here = brought.filter(({ project }) => !project || project === cwd || isInside(project, cwd))
  return here.map(({ folder }) => folder)
}

/** Whether two scripts have the same text, and so do the files that they name. A short one may only re-export another. */
function isCopy(first: string, second: string, seen = new Set<string>()): boolean {
  if (seen.has(first)) return true
  seen.add(first)
  const text = readText(first)
  if (text !== readText(second)) return false
  return (text?.match(RELATIVE_PATH) ?? []).every((name) => {
    const stem = name.replace(/\.js$/, "")
    const spellings = [name, ...[".ts", ".js", "/index.ts", "/index.js"].map((ending) => stem + ending)]
    return spellings.every((each) => isCopy(path.join(first, "..", each), path.join(second, "..", each), seen))
  })
}

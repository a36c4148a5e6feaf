import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import type { HostProfile } from "../profiles/types.ts"
import { type Place, scannedFolders } from "../runtime/config-layers.ts"
import { namesIn } from "./files.ts"

export type LocalKind = "plugin" | "tool"

/** The `{plugin,plugins}/*.{ts,js}` or `{tool,tools}/*.{ts,js}` of the folders that the host scans. */
export function ownFiles(host: HostProfile, place: Place, kind: LocalKind): string[] {
  return scannedFolders(host, place).flatMap(({ folder }) => scriptsIn(folder, kind))
}

/** The project's `.opencode` folders, on a host that does not scan them. */
export function compatFolders(host: HostProfile, place: Place): string[] {
  const dots = host.paths.compatProjectDirs
  return dots
    ? scannedFolders(host, place, dots).flatMap(({ scope, folder }) => (scope === "project" ? folder : []))
    : []
}

/** The files that OpenCode 1.x would load here and this host does not. Where the host has its own copy, that one wins. */
export function skippedFiles(host: HostProfile, place: Place, kind: LocalKind): string[] {
  const compat = compatFolders(host, place).flatMap((folder) => scriptsIn(folder, kind))
  if (kind === "tool" && !host.capabilities.localToolScan)
    return host.capabilities.scansDotOpencode ? ownFiles(host, place, kind) : compat
  if (!compat.length) return []
  const own = ownFiles(host, place, kind)
  const taken = new Set([...own.map(stemOf), ...own.map((file) => realpathSync(file))])
  return compat.filter((file) => !taken.has(stemOf(file)) && !taken.has(realpathSync(file)))
}

export function stemOf(file: string): string {
  return path.parse(file).name
}

function scriptsIn(folder: string, kind: LocalKind): string[] {
  const files = [kind, `${kind}s`].flatMap((each) =>
    namesIn(path.join(folder, each))
      .sort()
      .map((name) => path.join(folder, each, name)),
  )
  return files.filter((file) => /(?<!\.d)\.[jt]s$/.test(file) && existsSync(file))
}

import type { HostProfile } from "../../profiles/types.ts"
import { toExportsMap } from "../package/entry-points.ts"
import type { Manifest } from "../package/manifest.ts"

/**
 * A classic host lists a plugin's TUI half apart, in files that it finds and merges as it does its main config.
 * This is the profile by which they are read and edited. OpenCode 2.x finds the half by itself, and has none.
 */
export function toTuiProfile(host: HostProfile): HostProfile | undefined {
  const files = host.config.tuiFiles
  if (!files) return undefined
  const config = { ...host.config, projectFiles: files, dotFiles: files, newFile: files[0], lastListWins: false }
  return { ...host, envPrefix: `${host.envPrefix}_TUI`, configFiles: files, config }
}

export function hasTuiHalf(manifest: Manifest | undefined): boolean {
  return Boolean(manifest && (toExportsMap(manifest)?.["./tui"] || manifest["oc-themes"]))
}

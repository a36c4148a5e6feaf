import type { Files } from "../loader/files.ts"
import type { Kit } from "../loader/kit.ts"

/** Builds the installer hooks, by their paths under `dist/`. */
export async function buildHooks(_kit: Kit): Promise<Files> {
  return {}
}

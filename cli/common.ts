import { fileURLToPath } from "node:url"
import { InvalidArgumentError, Option } from "commander"
import { openHostVersions } from "../loader/commands/host-version.ts"
import { type Assets, readAssets } from "../loader/package/assets.ts"
import { profileOf, profiles } from "../profiles/index.ts"
import { type FoundHost, findHosts } from "../profiles/installed.ts"
import type { HostProfile } from "../profiles/types.ts"

export interface HostOptions {
  host?: HostProfile[]
}

/** Every chunk of the built command lies in `dist/`, beside the assets. */
export const ASSETS_FOLDER: string = fileURLToPath(new URL("kit", import.meta.url))

export const versions: ReturnType<typeof openHostVersions> = openHostVersions(process.env)

export function loadAssets(): Assets {
  return readAssets(ASSETS_FOLDER)
}

export const DRY_RUN_OPTION = new Option("--dry-run", "show what would change, and change nothing")
export const JSON_OPTION = new Option("--json", "print JSON")

export function createHostOption(byDefault = "every host found"): Option {
  const description = `${Object.keys(profiles).join(", ")}; may be repeated (default: ${byDefault})`
  const append = (id: string, earlier: HostProfile[] = []): HostProfile[] => [...earlier, parseHost(id)]
  return new Option("--host <id>", description).argParser(append)
}

export function parseHost(id: string): HostProfile {
  const profile = profileOf(id)
  if (profile) return profile
  const ids = Object.keys(profiles)
  const shared = (known: string): number =>
    [...new Set(id.toLowerCase())].filter((letter) => known.includes(letter)).length / Math.max(known.length, id.length)
  const nearest = ids.reduce((best, each) => (shared(each) > shared(best) ? each : best))
  throw new InvalidArgumentError(`Did you mean ${nearest}? The hosts are ${ids.join(", ")}.`)
}

export function chooseHosts({ host = [] }: HostOptions): Promise<FoundHost[]> {
  return findHosts(host, process.env, versions.of)
}

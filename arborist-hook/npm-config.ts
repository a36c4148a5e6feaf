import path from "node:path"
import Config from "@npmcli/config"
import npmDefinitions from "@npmcli/config/lib/definitions/index.js"
import type { Env } from "../profiles/folders.ts"

export type NpmOptions = Record<string, unknown>

/** npm waits five minutes on a silent registry, three times over. These hold unless the user has set their own. */
const PATIENCE = {
  "fetch-timeout": 15_000,
  "fetch-retries": 1,
  "fetch-retry-mintimeout": 500,
  "fetch-retry-maxtimeout": 2_000,
}

/** The options that npm would pass to pacote and Arborist in `cwd`: registries, tokens, proxies and the cache. */
export async function npmOptions(cwd: string, env: Env): Promise<NpmOptions> {
  const { definitions, flatten, shorthands, nerfDarts } = npmDefinitions
  const npmPath = path.join(path.dirname(process.execPath), "../lib/node_modules/npm")
  const options = { npmPath, cwd, env: { ...env }, argv: [], definitions, flatten, shorthands, nerfDarts, warn: false }
  const config = new Config(options as never)
  await config.load()
  for (const [key, value] of Object.entries(PATIENCE)) if (config.isDefault(key)) config.set(key, value, "cli")
  return config.flat
}

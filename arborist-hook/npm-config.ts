import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import Config from "@npmcli/config"
import npmDefinitions from "@npmcli/config/lib/definitions/index.js"
import type { Env } from "../profiles/folders.ts"

export type NpmOptions = Record<string, unknown>

/** npm waits five minutes on a silent registry, and a minute between tries. These hold unless the user has set their own. */
const TIMEOUTS = {
  "fetch-timeout": 15_000,
  "fetch-retry-mintimeout": 250,
  "fetch-retry-maxtimeout": 2_000,
}

/** For a question that a command can do without. */
export const QUICK_QUESTION = { timeout: 2_000, retry: { retries: 0 } } as const

/**
 * The user's own registries, tokens, proxies and cache, as options for pacote and Arborist. The .npmrc of a project in
 * `cwd` has no say. No host reads it either, and a plugin's tree is shared by every project that lists the same spec.
 */
export async function loadNpmOptions(cwd: string, env: Env): Promise<NpmOptions> {
  const config = await loadConfig(cwd, await withoutProjectSettings(cwd, env), ["--global"])
  for (const [key, value] of Object.entries(TIMEOUTS)) if (config.isDefault(key)) config.set(key, value, "cli")
  return { ...config.flat, global: false }
}

/** `npx` and `npm run` pass a project's settings on as `npm_config_*` variables, and so do pnpm and Yarn. */
async function withoutProjectSettings(cwd: string, env: Env): Promise<Env> {
  if (!env.npm_execpath) return env
  const without = (isDropped: (name: string) => boolean): Env =>
    Object.fromEntries(Object.entries(env).filter(([name]) => !isDropped(name.toLowerCase().replaceAll("-", "_"))))
  const bare = without((name) => name.startsWith("npm_config_"))
  const project = env.npm_config_local_prefix ?? cwd
  const [inProject, outside] = await Promise.all([loadConfig(project, bare, []), loadConfig(cwd, bare, ["--global"])])
  // A project can also name another file as the user's.
  const keys = (["project", "user", "global"] as const).flatMap((file) =>
    Object.keys(inProject.data.get(file)?.data ?? {}),
  )
  const changed = keys.filter((key) => !isDeepStrictEqual(inProject.get(key), outside.get(key)))
  return without((name) => changed.some((key) => name === `npm_config_${key.toLowerCase().replaceAll("-", "_")}`))
}

async function loadConfig(cwd: string, env: Env, flags: string[]): Promise<Config> {
  const { definitions, flatten, shorthands, nerfDarts } = npmDefinitions
  const npmPath = path.join(path.dirname(process.execPath), "../lib/node_modules/npm")
  const argv = [process.execPath, npmPath, ...flags]
  const options = { npmPath, cwd, env: { ...env }, argv, definitions, flatten, shorthands, nerfDarts, warn: false }
  const config = new Config(options as never)
  await config.load()
  return config
}

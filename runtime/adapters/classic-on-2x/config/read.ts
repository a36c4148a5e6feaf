import type { HostProfile } from "../../../../profiles/types.ts"
import { configLayers } from "../../../config/layers.ts"
import { toClassicConfig } from "../../../convert/config.ts"
import { swallow } from "../../../report/trace.ts"
import { type Fields, fields, merged } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { completeConfig } from "./defaults.ts"
import { readMarkdownConfig } from "./markdown.ts"
import { listPluginOrigins } from "./plugins.ts"

/** The user's config as a classic host would have it, with the agents and commands of Markdown files. */
export async function readUserConfig({ plugin, directory }: AdapterContext): Promise<Fields> {
  const config = merged(readConfigFiles(plugin.host, directory), await readMarkdownConfig(plugin.host, directory))
  return { ...completeConfig(config), plugin: listPluginOrigins(plugin.host, directory).map(({ spec }) => spec) }
}

/** The config after the `config` hooks that have run. It is read afresh, since a service outlives the user's edits. */
export async function readCurrentConfig(adapter: AdapterContext, own?: Fields): Promise<Fields> {
  const user = own ?? (await readUserConfig(adapter))
  let config = merged(user)
  for (const { configChanges } of adapter.peers) if (configChanges) config = merged(config, configChanges)
  // Plugins that enforce the permissions themselves must find the user's rules in charge, as the host has them.
  if (user.permission) config.permission = merged(fields(config.permission), fields(user.permission))
  return config
}

/** What one plugin's `config` hook did. All four are in 1.x shape. */
export interface Edit {
  user: Fields
  /** The user's config with the changes of earlier plugins, as the hook got it. */
  before: Fields
  after: Fields
  changed: Fields
}

/** The user's config files, merged and in 1.x spelling. */
export function readConfigFiles(host: HostProfile, directory: string): Fields {
  let config: Fields = { agent: {}, mode: {}, command: {}, plugin: [] }
  // The host skips a file that it cannot read, and tells the user itself.
  for (const { value } of configLayers(host, { cwd: directory, env: process.env }, swallow("reading a config"))) {
    const layer = toClassicConfig(value)
    const joined = ["plugin", "instructions"].flatMap((key) =>
      Array.isArray(layer[key]) ? [[key, [...new Set([config[key] ?? [], layer[key]].flat())]]] : [],
    )
    config = merged(config, { ...layer, ...Object.fromEntries(joined) })
  }
  return config
}

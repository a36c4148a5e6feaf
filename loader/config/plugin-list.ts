import path from "node:path"
import { fileURLToPath } from "node:url"
import { isBundledProvider } from "../../profiles/index.ts"
import type { HostProfile } from "../../profiles/types.ts"
import { configLayers, type Layer, type Place } from "../../runtime/config/layers.ts"
import { isPath, readPluginEntry, splitSpec } from "../../runtime/config/spec.ts"
import { type Fields, fields, isRecord } from "../../runtime/util/plain.ts"
import { HIDDEN, redact } from "../../runtime/util/redact.ts"

/** One entry of a plugin list. */
export interface Listed {
  spec: string
  options?: Fields
  /** What a host tells duplicates by: the package name, or the absolute path of a file. */
  id: string
  isFile: boolean
  layer: Layer
  /** `plugins` is the 2.x spelling, which the classic hosts do not load. */
  key: "plugin" | "plugins"
  index: number
  /** A later file of the global folder has a list too, so the host never sees this one. */
  hidden: boolean
}

/** The host plugin's entry, which is relative so that a config shared between machines holds no path. */
export const HOST_PLUGIN_SPEC = "./.ocp"

/** Every entry of every layer, weakest first, the host plugin's and the hidden ones included. */
export function listAllEntries(host: HostProfile, layers: Layer[]): Listed[] {
  const winner = host.config.lastListWins && findLastList(layers.filter(({ scope }) => scope === "global"))
  return layers.flatMap((layer) =>
    (["plugin", "plugins"] as const).flatMap((key) => {
      const list = layer.value[key]
      const hidden = key === "plugin" && layer.scope === "global" && !!winner && layer !== winner
      return (Array.isArray(list) ? list : []).flatMap((item: unknown, index): Listed[] => {
        const entry = readPluginEntry(item)
        if (!entry) return []
        const { spec, options } = entry
        const [isFile, id] = [isPath(spec), toPluginId(spec, layer.folder)]
        return [{ spec, options, id, isFile, layer, key, index, hidden }]
      })
    }),
  )
}

/** The user's plugins that count, in the host's order: of two entries for one plugin, the later wins. */
export function listPlugins(host: HostProfile, layers: Layer[]): Listed[] {
  const visible = listAllEntries(host, layers).filter((entry) => !entry.hidden && !leadsToHostPlugin(entry))
  const last = new Map(visible.map((entry) => [entry.id, entry]))
  return visible.filter((entry) => last.get(entry.id) === entry)
}

export function findLastList(layers: Layer[]): Layer | undefined {
  return layers.findLast(({ value }) => Array.isArray(value.plugin))
}

/** Also where a project's config, or another host's, lists one: a host started in a dotfiles folder reads such a list. */
function leadsToHostPlugin({ id, isFile }: Listed): boolean {
  return isFile && path.basename(id) === path.basename(HOST_PLUGIN_SPEC)
}

/** Whether this is the entry that `ocp setup` writes. */
export function isHostPlugin({ spec, layer }: Listed): boolean {
  return spec === HOST_PLUGIN_SPEC && layer.scope === "global"
}

/** The packages that configs name as providers, apart from those that the hosts bundle. */
export function listProviders(configs: Fields[]): string[] {
  const records = (holder: unknown): Fields[] => Object.values(fields(holder)).filter(isRecord)
  const providers = configs.flatMap((config) => [...records(config.provider), ...records(config.providers)])
  const specs = [...providers, ...providers.flatMap((provider) => records(provider.models))].flatMap((holder) => [
    holder.npm,
    isRecord(holder.provider) && holder.provider.npm,
    typeof holder.package === "string" && /^aisdk:(.+)/.exec(holder.package)?.[1],
  ])
  const named = [...new Set(specs)].filter((spec) => typeof spec === "string")
  return named.filter((spec) => spec && !isPath(spec) && !isBundledProvider(spec))
}

/** A spec as OCP prints it, with its password hidden, stands for the one that is listed. */
export function unredact(typed: string, hosts: HostProfile[], place: Place): string {
  if (!typed.includes(HIDDEN)) return typed
  const entries = hosts.flatMap((host) => listAllEntries(host, configLayers(host, place)))
  return entries.findLast(({ spec }) => redact(spec) === typed)?.spec ?? typed
}

export function toPluginId(spec: string, folder: string): string {
  if (!isPath(spec)) return splitSpec(spec).name ?? spec
  return path.resolve(folder, spec.startsWith("file:///") ? fileURLToPath(spec) : spec.replace(/^file:\/\//, ""))
}

export function isIgnored(host: HostProfile, spec: string): boolean {
  return host.config.ignoredSpecs.some((ignored) => spec.includes(ignored))
}

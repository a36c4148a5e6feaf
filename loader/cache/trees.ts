import { existsSync, realpathSync } from "node:fs"
import path from "node:path"
import type { Env } from "../../profiles/folders.ts"
import type { HostProfile } from "../../profiles/types.ts"
import type { Layer } from "../../runtime/config/layers.ts"
import { splitSpec } from "../../runtime/config/spec.ts"
import type { Fields } from "../../runtime/util/plain.ts"
import { isIgnored, listPlugins, listProviders } from "../config/plugin-list.ts"
import { attempt, isInside, isLink, toRelative } from "../fs/files.ts"
import { mayBeForHosts } from "../package/apply.ts"
import { readMarker, tryManifest } from "../package/manifest.ts"
import {
  findAllTrees,
  findHighestNumber,
  findInstalledTree,
  LIBRARIES,
  listRoles,
  locateCache,
  locateSpec,
  type Tree,
  type Wanted,
} from "./layout.ts"

export interface Adaptable extends Tree {
  /** A config names it as a provider. */
  provider: boolean
}

/** The packages that a host's configs name. `live` is its config in memory, to which plugins may have added providers. */
export function listWanted(host: HostProfile, layers: Layer[], live: Fields[] = []): Wanted[] {
  const plugins = listPlugins(host, layers).filter((entry) => !entry.isFile && !isIgnored(host, entry.spec))
  const providers = listProviders([...layers.map((layer) => layer.value), ...live])
  return [
    ...plugins.map(({ spec }): Wanted => ({ spec, role: "plugin" })),
    ...providers.map((spec): Wanted => ({ spec, role: "provider" })),
  ]
}

/** The installed trees of what a host is configured to load. */
export function findWantedTrees(host: HostProfile, wanted: Wanted[], env: Env): Adaptable[] {
  const trees = wanted.flatMap(({ spec, role }) => {
    const found = listRoles(host, { spec, role }).flatMap(
      (each) => attempt(() => findInstalledTree(host, spec, each, env)) ?? [],
    )
    return found.map((tree) => ({ ...findOwner(tree, locateCache(host, env)), provider: role === "provider" }))
  })
  return dedupe(trees)
}

/**
 * Those, the ones that OpenCode 2.x has not moved into place yet, and the plugins of other projects. Language servers
 * and formatters share the cache, and are left alone.
 */
export function findAdaptableTrees(host: HostProfile, wanted: Wanted[], env: Env): Adaptable[] {
  const cache = locateCache(host, env)
  const roles = new Map(
    wanted.flatMap(({ spec, role }) => attempt(() => [[locateSpec(host, spec, role, env), role] as const]) ?? []),
  )
  const others = findAllTrees(cache).flatMap((tree) => {
    const folder = toRelative(cache, tree.root)
    const role = roles.get(path.dirname(tree.root))
    // Only a plugin's folder always carries its version.
    const isPluginFolder = host.cache.layout === "plain" && splitSpec(folder).source !== ""
    const isSuperseded =
      host.cache.layout === "numbered" && Number(path.basename(tree.root)) < findHighestNumber(path.dirname(tree.root))
    if (folder.startsWith(LIBRARIES) || isSuperseded) return []
    const counts = role || isPluginFolder || readMarker(tryManifest(tree.package)) || mayBeForHosts(tree.package)
    return counts ? [{ ...findOwner(tree, cache), provider: role === "provider" }] : []
  })
  return dedupe([...others, ...findWantedTrees(host, wanted, env)])
}

/** A second tree is a link to the first one's package, which is where the entries go. */
function findOwner(tree: Tree, cache: string): Tree {
  if (!isLink(tree.package) || !existsSync(cache)) return tree
  const [real, realCache] = [realpathSync(tree.package), realpathSync(cache)]
  if (!isInside(realCache, real)) return tree
  const folder = path.join(cache, path.relative(realCache, real))
  return { root: folder.slice(0, folder.lastIndexOf(`${path.sep}node_modules${path.sep}`)), package: folder }
}

function dedupe(trees: Adaptable[]): Adaptable[] {
  const byFolder = new Map<string, Adaptable>()
  for (const tree of trees)
    byFolder.set(tree.package, { ...tree, provider: tree.provider || !!byFolder.get(tree.package)?.provider })
  return [...byFolder.values()]
}

import type { PluginContext } from "../../../plugin/context.ts"
import { avoidReserved, type Kind, SUFFIXES } from "../../../plugin/reserved-names.ts"
import type { Naming } from "../shapes/lens.ts"

/** The reserved names that the plugins of a project have used. The others still mean the host's own. */
export type Carried = Record<Kind, Set<string>>

export function createCarried(): Carried {
  return { commands: new Set(), agents: new Set(), tools: new Set() }
}

export function createNaming(carried: Carried, kind: Kind): Naming {
  const [names, suffix] = [carried[kind], SUFFIXES[kind]]
  return {
    show(hostName) {
      const name = names.size && hostName.endsWith(suffix) && hostName.slice(0, -suffix.length)
      return name && names.has(name) ? name : hostName
    },
    store: (name) => [names.has(name) ? name + suffix : name],
  }
}

/** Gives the host's name for something that the plugin has defined. From now on, plugins are shown it by its own. */
export function carry(carried: Carried, plugin: PluginContext, kind: Kind, name: string): string {
  const hostName = avoidReserved(plugin, kind, name)
  if (hostName !== name) carried[kind].add(name)
  return hostName
}

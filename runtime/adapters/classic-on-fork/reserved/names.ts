// A host treats some names as its own, whoever uses them. What a plugin gives such a name is carried under another, and
// plugins are shown the first. A name that no plugin has used still means the host's own command, tool or agent.

import type { ReservedNames } from "../../../../profiles/types.ts"
import type { PluginContext } from "../../../plugin/context.ts"
import type { Naming } from "../shapes/lens.ts"

export type Kind = keyof ReservedNames

/** The reserved names that the plugins of a project have used. */
export type Carried = Record<Kind, Set<string>>

const SUFFIXES: Record<Kind, string> = { commands: "-plugin", agents: "-plugin", tools: "_plugin" }

export function createCarried(): Carried {
  return { commands: new Set(), agents: new Set(), tools: new Set() }
}

export function toCarriedName(kind: Kind, name: string): string {
  return name + SUFFIXES[kind]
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

/** Gives the name under which the host is to know something that the plugin has defined. */
export function carry(carried: Carried, { host, report }: PluginContext, kind: Kind, name: string): string {
  if (!host.reserved?.[kind]?.includes(name)) return name
  carried[kind].add(name)
  const other = toCarriedName(kind, name)
  const message = `its ${kind.slice(0, -1)} ${name} is named ${other} here, because the host reserves that name`
  report.note(`name-reserved:${other}`, message)
  return other
}

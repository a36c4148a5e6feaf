// A host treats some names as its own, whoever uses them. What a plugin gives such a name is carried under another.

import type { HostProfile } from "../../profiles/types.ts"
import type { PluginContext } from "./context.ts"

export type Kind = "commands" | "tools" | "agents"

export const SUFFIXES: Record<Kind, string> = { commands: "-plugin", agents: "-plugin", tools: "_plugin" }

export function isReserved({ reserved = {} }: HostProfile, kind: Kind, name: string): boolean {
  return !!(reserved[kind]?.includes(name) || (kind === "commands" && reserved.tuiCommands?.includes(name)))
}

export function toCarriedName(kind: Kind, name: string): string {
  return name + SUFFIXES[kind]
}

/** Gives the name under which the host is to know something that the plugin has defined. */
export function avoidReserved({ host, report }: PluginContext, kind: Kind, name: string): string {
  if (!isReserved(host, kind, name)) return name
  const other = toCarriedName(kind, name)
  const message = `its ${kind.slice(0, -1)} ${name} is named ${other} here, because the host reserves that name`
  report.note(`name-reserved:${other}`, message)
  return other
}

/** The description of a tool that the host knows under another name. A plugin's prompts go on using its own. */
export function explainName(description: string, ownName: string): string {
  return `${description}\n\nWhere instructions name the tool \`${ownName}\`, they mean this one.`
}

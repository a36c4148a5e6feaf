import type { Hooks } from "@opencode-ai/plugin"
import type { HostProfile } from "../../../../profiles/types.ts"
import type { ClassicNames } from "../../../convert/parts.ts"
import { toolID } from "../../../opencode2/names.ts"
import { isReserved, toCarriedName } from "../../../plugin/reserved-names.ts"
import * as table from "../../../tools/names.ts"
import { fields } from "../../../util/plain.ts"

/** The table of tool names on 2.x, which respells a plugin's tool whose name is no valid id. */
export type ToolNames = ClassicNames & Pick<table.ToolNames, "isBuiltin">

export function toToolID(host: HostProfile, name: string): string {
  return toolID(isReserved(host, "tools", name) ? toCarriedName("tools", name) : name)
}

export function createToolNames(
  host: HostProfile,
  peers: ReadonlySet<{ hooks: Hooks; respelled?: Map<string, string> }>,
): ToolNames {
  const isDefined = (name: string): boolean => [...peers].some(({ hooks }) => Object.hasOwn(hooks.tool ?? {}, name))
  // A plugin's tool does not displace one whose name is reserved.
  const names = table.createToolNames(host, (name) => isDefined(name) && !isReserved(host, "tools", name))
  return {
    isBuiltin: names.isBuiltin,
    classicName: (id) =>
      [...peers].find(({ respelled }) => respelled?.has(id))?.respelled?.get(id) ?? names.classicName(id),
    hostName: (name) => (isDefined(name) ? toToolID(host, name) : names.hostName(name)),
    classicArgs: (name, input) => names.classicArgs(name, fields(input)),
    hostArgs: names.restoreArgs,
  }
}

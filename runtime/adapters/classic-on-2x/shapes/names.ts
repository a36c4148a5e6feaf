import type { Hooks } from "@opencode-ai/plugin"
import type { HostProfile } from "../../../../profiles/types.ts"
import type { ClassicNames } from "../../../convert/parts.ts"
import { toolID } from "../../../opencode2/names.ts"
import * as table from "../../../tools/names.ts"
import { fields } from "../../../util/plain.ts"

/** The table of tool names on 2.x, which respells a plugin's tool whose name is no valid id. */
export type ToolNames = ClassicNames & Pick<table.ToolNames, "isBuiltin">

export function createToolNames(
  host: HostProfile,
  peers: ReadonlySet<{ hooks: Hooks; respelled?: Map<string, string> }>,
): ToolNames {
  const names = table.createToolNames(host, (name) =>
    [...peers].some(({ hooks }) => Object.hasOwn(hooks.tool ?? {}, name)),
  )
  return {
    isBuiltin: names.isBuiltin,
    classicName: (id) =>
      [...peers].find(({ respelled }) => respelled?.has(id))?.respelled?.get(id) ?? names.classicName(id),
    hostName: (name) => (names.isBuiltin(name) ? names.hostName(name) : toolID(name)),
    classicArgs: (name, input) => names.classicArgs(name, fields(input)),
    hostArgs: names.restoreArgs,
  }
}

import type { Hooks } from "@opencode-ai/plugin"
import type { HostProfile } from "../../../../profiles/types.ts"
import { toolID } from "../../../opencode2/names.ts"
import { createVocabulary } from "../../../tools/names.ts"
import type { Fields } from "../../../util/plain.ts"
import { isRecord } from "../../../util/plain.ts"

/** The host's vocabulary, less the names that a classic plugin has given to tools of its own. */
export interface ToolNames {
  /** False for a name that a classic plugin has given to a tool of its own. */
  isBuiltin(name: string): boolean
  classicName(hostName: string): string
  hostName(classicName: string): string
  classicArgs(hostName: string, input: unknown): Fields
  hostArgs(hostName: string, args: Fields): Fields
}

export function createToolNames(
  host: HostProfile,
  peers: ReadonlySet<{ hooks: Hooks; respelled?: Map<string, string> }>,
): ToolNames {
  const vocabulary = createVocabulary(host)
  const pickVocabulary = (name: string): typeof vocabulary => {
    for (const { hooks } of peers) if (hooks.tool && Object.hasOwn(hooks.tool, name)) return undefined
    return vocabulary
  }
  const declaredName = (id: string): string | undefined => {
    for (const { respelled } of peers) if (respelled?.has(id)) return respelled.get(id)
    return undefined
  }
  return {
    isBuiltin: (name) => pickVocabulary(name) !== undefined,
    classicName: (name) => declaredName(name) ?? pickVocabulary(name)?.classicName(name) ?? name,
    hostName: (name) => pickVocabulary(name)?.hostName(name) ?? toolID(name),
    classicArgs(name, input) {
      const args = isRecord(input) ? input : {}
      return pickVocabulary(name)?.classicArgs(name, args) ?? args
    },
    hostArgs: (name, args) => pickVocabulary(name)?.hostArgs(vocabulary?.classicName(name) ?? name, args) ?? args,
  }
}

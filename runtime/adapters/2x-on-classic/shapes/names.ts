import { opencode2 } from "../../../../profiles/opencode2.ts"
import type { V2Names } from "../../../convert/parts.ts"
import { createToolNames } from "../../../tools/names.ts"
import { fields, isRecord } from "../../../util/plain.ts"

/** Tool names and arguments between classic hooks and the plugin. The plugin's own tools keep theirs. */
export interface Names extends V2Names {
  /** Declares a tool of the plugin's, and returns its classic name. With a built-in's name, it replaces the built-in. */
  own(id: string): string
}

export function createNames(): Names {
  const own = new Map<string, string>()
  // Here the plugin speaks the names of 2.x, so they are the table's "host" side.
  const names = createToolNames(opencode2, (name) => own.has(name))
  return {
    own(id) {
      own.set(names.classicName(id), id)
      return names.classicName(id)
    },
    id: (name) => own.get(name) ?? names.hostName(name),
    input: (name, args) => (isRecord(args) ? names.hostArgs(name, args) : args),
    classicName: names.classicName,
    classicArgs: (name, input) => names.classicArgs(names.hostName(name), fields(input)),
  }
}

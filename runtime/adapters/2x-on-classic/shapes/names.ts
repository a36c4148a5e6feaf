import { opencode2 } from "../../../../profiles/opencode2.ts"
import { createVocabulary, type Vocabulary } from "../../../tools/names.ts"
import { type Args, isRecord } from "../../../util/plain.ts"

/** Between the built-in tools of OpenCode 1.x and those of 2.x ("host"). */
const builtins = createVocabulary(opencode2) as Vocabulary

/** Tool names and arguments between classic hooks and the plugin. The plugin's own tools keep theirs. */
export interface Names {
  /** Declares a tool of the plugin's, and returns its classic name. With a built-in's name, it replaces the built-in. */
  own(id: string): string
  id(classicName: string): string
  input(classicName: string, args: Args): Args
  classicName(id: string): string
  classicArgs(classicName: string, input: unknown): Args
}

export function createNames(): Names {
  const own = new Map<string, string>()
  return {
    own(id) {
      own.set(builtins.classicName(id), id)
      return builtins.classicName(id)
    },
    id: (name) => own.get(name) ?? builtins.hostName(name),
    input: (name, args) => (own.has(name) || !isRecord(args) ? args : builtins.hostArgs(name, args)),
    classicName: (id) => builtins.classicName(id),
    classicArgs(name, input) {
      if (!isRecord(input)) return {}
      return own.has(name) ? input : builtins.classicArgs(builtins.hostName(name), input)
    },
  }
}

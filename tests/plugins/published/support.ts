import { chmodSync } from "node:fs"
import path from "node:path"
import type { Host } from "../../../conformance/host.ts"

export { mustHold } from "../../../conformance/scenario.ts"
export type { Published } from "../conversation.ts"
export { eventually } from "../user.ts"

export function mustLack(what: string, text: string, unwanted: string) {
  if (text.includes(unwanted)) throw new Error(`${what} holds ${unwanted}`)
}

/** Puts a shell script on the PATH, in place of a program that a plugin runs. */
export function fakeProgram({ box }: Host, name: string, script: string) {
  const file = path.join(box.root, "bin", name)
  box.write({ [file]: `#!/bin/sh\n${script}\n` })
  chmodSync(file, 0o755)
}

/** The part of the last tool result that a later call needs, such as an id. */
export function pick({ results }, pattern: RegExp) {
  return results.map(({ output }) => pattern.exec(output)?.[0]).findLast(Boolean) ?? "none"
}

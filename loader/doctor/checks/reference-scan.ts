import { BRIDGED_KEYS } from "../../../runtime/process/env-bridge.ts"
import { readText } from "../../fs/files.ts"
import { describe } from "../../host-plugin/in-host/worker.ts"
import type { HardCodedReference } from "../types.ts"

const COMMENT_LINE = /^[ \t]*(\/\/|\/?\*).*/gm
const SIGNS: [HardCodedReference, RegExp][] = [
  ["folders", /["'`/]\.opencode["'`/]|(\.config|\.cache|\.local\/(share|state)|_HOME\})\/opencode["'`/]/],
  ["folders", /\b(join|resolve)\d*\)?\([^;]{1,160}?,\s*["'`]opencode["'`/]/],
  ["binary", /\b(spawn|exec|which)\w{0,20}\)?\(\s*(\{\s*cmd:\s*)?\[?\s*["'`]opencode[ "'`]|\$`opencode[ `]/],
  ...BRIDGED_KEYS.map((key): [HardCodedReference, RegExp] => [
    `OPENCODE_${key}`,
    new RegExp(`[.["'{] ?OPENCODE_${key}\\b`),
  ]),
]

/** Searches the text of the scripts that a plugin's entry leads to. It runs none of them. */
export function scanReferences(target: string): HardCodedReference[] {
  try {
    const { origin, scripts } = describe(target, target, { providerShim: false })
    if (origin.forks) return []
    const texts = scripts.map((file) => (readText(file) ?? "").replace(COMMENT_LINE, ""))
    return [
      ...new Set(SIGNS.filter(([, sign]) => texts.some((text) => sign.test(text))).map(([reference]) => reference)),
    ]
  } catch {
    // A plugin that cannot be read has a finding of its own.
    return []
  }
}

// The calls of a MiMo `exec` script that differ from a direct call, and the direct calls that hooks see in their place.

import { tmpdir } from "node:os"
import path from "node:path"
import { CLASSIC_TOOLS } from "../../../../tools/names.ts"
import { defined, type Fields, isRecord } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"

/** A call in the host's form, and the way back to the script's. */
export interface HostCall {
  tool: string
  args: Fields
  back(args: Fields): Fields
}

const SHELL_TOOL = "exec_command"

/** The shell tool's keys inside a script, and in a direct call. */
const SHELL_KEYS = [
  ["cmd", "command"],
  ["yield_time_ms", "timeout"],
  ["max_output_tokens", "max_output_tokens"],
  ["workdir", "workdir"],
  ["description", "description"],
] as const

/** `request` is what the prelude sends: `tool`, or `file` for `files.readText` and `files.writeText`. */
export function toHostCall({ tool, file, args: given }: Fields, adapter: AdapterContext): HostCall {
  const args = isRecord(given) ? given : {}
  if (typeof file === "string") return toFileCall(file, args, adapter)
  if (tool !== SHELL_TOOL) return { tool: String(tool), args, back: (edited) => edited }
  // Only the keys that hooks have seen go on, since the host would repair a misspelt one.
  const pairs = SHELL_KEYS.map(([own, direct]) => [direct, own in args ? args[own] : findMisspeltValue(args, own)])
  return {
    tool: CLASSIC_TOOLS.shell,
    args: defined(Object.fromEntries(pairs)),
    back: (edited) => defined(Object.fromEntries(SHELL_KEYS.map(([own, direct]) => [own, edited[direct]]))),
  }
}

function toFileCall(tool: string, args: Fields, { input: { worktree, directory }, names }: AdapterContext): HostCall {
  // The host reads from the worktree, and writes only to the temporary folder.
  const base = tool === "write" ? tmpdir() : worktree === "/" ? directory : worktree
  const call = names.hostCall(tool, { ...args, filePath: path.resolve(base, String(args.filePath)) })
  const back = (edited: Fields): Fields => names.call(call.name, edited, () => () => [])?.shown ?? edited
  return { tool: call.name, args: call.args, back }
}

/** MiMo ignores case and separators in a key, and forgives one wrong letter in a long one. */
function findMisspeltValue(args: Fields, key: string): unknown {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, "")
  const wanted = plain(key)
  const fits = (given: string): boolean => given === wanted || (wanted.length >= 5 && isOneEditApart(given, wanted))
  return Object.entries(args).findLast(([given]) => fits(plain(given)))?.[1]
}

function isOneEditApart(one: string, other: string): boolean {
  let at = 0
  while (at < one.length && one[at] === other[at]) at++
  const [rest, otherRest] = [one.slice(at), other.slice(at)]
  return rest.slice(1) === otherRest.slice(1) || rest.slice(1) === otherRest || rest === otherRest.slice(1)
}

import { PROGRAM } from "./launcher.ts"

export type Shell = (template: TemplateStringsArray, ...values: unknown[]) => unknown

const QUOTED = /\\.|'[^']*'|"(\\.|[^"\\])*"/gs
const BEFORE_COMMAND = /(^|[;&|(\n])\s*(\w+=\S*\s+)*$/
const WORD = /(\bopencode(?=$|[\s;&|)]))/

/**
 * The arguments for `Bun.$` that run `launcher` wherever these run `opencode`. The shell of Bun 1.3 passes its `PATH` on,
 * and reads it for `which`, but looks for commands on that of the process.
 */
export function insertLauncher(
  [template, ...values]: Parameters<Shell>,
  launcher: string,
  searchPath: string,
): Parameters<Shell> {
  const raw = ["export PATH=", "; "]
  const filled: unknown[] = [searchPath]
  function isAtCommand(): boolean {
    const unquoted = raw.join("_").replace(QUOTED, "_")
    return !/["']/.test(unquoted) && BEFORE_COMMAND.test(unquoted)
  }
  function addValue(value: unknown): void {
    const [first, ...rest] = [value].flat()
    filled.push(first === PROGRAM && isAtCommand() ? [launcher, ...rest] : value)
    raw.push("")
  }
  for (const [at, piece] of template.raw.entries()) {
    for (const text of piece.split(WORD)) {
      if (text === PROGRAM && isAtCommand()) addValue(text)
      else raw[raw.length - 1] += text
    }
    if (at < values.length) addValue(values[at])
  }
  return [Object.assign([...raw], { raw }), ...filled]
}

import { parseShellResult, shellResult } from "../../tools/result-texts.ts"
import { type Fields, text } from "../../util/plain.ts"
import type { Viewer } from "./view.ts"

const TIMEOUT = /\n\nCommand exceeded timeout of (\d+) ms\. Retry with a larger timeout if [^\n]*$/
const TRUNCATION = /\n\n\[showing lines \d+-\d+ of \d+; full output saved to (.+)\]$/
/** The most characters that 1.x keeps in `metadata.output`. */
const KEPT = 30_000

export const shell: Viewer = {
  show({ input, text: own, metadata: host, notes }) {
    const { status, shellID: _id, signal: _signal, timeout: _timeout, exit = null, ...rest } = host
    const title = text(input.command) ?? ""
    // 1.x has no shell in the background, so such a call keeps what the host says of it.
    if (status === "running") return { title, output: own, metadata: { output: own, ...host } }
    const output = toClassicText(own, host)
    const { printed, savedTo } = parseShellResult(output.slice(0, notes.ownLength))
    const kept = printed.length > KEPT ? `...\n\n${printed.slice(-KEPT)}` : printed
    return { title, output, metadata: { output: kept, exit, ...rest, ...(savedTo && { outputPath: savedTo }) } }
  },
  toHostText(edited, { metadata }) {
    const ending = describeEnding(metadata)
    return edited.endsWith(ending) ? edited : edited + ending
  },
}

function toClassicText(own: string, metadata: Fields): string {
  const ending = describeEnding(metadata)
  const body = ending && own.endsWith(ending) ? own.slice(0, -ending.length) : own
  const timeout = metadata.timeout ? TIMEOUT.exec(body) : null
  const whole = body.slice(0, timeout?.index)
  const cut = metadata.truncated ? TRUNCATION.exec(whole) : null
  return shellResult(whole.slice(0, cut?.index), { savedTo: cut?.[1], timeout: timeout?.[1] })
}

/** The line in which 2.x tells the model that a command has failed. 1.x has that only in the metadata. */
function describeEnding({ timeout, signal, exit }: Fields): string {
  if (timeout) return "\nTimed out before completion"
  if (signal) return `\nKilled by ${signal}`
  return exit ? `\nExited with code ${exit}` : ""
}

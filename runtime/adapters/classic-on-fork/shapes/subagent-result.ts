import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { taskResult } from "../../../tools/result-texts.ts"
import { type Lens, plain } from "./lens.ts"

const RESULT = /^actor_id: (\S+).*\n\n<actor_result status="([^"]*)".*>\n([\s\S]*)\n<\/actor_result>/m

/** The lens for the output text of a call. */
export function chooseResultLens(call: { name: string }): Lens {
  return call.name === CLASSIC_TOOLS.subagent ? subagentResult : plain
}

/** A subagent's answer inside OpenCode's tags. The model goes on reading the host's, around whatever a plugin adds. */
const subagentResult: Lens = (text) => {
  const match = typeof text === "string" ? RESULT.exec(text) : null
  if (!match) return plain(text)
  const [own, id, status, answer] = match
  const state = status === "timeout" || status === "cancelled" ? "error" : "completed"
  const upstream = taskResult(id, state, answer === "(no output)" ? "" : answer)
  return {
    shown: match.input.replace(own, () => upstream),
    back: (edited) => (typeof edited === "string" ? edited.replace(upstream, () => own) : edited),
  }
}

import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { actorResult } from "../../../tools/result-texts.ts"
import { type Lens, plain } from "./lens.ts"

/** The lens for the output text of a call. It shows the answer of MiMo's `actor` as that of OpenCode's `task`. */
export function chooseResultLens(call: { name: string }): Lens {
  return (text) => {
    if (call.name !== CLASSIC_TOOLS.subagent || typeof text !== "string") return plain(text)
    const { shown, back } = actorResult(text)
    return { shown, back: (edited) => (typeof edited === "string" ? back(edited) : edited) }
  }
}

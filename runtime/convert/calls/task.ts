import { backgroundTaskResult, subagentResult } from "../../tools/result-texts.ts"
import { defined, type Fields, text } from "../../util/plain.ts"
import type { Ended, Viewer } from "./view.ts"

const STARTED = /^The subagent is working in the background \(sessionID: .*?call subagent again with this sessionID\./s

export const task: Viewer = {
  show(call) {
    const { sessionID: id, status } = call.metadata
    const output = subagentResult(call.text).shown.replace(STARTED, () => backgroundTaskResult(id))
    const job = status === "running" && { background: true, jobId: id }
    return { title: text(call.input.description) ?? "", output, metadata: { ...describeTask(call), ...job } }
  },
  // The host's text names the subagent by the argument with which the model can resume it.
  toHostText(edited, { text: own, metadata }) {
    const started = STARTED.exec(own)?.[0]
    if (started) return edited.replace(backgroundTaskResult(metadata.sessionID), () => started)
    return subagentResult(own).back(edited)
  },
}

/** Classic plugins find the subagent's session under `sessionId`, from the moment it has one. */
export function describeTask({ sessionID: parentSessionId, metadata, notes }: Omit<Ended, "text">): Fields {
  const { sessionID: sessionId, status: _status, ...rest } = metadata
  return defined({ parentSessionId, sessionId, model: notes.model, ...rest })
}

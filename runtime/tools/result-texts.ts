// The texts in which hosts report the outcome of a tool call.

/** What OpenCode 2.x reports for a subagent that gave no text. OpenCode 1.x reports an empty result. */
export const NO_ANSWER = "Subagent completed without a text response."

/** What a classic host sends for a result that has been pruned, and for a call that never ended. */
export const CLEARED = "[Old tool result content cleared]"
export const INTERRUPTED = "[Tool execution was interrupted]"

/** The output of OpenCode 1.x's `task` tool. */
export function taskResult(id: unknown, state: "completed" | "running" | "error", text = ""): string {
  const tag = state === "error" ? "task_error" : "task_result"
  return `<task id="${id}" state="${state}">\n<${tag}>\n${text}\n</${tag}>\n</task>`
}

/** The answer of a 2.x subagent inside those tags. The model goes on reading the host's, around what a plugin adds. */
export function subagentResult(own: string): { shown: string; back(edited: string): string } {
  const [match, id, answer] = /^<subagent sessionID="([^"]+)" state="completed">\n(.*)\n<\/subagent>/s.exec(own) ?? []
  if (!match) return { shown: own, back: String }
  const classic = taskResult(id, "completed", answer === NO_ANSWER ? "" : answer)
  return { shown: classic + own.slice(match.length), back: (edited) => edited.replace(classic, () => match) }
}

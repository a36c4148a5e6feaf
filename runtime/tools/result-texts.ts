// The texts in which hosts report the outcome of a tool call.

/** What OpenCode 2.x reports for a subagent that gave no text. OpenCode 1.x reports an empty result. */
export const NO_ANSWER = "Subagent completed without a text response."

/** What a classic host sends for a result that has been pruned, and for a call that never ended. */
export const CLEARED = "[Old tool result content cleared]"
export const INTERRUPTED = "[Tool execution was interrupted]"

const TASK_RESULT = /^<task id="([^"]*)" state="completed">.*?<task_result>\n(.*?)\n?<\/task_result>\n<\/task>/s
const ACTOR_RESULT = /^actor_id: (\S+).*\n\n<actor_result status="([^"]*)".*>\n([\s\S]*)\n<\/actor_result>/m

/** The output of OpenCode 1.x's `task` tool. */
export function taskResult(id: unknown, state: "completed" | "running" | "error", text = ""): string {
  const tag = state === "error" ? "task_error" : "task_result"
  return `<task id="${id}" state="${state}">\n<${tag}>\n${text}\n</${tag}>\n</task>`
}

/** A host's text in OpenCode 1.x's form. The model goes on reading the host's, around whatever a plugin adds. */
export interface ResultView {
  shown: string
  back(edited: string): string
}

/** The output of OpenCode 2.x's `subagent` tool. */
export function subagentResult(own: string): ResultView {
  const [match, id, answer] = /^<subagent sessionID="([^"]+)" state="completed">\n(.*)\n<\/subagent>/s.exec(own) ?? []
  return showAs(own, match, taskResult(id, "completed", answer === NO_ANSWER ? "" : answer))
}

/** The output of MiMo's `actor` tool. */
export function actorResult(own: string): ResultView {
  const [match, id, status, answer] = ACTOR_RESULT.exec(own) ?? []
  const state = status === "timeout" || status === "cancelled" ? "error" : "completed"
  return showAs(own, match, taskResult(id, state, answer === "(no output)" ? "" : answer))
}

/** The output of OpenCode 1.x's `task` as 2.x gives it. Undefined for a task that has not completed. */
export function toSubagentResult(classic: string): { sessionID: string; answer: string; text: string } | undefined {
  const [match, sessionID = "", given] = TASK_RESULT.exec(classic) ?? []
  if (!match) return undefined
  const answer = given || NO_ANSWER
  const text = `<subagent sessionID="${sessionID}" state="completed">\n${answer}\n</subagent>`
  return { sessionID, answer, text: text + classic.slice(match.length) }
}

function showAs(own: string, match: string | undefined, classic: string): ResultView {
  if (!match) return { shown: own, back: String }
  return { shown: own.replace(match, () => classic), back: (edited) => edited.replace(classic, () => match) }
}

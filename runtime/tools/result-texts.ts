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

export const WRITTEN = "Wrote file successfully."
export const EDITED = "Edit applied successfully."
export const NO_OUTPUT = "(no output)"

/** The output of OpenCode 1.x's `task` for a subagent that goes on in the background. */
export function backgroundTaskResult(id: unknown): string {
  const advice = [
    "The task is working in the background. You will be notified automatically when it finishes.",
    "DO NOT sleep, poll for progress, ask the task for status, or duplicate this task's work — avoid working with the same files or topics it is using.",
    "Work on non-overlapping tasks, or briefly tell the user what you launched and end your response.",
  ]
  return taskResult(id, "running", advice.join("\n")).replace("\n", "\n<summary>Background task started</summary>\n")
}

/** The output of OpenCode 1.x's `bash`. `savedTo` is the file that has all of an output that was too long. */
export function shellResult(printed: string, { savedTo, timeout }: { savedTo?: string; timeout?: string }): string {
  const head = savedTo ? `...output truncated...\n\nFull output saved to: ${savedTo}\n\n` : ""
  const reason = `shell tool terminated command after exceeding timeout ${timeout} ms. If this command is expected to take longer and is not waiting for interactive input, retry with a larger timeout value in milliseconds.`
  return head + printed + (timeout ? `\n\n<shell_metadata>\n${reason}\n</shell_metadata>` : "")
}

/** The reverse. */
export function parseShellResult(output: string): { printed: string; savedTo?: string } {
  const [head = "", savedTo] = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: (.+)\n\n/.exec(output) ?? []
  const end = output.lastIndexOf("\n\n<shell_metadata>\n")
  return { printed: output.slice(head.length, end < 0 ? undefined : end), savedTo }
}

/** How OpenCode 1.x ends the output of any other tool that it has cut short. */
export function truncationNote(lines: number, savedTo: string): string {
  return `\n\n...${lines} lines truncated...\n\nThe tool call succeeded but the output was truncated. Full output saved to: ${savedTo}\nUse the Task tool to have explore agent process this file with Grep and Read (with offset/limit). Do NOT read the full file yourself - delegate to save context.`
}

/** What OpenCode 2.x reports for a subagent that gave no text. OpenCode 1.x reports an empty result. */
export const NO_ANSWER = "Subagent completed without a text response."

/** The output of OpenCode 1.x's `task` tool. */
export function taskResult(id: unknown, state: "completed" | "running" | "error", text = ""): string {
  const tag = state === "error" ? "task_error" : "task_result"
  return `<task id="${id}" state="${state}">\n<${tag}>\n${text}\n</${tag}>\n</task>`
}

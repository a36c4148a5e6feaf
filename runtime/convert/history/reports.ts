// The message in which a background subagent answers its parent.

const REPORT = /^(<subagent sessionID="([^"]*)" state="(\w+)" description="(.*?)">\n)(.*)\n<\/subagent>$/s

/** The report in the tags of 1.x, and the way back for an edited one. Undefined for any other text. */
export function showReport(message: string): { text: string; restore(edited: string): string } | undefined {
  const [, head, id, outcome, description, body] = REPORT.exec(message) ?? []
  if (!head) return undefined
  const [state, verb, tag] =
    outcome === "completed" ? ["completed", "completed", "task_result"] : ["error", "failed", "task_error"]
  const opening = `<task id="${id}" state="${state}">\n<summary>Background task ${verb}: ${description}</summary>\n<${tag}>\n`
  const closing = `\n</${tag}>\n</task>`
  return {
    text: opening + body + closing,
    restore: (edited) => `${head}${edited.replace(opening, "").replace(closing, "")}\n</subagent>`,
  }
}

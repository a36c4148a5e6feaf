import type { Plugin } from "@opencode/plugin"

/** An answer with no text, and what the host reports in its place. */
const NO_ANSWER = new Set(["", "Subagent completed without a text response."])

/** Turns a subagent's "completed" with nothing in it into an error, so that the parent does not take the work as done. */
export async function addSubagentGuard(ctx: Plugin.Context): Promise<void> {
  await ctx.tool.hook("execute.after", (event) => {
    if (event.tool !== "subagent" || event.status !== "completed") return
    // A subagent that was sent to the background has another status, and answers later.
    const { status, output = "" } = (event.result.output ?? {}) as { status?: string; output?: string }
    if (status !== "completed" || !NO_ANSWER.has(output.trim())) return
    throw new Error(
      "The subagent finished without a result, so do not assume that its task was done. Check what it changed, " +
        "then delegate again with a shorter prompt or another agent, or do the task yourself.",
    )
  })
}

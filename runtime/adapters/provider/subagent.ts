import type { HostProfile } from "../../../profiles/types.ts"
import { CLASSIC_TOOLS } from "../../tools/names.ts"
import { actorResult, subagentResult, taskResult } from "../../tools/result-texts.ts"
import type { Fields } from "../../util/plain.ts"
import { toArgs } from "./arguments/align.ts"
import { findAction, toOperationCall } from "./operations.ts"
import { withMemo } from "./todos/memo.ts"
import type { Call, Output, Tool } from "./types.ts"

/** The action that gives a subagent more work. Its answer comes later, as a notification. */
const RESUME = "send"
const BACKGROUND = /^Background sub-session started\. actor_id: (\S+)/
const REQUIRED = ["description", "prompt", "subagent_type"]

/** OpenCode's flat `task`, for MiMo, whose subagent tool takes operations. The choice of agents is the host's own. */
export function describeSubagentTool(tool: Tool, host: HostProfile): Tool {
  const agents = /^Available agent types[\s\S]*/m.exec(tool.description ?? "")?.[0]
  const text = (description: string): Fields => ({ type: "string", description })
  const properties = {
    description: text("The task in three to five words"),
    prompt: text("The whole task. The subagent has not seen this conversation."),
    subagent_type: findSpawn(tool, host, false)?.keys.subagent_type ?? text("The kind of agent to use"),
    ...(findAction(host, tool, RESUME) && {
      task_id: text("The id from an earlier result, to give that subagent more work"),
    }),
    command: text("The command that led to this task"),
  }
  const description = [
    "Hands a task to a subagent, waits, and returns its answer. The user does not see that answer, so pass on what matters.",
    `Where instructions tell you to run or spawn a subagent with \`${tool.name}\`, use this tool.`,
    ...(agents ? ["", agents] : []),
  ].join("\n")
  const inputSchema = { type: "object", properties, required: REQUIRED } as Tool["inputSchema"]
  return { type: "function", name: CLASSIC_TOOLS.subagent, description, inputSchema }
}

/** The host's form of a `task` call whose keys are aligned, or the reason why there is none. */
export function toSubagentCall(call: Call, tool: Tool, host: HostProfile): Call | string {
  const sent = toArgs(call.input)
  if (!sent) return `The arguments must be a JSON object with ${REQUIRED.join(", ")}.`
  // Models fill optional arguments with blanks, which OpenCode ignores and a strict schema refuses.
  const given = Object.entries(sent).filter(([key, value]) => REQUIRED.includes(key) || (value ?? "") !== "")
  const { task_id: resumed, background, ...args } = Object.fromEntries(given)
  const toCall = (operation: Fields): Call => toOperationCall(call, tool, host, operation)
  if (resumed !== undefined) {
    if (!findAction(host, tool, RESUME)) return "A subagent cannot be resumed here. Call again without task_id."
    const resume = toCall({ action: RESUME, to_actor_id: resumed, content: args.prompt })
    return withMemo(resume, { id: call.toolCallId, args: sent })
  }
  const spawn = findSpawn(tool, host, background === true)
  return spawn ? toCall({ action: spawn.action, ...args }) : "Subagents cannot be started here."
}

/** A prior operation that resumed a subagent, as OpenCode's arguments. */
export function toResumeArgs(operation: Fields | undefined): Fields | undefined {
  const { action, to_actor_id: id, content: prompt } = operation ?? {}
  const type = action === RESUME && typeof id === "string" && /^(.+)-\d+$/.exec(id)?.[1]
  return type ? { description: "Follow-up", prompt, subagent_type: type, task_id: id } : undefined
}

/** A result in OpenCode's form, whose `id` is what a later call passes as `task_id`. */
export function toTaskOutput(output: Output, args: Fields, host: HostProfile): Output {
  if (output.type !== "text") return output
  if (!host.operations) return { ...output, value: subagentResult(output.value).shown }
  const receipt = args.task_id === undefined ? undefined : toArgs(output.value)
  if (receipt?.error) return { type: "error-text", value: `Task ${args.task_id} was not resumed: ${receipt.error}` }
  const running = receipt ? args.task_id : BACKGROUND.exec(output.value)?.[1]
  const value = running
    ? taskResult(running, "running", "The subagent is working. Its answer will arrive as a notification.")
    : actorResult(output.value).shown
  return { ...output, value }
}

/** The profile lists first the action that waits for the answer, as OpenCode does. */
function findSpawn(tool: Tool, host: HostProfile, background: boolean): { action: string; keys: Fields } | undefined {
  const actions = host.operations?.spawn ?? []
  for (const action of background ? actions.toReversed() : actions) {
    const keys = findAction(host, tool, action)
    if (keys) return { action, keys }
  }
  return undefined
}

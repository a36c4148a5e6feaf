// Host: OpenCode 1.x, Kilo and MiMo Code, every release
// Behaviour: The host calls no hook for a failed call, and has stored its error by the time that an event tells of it.
// To see it without OCP: log in `tool.execute.after`, and have the model read a missing file. Nothing is logged.

import type { Hooks } from "@opencode-ai/plugin"
import type { ToolPart } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { ToolError } from "../../../facades/plugin2/lib/tool-error.ts"
import type { ToolContext } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

type Step = Pick<ToolContext, "agent" | "messageID">

export interface FailedCalls {
  /** Runs `execute.after` for a call that failed, once, and gives the error that the hook has left. */
  report(part: ToolPart, step: Step): Promise<string | undefined>
  /** They show the model that error in place of the stored one. */
  hooks: Hooks
}

export function createFailedCalls({ registry, names, report }: AdapterContext): FailedCalls {
  const errors = new Recent<string, Promise<string>>(4096)

  async function runHook(
    { sessionID, callID: id, tool: name, state }: ToolPart,
    step: Step,
    stored: string,
  ): Promise<string> {
    const [tool, input] = [names.id(name), names.input(name, state.input)]
    const error: Error = new ToolError({ message: stored, error: new Error(stored) })
    const event = { tool, sessionID, ...step, id, input, status: "error" as const, error }
    try {
      await registry.run("tool.execute.after", event)
      return event.error.message
    } catch (fault) {
      report.note("after-error-threw", `its execute.after hook threw on a failed call: ${getMessage(fault)}`)
      return getMessage(fault)
    }
  }

  async function reportOnce(part: ToolPart, step: Step): Promise<string | undefined> {
    if (part.state.status !== "error") return undefined
    if (!errors.has(part.id)) errors.set(part.id, runHook(part, step, part.state.error))
    return errors.get(part.id)
  }

  return {
    report: reportOnce,
    hooks: {
      async "experimental.chat.messages.transform"(_input, output) {
        for (const { info, parts } of output.messages as unknown as ClassicMessage[]) {
          for (const part of parts) {
            if (part.type !== "tool" || part.state.status !== "error") continue
            const error = await reportOnce(part, { agent: info.agent, messageID: info.id })
            if (error !== undefined) part.state.error = error
          }
        }
      },
    },
  }
}

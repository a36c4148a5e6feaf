// Host: MiMo Code 0.1.15 (quirk `showsStructuredContent`); for subagents also Kilo 7.7.2 to 7.7.9
// Behaviour: The model is shown results that `tool.execute.after` has not edited: the `structuredContent` of an MCP
// result, and the answer of a subagent that ran in the background.
// To see it without OCP: replace a word in that hook, and have an MCP tool or a background subagent return it. The next
// request to the model has the word.

import {
  type BackgroundResult,
  editBackgroundResult,
  parseBackgroundResult,
} from "../../../redaction/background-results.ts"
import type { EditLog, LoggedMessage } from "../../../redaction/edit-log.ts"
import { editMcpResult, type McpResult } from "../../../redaction/mcp-result.ts"
import { Recent } from "../../../util/recent.ts"
import { type AdapterContext, AFTER, type Hook, type HookTable } from "../context.ts"

/** Lets the hook edit the `structuredContent` of an MCP result, which MiMo adds to the text. */
export function structuredContentHooks({ [AFTER]: after }: HookTable): HookTable {
  if (!after) return {}
  return {
    [AFTER]: (input, output) =>
      Array.isArray(output?.content) && output.output === undefined
        ? editMcpResult(output as McpResult, (result) => after(input, result))
        : after(input, output),
  }
}

/**
 * Gives a function that passes the answers of background subagents through the hook, in a history that is about to be
 * transformed. The first plugin to get a history does it for all, and each answer is passed once.
 */
export function backgroundResultsEditor(
  { [AFTER]: after }: HookTable,
  adapter: AdapterContext,
  log: EditLog,
): (messages: LoggedMessage[]) => Promise<void> {
  const { hooks, edited, done } = adapter.common("classic.background-results.1", () => ({
    hooks: [] as Hook[],
    /** By part id. */
    edited: new Recent<unknown, string>(1024),
    done: new WeakSet<LoggedMessage[]>(),
  }))
  if (after) hooks.push(after)
  const runHooks: Hook = async (input, output) => {
    for (const hook of hooks) await hook(input, output)
  }

  return async (messages) => {
    if (!hooks.length || done.has(messages)) return
    done.add(messages)
    for (const { info, parts } of messages) {
      for (const part of info.role === "user" ? parts : []) {
        const result = part.synthetic === true && !edited.has(part.id) && parseBackgroundResult(String(part.text))
        if (result) {
          const edit = async (): Promise<void> => {
            part.text = await editBackgroundResult(
              inChildSession(result, info.sessionID, adapter),
              info.sessionID,
              runHooks,
            )
          }
          await log.record("prompt", () => [{ info, parts: [part] }], edit)
          edited.set(part.id, String(part.text))
        } else if (edited.has(part.id)) part.text = edited.get(part.id)
      }
    }
  }
}

/** MiMo's message names the actor. */
function inChildSession(result: BackgroundResult, sessionID: string, { sessions }: AdapterContext): BackgroundResult {
  const id = sessions?.findOwner(sessionID, result.id)
  if (!id || !sessions?.getChild(id)) return result
  const [own, shown] = [`<task id="${result.id}"`, `<task id="${id}"`]
  const withOutput = (output: string): string => result.withOutput(output.replace(shown, () => own))
  return { ...result, id, output: result.output.replace(own, () => shown), withOutput }
}

// Host: MiMo Code 0.1.15, and OpenCode before 1.15.0 (quirk `dropsToolResultExtras`)
// Behaviour: Of what a plugin's tool returns, only `output` and `metadata` are kept.
// To see it without OCP: return a `title` from a tool. `tool.execute.after` gets an empty one.

import type { Hooks, ToolContext, ToolResult } from "@opencode-ai/plugin"
import { sharedSymbol } from "../../../process/shared-state.ts"
import { defined, isRecord, text } from "../../../util/plain.ts"
import { newId } from "../context.ts"

const EXTRAS = sharedSymbol("extras.1")

/** Puts a result's title and attachments into its metadata. */
export function withExtras(result: ToolResult, { sessionID, messageID }: ToolContext): ToolResult {
  if (!isRecord(result)) return result
  const attachments = Array.isArray(result.attachments)
    ? result.attachments.map((file) => ({ ...file, id: newId("prt"), sessionID, messageID }))
    : undefined
  return { ...result, metadata: { ...result.metadata, [EXTRAS]: defined({ title: text(result.title), attachments }) } }
}

/** Takes them out again, whichever adapted plugin's tool it was. */
export const extrasHooks: Hooks = {
  async "tool.execute.after"(_input, output) {
    if (!output?.metadata?.[EXTRAS]) return
    Object.assign(output, output.metadata[EXTRAS])
    delete output.metadata[EXTRAS]
  },
}

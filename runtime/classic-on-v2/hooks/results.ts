import { sameMembers } from "../../in-place.ts"
import { asText, fields, json } from "../../plain.ts"
import { subagentResult } from "../../result-texts.ts"
import type { ToolHooks } from "../../v2/context.ts"
import { UPSTREAM_TOOLS } from "../../vocabulary.ts"
import type { Bridge } from "../bridge.ts"
import { classicMetadata, textOf, titleOf, withText } from "../shapes/results.ts"

/** Serves `tool.execute.after`. */
export async function serveResults(bridge: Bridge): Promise<void> {
  await bridge.context.tool.hook("execute.after", (call) => after(bridge, call))
}

async function after({ words, fire }: Bridge, call: ToolHooks["execute.after"]): Promise<void> {
  if (call.status !== "completed") return
  const { result } = call
  const tool = words.classicName(call.tool)
  const args = words.classicArgs(call.tool, call.input)
  // A result without content shows the model its structured `output`.
  const own = result.content === undefined ? asText(result.output) : textOf(result.content)
  const { shown: text, back } = tool === UPSTREAM_TOOLS.subagent ? subagentResult(own) : { shown: own, back: String }
  const metadata = classicMetadata(result.metadata)
  const title = titleOf(args, metadata)
  const output = { title, output: text, metadata: { ...metadata } }
  await fire("tool.execute.after", { tool, sessionID: call.sessionID, callID: call.id, args }, output)

  if (!sameMembers(fields(output.metadata), metadata) || output.title !== title) {
    call.result = { ...result, metadata: json({ ...output.metadata, title: output.title }) }
  }
  // A script inside `execute` reads the structured `output`, which would carry what the plugin has just removed.
  if (output.output !== text) {
    call.result = {
      content: withText(result.content, back(String(output.output ?? ""))),
      metadata: call.result.metadata ?? {},
    }
  }
}

import { isDeepStrictEqual } from "node:util"
import { toAttachments, toClassicMetadata, toFiles, toText, toTitle } from "../../../convert/results.ts"
import type { CallHook, CallInput } from "../../../guards/call-hooks.ts"
import type { ToolHooks, ToolResult } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { subagentResult } from "../../../tools/result-texts.ts"
import { sameMembers } from "../../../util/in-place.ts"
import { asText, type Fields, fields, isRecord, json, parseRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { editBackgroundResults } from "../workarounds/background-results.ts"
import { createMcpToolFinder, editMcpToolResult } from "./mcp-results.ts"

/** Serves `tool.execute.after`. */
export async function serveResults(adapter: AdapterContext, hook: CallHook): Promise<void> {
  const { tool, session } = adapter.context
  await tool.hook("execute.after", (call) => after(adapter, hook, call))
  for (const name of ["context", "compaction", "generate"] as const) {
    await session.hook(name, (request) => editBackgroundResults(adapter, request))
  }
}

/** As on OpenCode 1.x, the hook is not called for a call that failed, nor for an MCP result with `isError`. */
async function after(adapter: AdapterContext, hook: CallHook, call: ToolHooks["execute.after"]): Promise<void> {
  if (call.status !== "completed") return
  const { toolNames } = adapter
  const tool = toolNames.classicName(call.tool)
  const input = { tool, sessionID: call.sessionID, callID: call.id, args: toolNames.classicArgs(call.tool, call.input) }
  const mcpTool = await adapter.once(createMcpToolFinder)(call.tool)
  if (mcpTool) {
    call.result = await editMcpToolResult(mcpTool, call.result, async (result) => hook(input, result))
    return
  }

  // The host tells the model to read a background shell's output from a file. What it finds there is the shell's.
  const shells = adapter.once(createBackgroundShells)
  const file = tool === CLASSIC_TOOLS.shell && /^Output is streaming to: (.+)/m.exec(toText(call.result.content))?.[1]
  if (file) shells.set(file, input)
  const shell = shells.get(input.args.filePath ?? input.args.path)
  if (shell) call.result = await editResult(adapter, hook, shell, call.result)
  call.result = await editResult(adapter, hook, input, call.result)
}

/** By output file: the hook's input for the call that started each one. */
function createBackgroundShells(): Recent<unknown, CallInput & { args: Fields }> {
  return new Recent(256)
}

async function editResult(
  { plugin, toolNames }: AdapterContext,
  hook: CallHook,
  input: CallInput & { args: Fields },
  result: ToolResult,
): Promise<ToolResult> {
  // Only scripts call the tools that 1.x lacks, and they get the structured `output`. The browser's text is a fixed note.
  const extra = toolNames.isBuiltin(input.tool) ? plugin.host.extraTools?.[input.tool] : undefined
  const isData = extra !== undefined && !extra.script && isRecord(result.output)
  // A result without content shows the model its structured `output`.
  const own = isData || result.content === undefined ? asText(result.output) : toText(result.content)
  const isSubagent = input.tool === CLASSIC_TOOLS.subagent
  const { shown: text, back } = isSubagent ? subagentResult(own) : { shown: own, back: String }
  const metadata = toClassicMetadata(result.metadata)
  const title = toTitle(input.args, metadata)
  const attachments = toAttachments(result.content)
  const output = {
    title,
    output: text,
    metadata: { ...metadata },
    ...(attachments && { attachments: structuredClone(attachments) }),
  }
  await hook(input, output)

  const keepsMetadata = sameMembers(fields(output.metadata), metadata) && output.title === title
  const edited = keepsMetadata ? result : { ...result, metadata: json({ ...output.metadata, title: output.title }) }
  if (output.output === text && isDeepStrictEqual(output.attachments, attachments)) return edited
  // A script inside `execute` reads the structured `output`, which would carry what the plugin has just removed.
  return {
    ...(isData && { output: parseRecord(output.output) }),
    content: [{ type: "text", text: back(String(output.output ?? "")) }, ...toFiles(output.attachments)],
    metadata: edited.metadata ?? {},
  }
}

import { isDeepStrictEqual } from "node:util"
import { nameCall, showResult, toHostMetadata, toHostText } from "../../../convert/calls/index.ts"
import { createAttachments } from "../../../convert/parts.ts"
import { toFiles, toText } from "../../../convert/results.ts"
import type { CallHook, CallInput } from "../../../guards/call-hooks.ts"
import type { ToolHooks, ToolResult } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { asText, type Fields, fields, isRecord, merged, parseRecord } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { editBackgroundResults } from "../workarounds/background-results.ts"
import { createMcpToolFinder, editMcpToolResult } from "./mcp-results.ts"

type Completed = ToolHooks["execute.after"] & { status: "completed" }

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
  if (shell) call.result = await editResult(adapter, hook, shell, call)
  call.result = await editResult(adapter, hook, input, call)
}

/** By output file: the hook's input for the call that started each one. */
function createBackgroundShells(): Recent<unknown, CallInput & { args: Fields }> {
  return new Recent(256)
}

/** `call` is the one that gave the result, and `input` names the one that the hook takes it for. */
async function editResult(
  adapter: AdapterContext,
  hook: CallHook,
  input: CallInput & { args: Fields },
  call: Completed,
): Promise<ToolResult> {
  const { plugin, toolNames } = adapter
  const { result, sessionID } = call
  // Only scripts call the tools that 1.x lacks, and they get the structured `output`. The browser's text is a fixed note.
  const extra = toolNames.isBuiltin(input.tool) ? plugin.host.extraTools?.[input.tool] : undefined
  const isData = extra !== undefined && !extra.script && isRecord(result.output)
  // A result without content shows the model its structured `output`.
  const content = isData || result.content === undefined ? asText(result.output) : result.content
  const own = { ...nameCall(toolNames, sessionID, call.tool, call.input), content, metadata: result.metadata }
  const shown = showResult(adapter, own)
  const attachments = createAttachments({ id: call.messageID, sessionID }, call.id, own, result.content)
  const output = { ...shown, metadata: merged(shown.metadata), attachments: attachments?.map((file) => ({ ...file })) }
  await hook(input, output)

  const edited = {
    title: String(output.title ?? ""),
    output: String(output.output ?? ""),
    metadata: fields(output.metadata),
  }
  const keepsText = edited.output === shown.output
  const keepsFiles = isDeepStrictEqual(output.attachments, attachments)
  if (keepsText && keepsFiles && edited.title === shown.title && isDeepStrictEqual(edited.metadata, shown.metadata))
    return result
  const metadata = toHostMetadata(adapter, own, shown, edited)
  // The structured `output` would carry what the plugin has just removed, to a script or a later plugin.
  if (keepsText && keepsFiles)
    return "files" in fields(result.output) && !isData ? { content, metadata } : { ...result, metadata }
  const text = keepsText ? toText(content) : toHostText(own, edited.output)
  return {
    ...(isData && { output: parseRecord(edited.output) }),
    content: [{ type: "text", text }, ...toFiles(output.attachments)],
    metadata,
  }
}

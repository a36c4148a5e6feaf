// `tool.execute.after` for an MCP tool. OpenCode 1.x passes the server's own result, which 2.x has already converted.

import { isDeepStrictEqual } from "node:util"
import { fromMcpItem, toMcpItem } from "../../../convert/results.ts"
import type { Content, Tool, ToolResult } from "../../../opencode2/context.ts"
import { toolID } from "../../../opencode2/names.ts"
import { editMcpResult, type McpResult, mcpText, parseContent } from "../../../redaction/mcp-result.ts"
import { fields, json, list } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** For `adapter.once`. Gives the tool with this id, if an MCP server provides it. */
export function createMcpToolFinder({ context }: AdapterContext): (id: string) => Promise<Tool | undefined> {
  const known = new Map<string, Tool | undefined>()
  return async (id) => {
    // The id of an MCP tool is `<server>_<tool>`.
    if (id.includes("_") && !known.has(id)) {
      const [tools, servers] = await Promise.all([context.tool.list(), context.mcp.list()])
      const tool = tools.find((each) => each.id === id)
      // A server that has just gone is in neither list, and may come back.
      if (tool)
        known.set(id, servers.data.some(({ name }) => toolID(name) === tool.options?.namespace) ? tool : undefined)
    }
    return known.get(id)
  }
}

export async function editMcpToolResult(
  tool: Tool,
  result: ToolResult,
  runHook: (result: McpResult) => Promise<unknown>,
): Promise<ToolResult> {
  const shown = toMcpResult(tool, result)
  const edited = structuredClone(shown)
  // The model is sent the content of a direct call. A script gets the structured `output`.
  await (tool.options?.codemode === false ? runHook(edited) : editMcpResult(edited, runHook))
  if (isDeepStrictEqual(edited, shown)) return result
  return {
    content: list(edited.content).flatMap(fromMcpItem),
    output: edited.structuredContent ?? toOutput(edited),
    metadata: json({ ...result.metadata, ...fields(edited.metadata) }),
  }
}

function toMcpResult(tool: Tool, { content = [], output }: ToolResult): McpResult {
  const items: Content[] = typeof content === "string" ? [{ type: "text", text: content }] : content
  const result: McpResult = { content: items.map(toMcpItem) }
  const isDeclared = Object.keys(fields(fields(tool).output)).length > 0
  const isFromText = output === mcpText(result) || isDeepStrictEqual(output ?? null, toOutput(result))
  return isDeclared || !isFromText ? { ...result, structuredContent: output } : result
}

/** What the host gives a script for a result that has no structured content. */
function toOutput(result: McpResult): unknown {
  const whole = mcpText(result)
  return (/^[[{]/.test(whole) && parseContent(result)) || whole || null
}

import { isDeepStrictEqual } from "node:util"
import { type Fields, list, text } from "../util/plain.ts"

/** What `tool.execute.after` is given for an MCP tool: the server's own result. */
export interface McpResult extends Fields {
  content: Fields[]
  structuredContent?: unknown
}

/**
 * Runs `tool.execute.after` on a host that shows the model `structuredContent`, as MiMo and the scripts of OpenCode 2.x
 * do. OpenCode 1.x sends only `content`, so that is all that plugins edit.
 */
export async function editMcpResult(
  result: McpResult,
  runHook: (result: McpResult) => Promise<unknown>,
): Promise<void> {
  const structured = structuredClone(result.structuredContent)
  if (structured === undefined || structured === null) return void (await runHook(result))

  if (!result.content.length) result.content = [asItem(structured)]
  const isRepeated = isDeepStrictEqual(parseContent(result), structured)
  await runHook(result)
  if (!isDeepStrictEqual(result.structuredContent, structured)) return

  // Where the text does not repeat the structured result, the hook gets that as a text of its own.
  const edited = isRepeated ? result : { content: [asItem(structured)] }
  if (!isRepeated) await runHook(edited)
  result.structuredContent = parseContent(edited)
}

export function mcpText({ content }: McpResult): string {
  return list(content)
    .flatMap((item) => text(item.text ?? list([item.resource])[0]?.text) ?? [])
    .join("\n")
}

/** The JSON that the text of a result holds, if it does. What a plugin has added after it as an item is left out. */
export function parseContent({ content }: McpResult): unknown {
  try {
    return JSON.parse(mcpText({ content: list(content).slice(0, 1) }))
  } catch {
    return undefined
  }
}

function asItem(structured: unknown): Fields {
  return { type: "text", text: JSON.stringify(structured) }
}

// The result of a tool call.

import type { ToolAttachment } from "@opencode-ai/plugin"
import type { Content, ToolOutcome, ToolResult } from "../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../tools/names.ts"
import { toSubagentResult } from "../tools/result-texts.ts"
import { asText, type Fields, fields, list, text, type Unchecked } from "../util/plain.ts"

/** What a classic tool returns, and what its stored state holds. */
export interface ClassicResult {
  output: string
  metadata?: Fields
  attachments?: ToolAttachment[]
}

export function toV2Result(classicName: string, classic: ClassicResult): ToolResult & { content: Content[] } {
  const task = classicName === CLASSIC_TOOLS.subagent && toSubagentResult(classic.output)
  if (!task) return { content: toContent(classic), metadata: classic.metadata }
  const { sessionID, answer: output, text } = task
  return {
    output: { sessionID, status: "completed", output },
    content: [{ type: "text", text }],
    metadata: { ...classic.metadata, sessionID, status: "completed" },
  }
}

/** As on 2.x, a result with no `content` shows the model its `output`. */
export function toClassicResult({ content, output, metadata }: ToolResult = {}): ClassicResult {
  if (content === undefined) return { output: asText(output), metadata }
  if (typeof content === "string") return { output: content, metadata }
  return { output: toText(content), metadata, attachments: toAttachments(content) }
}

export function toContent({ output, attachments }: ClassicResult): Content[] {
  return [{ type: "text", text: output }, ...toFiles(attachments)]
}

export function toText(content: ToolResult["content"] = ""): string {
  if (typeof content === "string") return content
  return content.flatMap((item) => (item.type === "text" ? [item.text] : [])).join("\n")
}

/** The text of a result or an error in a model request. */
export function toOutcomeText({ type, value }: ToolOutcome): string {
  if (type === "content") return toText(value)
  return asText(type === "error" ? (fields(fields(value).error).message ?? value) : value)
}

export function toFiles(attachments: unknown): Content[] {
  return list(attachments).map(({ url, mime, filename }: Unchecked<ToolAttachment>) => ({
    type: "file",
    uri: String(url),
    mime: String(mime),
    ...(text(filename) && { name: String(filename) }),
  }))
}

/** The files of a result as classic `attachments`, which are absent where there are none. */
export function toAttachments(content: ToolResult["content"]): ToolAttachment[] | undefined {
  const files = Array.isArray(content) ? content.filter((item) => item.type === "file") : []
  if (!files.length) return undefined
  return files.map(({ uri, mime, name }) => ({ type: "file", url: uri, mime, filename: name }))
}

/** An item of an MCP server's result, which a classic host passes to `tool.execute.after` as it is. */
export function toMcpItem(item: Content): Fields {
  if (item.type === "text") return { type: "text", text: item.text }
  const [mimeType, data] = [item.mime, item.uri.slice(item.uri.indexOf(",") + 1)]
  if (mimeType.startsWith("image/")) return { type: "image", mimeType, data }
  return { type: "resource", resource: { uri: item.name ?? "", mimeType, blob: data } }
}

export function fromMcpItem(item: Fields): Content[] {
  const { text: words, mimeType, data, blob = data } = item.type === "resource" ? fields(item.resource) : item
  if (typeof words === "string") return [{ type: "text", text: words }]
  const mime = text(mimeType) ?? "application/octet-stream"
  return blob ? [{ type: "file", mime, uri: `data:${mime};base64,${blob}` }] : []
}

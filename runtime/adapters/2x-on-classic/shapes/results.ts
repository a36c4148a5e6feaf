import type { ToolAttachment } from "@opencode-ai/plugin"
import type { Content, ToolResult } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { NO_ANSWER } from "../../../tools/result-texts.ts"
import type { Fields } from "../../../util/plain.ts"
import { asText } from "../../../util/plain.ts"

/** What a classic tool returns, and what its stored state holds. */
export interface ClassicResult {
  output: string
  metadata?: Fields
  attachments?: ToolAttachment[]
}

const TASK_RESULT =
  /^<task id="([^"]*)" state="completed">[\s\S]*?<task_result>\n([\s\S]*?)\n?<\/task_result>\n<\/task>/

export function toResult(classicName: string, classic: ClassicResult): ToolResult & { content: Content[] } {
  const task = classicName === CLASSIC_TOOLS.subagent && TASK_RESULT.exec(classic.output)
  if (!task) return { content: toContent(classic), metadata: classic.metadata }
  const [whole, sessionID, answer] = task
  const output = answer || NO_ANSWER
  const text = `<subagent sessionID="${sessionID}" state="completed">\n${output}\n</subagent>`
  return {
    output: { sessionID, status: "completed", output },
    content: [{ type: "text", text: text + classic.output.slice(whole.length) }],
    metadata: { ...classic.metadata, sessionID, status: "completed" },
  }
}

export function toContent({ output, attachments }: ClassicResult): Content[] {
  const content: Content[] = [{ type: "text", text: output }]
  for (const { url, mime, filename } of attachments ?? [])
    content.push({ type: "file", uri: url, mime, name: filename })
  return content
}

/** As on 2.x, a result with no `content` shows the model its `output`. */
export function toClassicResult({ content, output, metadata }: ToolResult = {}): ClassicResult {
  if (content === undefined) return { output: asText(output), metadata }
  if (typeof content === "string") return { output: content, metadata }
  const texts: string[] = []
  const attachments: ToolAttachment[] = []
  for (const part of content) {
    if (part.type === "text") texts.push(part.text)
    else attachments.push({ type: "file", url: part.uri, mime: part.mime, filename: part.name })
  }
  return { output: texts.join("\n"), metadata, attachments: attachments.length ? attachments : undefined }
}

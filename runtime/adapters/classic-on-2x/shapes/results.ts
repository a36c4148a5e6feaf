import type { Content, Failure, ToolResult } from "../../../opencode2/context.ts"
import type { Fields } from "../../../util/plain.ts"
import { list, text } from "../../../util/plain.ts"

export function toText(content: ToolResult["content"] = ""): string {
  if (typeof content === "string") return content
  return content.flatMap((item) => (item.type === "text" ? [item.text] : [])).join("\n")
}

/** The files of a result as classic `attachments`, which are absent where there are none. */
export function toAttachments(content: ToolResult["content"]): Fields[] | undefined {
  const files = Array.isArray(content) ? content.filter((item) => item.type === "file") : []
  if (!files.length) return undefined
  return files.map(({ uri, mime, name }) => ({ type: "file", url: uri, mime, filename: name }))
}

export function toFiles(attachments: unknown): Content[] {
  return list(attachments).map(({ url, mime, filename }) => ({
    type: "file",
    uri: String(url),
    mime: String(mime),
    ...(text(filename) && { name: String(filename) }),
  }))
}

/** Classic plugins find a subagent's session under `sessionId`. */
export function classicMetadata(metadata: Fields = {}): Fields {
  return metadata.sessionID ? { sessionId: metadata.sessionID, ...metadata } : metadata
}

/** The host keeps no title for a call. This is the one that a classic host would give it. */
export function toTitle(args: Fields, metadata: Fields): string {
  return text(metadata.title ?? args.description ?? args.filePath ?? args.command ?? args.pattern ?? args.url) ?? ""
}

export function classicError({ type, message, status }: Failure): Fields {
  if (type === "aborted") return { name: "MessageAbortedError", data: { message } }
  if (!status) return { name: "UnknownError", data: { message } }
  return { name: "APIError", data: { message, statusCode: status, isRetryable: status === 429 || status >= 500 } }
}

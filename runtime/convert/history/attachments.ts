// A file that is attached to a prompt. 2.x stores its bytes. 1.x reads it as the read tool would, and stores up to three
// parts: a note of that call, the text, and the file.

import { fileURLToPath } from "node:url"
import type { FilePart } from "@opencode-ai/sdk/v2"
import type { Prompt } from "../../opencode2/context.ts"

/** With `mime` and `data`, which is base64, once the file has been read. */
export type Attachment = NonNullable<Prompt["files"]>[number] & { mime?: string; data?: string }

const DIRECTORY = "application/x-directory"

export function holdsText({ mime }: Pick<Attachment, "mime">): boolean {
  return mime === "text/plain" || mime === DIRECTORY
}

/** Pasted media have none. */
export function toReadNote(file: Attachment): string | undefined {
  const { path, offset, limit } = locate(file)
  if (!path && !holdsText(file)) return undefined
  return `Called the Read tool with the following input: ${JSON.stringify({ filePath: path ?? file.name, offset, limit })}`
}

/** Unlike the read tool, it cuts nothing off: the model gets all of the file, so a redactor has to see all of it. */
export function toReadOutput(file: Attachment, content: string): string {
  const { path, offset } = locate(file)
  if (!path) return content
  const lines = content ? content.replace(/\n$/, "").split("\n") : []
  if (file.mime === DIRECTORY) {
    return `<path>${path}</path>\n<type>directory</type>\n<entries>\n${lines.join("\n")}\n\n(${lines.length} entries)\n</entries>`
  }
  const numbered = lines.map((line, index) => `${index + (offset ?? 1)}: ${line}`).join("\n")
  const end = offset ? "" : `\n\n(End of file - total ${lines.length} lines)`
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered}${end}\n</content>`
}

export function toFileFields(file: Attachment): Pick<FilePart, "url" | "filename" | "mime" | "source"> {
  const { uri, name: filename, data, mention } = file
  const mime = file.mime ?? /^data:([^,;]+)/.exec(uri)?.[1] ?? "text/plain"
  const url = !data || holdsText(file) ? uri : `data:${mime};base64,${data}`
  if (!mention) return { url, filename, mime }
  const text = { value: mention.text, start: mention.start, end: mention.end }
  return { url, filename, mime, source: { type: "file", path: filename ?? locate(file).path ?? "", text } }
}

function locate({ uri }: Attachment): { path?: string; offset?: number; limit?: number } {
  if (!uri.startsWith("file:///")) return {}
  const url = new URL(uri)
  const [offset, end] = ["start", "end"].map((name) => Number(url.searchParams.get(name)) || undefined)
  return { path: fileURLToPath(url), offset, limit: offset && end && end - offset + 1 }
}

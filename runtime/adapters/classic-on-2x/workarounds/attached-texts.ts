// Host: OpenCode 2.2.5
// Behaviour: The host reads an attached file after its `prompt` hook. OpenCode 1.x reads it before `chat.message`,
// which finds its text in a synthetic part and may edit it.
// To see it without OCP: send a prompt with a `file://` attachment to the server. The `prompt` hook gets only the URI.

import { isUtf8 } from "node:buffer"
import { readdir, readFile, stat } from "node:fs/promises"
import { basename } from "node:path"
import type { Message } from "@opencode-ai/sdk/v2"
import type { Attachment } from "../../../convert/history/attachments.ts"
import { createAttachmentParts } from "../../../convert/parts.ts"
import { swallow } from "../../../report/trace.ts"
import type { Fields } from "../../../util/plain.ts"

/** The host refuses a larger attachment. */
const MOST_BYTES = 20 * 1024 * 1024

/** How each kind of media that the host sends to a model begins, read as Latin-1. */
const SIGNATURES: [string, RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["application/pdf", /^%PDF-/],
]

/** The files with their type and bytes. One that the host will fail to read, or will not send, stays as it is. */
export function readAttachments(files: Attachment[] = []): Promise<Attachment[]> {
  return Promise.all(
    files.map(async (file) => {
      const read = await readAttachment(file.uri).catch(swallow("reading an attachment"))
      return read ? { ...file, mime: read.mime, data: Buffer.from(read.content).toString("base64") } : file
    }),
  )
}

/** Takes the synthetic parts of those files out again. A file whose text was edited is replaced by the new text. */
export function withoutAttachedTexts(info: Message, parts: Fields[], files: Attachment[]): Fields[] {
  const made = files.map((file, index) => ({ uri: file.uri, ...createAttachmentParts(info, file, index) }))
  const ids = new Set<unknown>(made.flatMap(({ note, text }) => [note?.id ?? [], text?.id ?? []].flat()))
  const findText = (id: string): unknown => parts.find((each) => each.id === id && !each.ignored)?.text
  return parts.flatMap<Fields>((each) => {
    if (ids.has(each.id)) return []
    const { uri, text } = made.find(({ part }) => part.url === each.url) ?? {}
    if (!uri) return each
    const edited = text && findText(text.id)
    if (edited === text?.text) return { ...each, url: uri }
    if (!edited) return []
    const url = `data:text/plain;base64,${Buffer.from(String(edited)).toString("base64")}`
    return { ...each, url, filename: each.filename ?? (uri.startsWith("data:") ? undefined : basename(uri)) }
  })
}

async function readAttachment(uri: string): Promise<{ mime: string; content: Buffer | string } | undefined> {
  const url = new URL(uri)
  const stats = url.protocol === "file:" ? await stat(url) : undefined
  if (stats?.isDirectory()) {
    const entries = await readdir(url, { withFileTypes: true })
    const names = entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
    return { mime: "application/x-directory", content: names.sort((a, b) => a.localeCompare(b)).join("\n") }
  }
  if (url.protocol !== "data:" && !(stats?.isFile() && stats.size <= MOST_BYTES)) return undefined
  const bytes = stats ? await readFile(url) : Buffer.from(await (await fetch(url)).arrayBuffer())
  const [mime] = SIGNATURES.find(([, start]) => start.test(bytes.toString("latin1", 0, 12))) ?? []
  if (mime) return { mime, content: bytes }
  if (!isUtf8(bytes) || bytes.includes(0)) return undefined
  const [start, end] = ["start", "end"].map((name) => Number(url.searchParams.get(name)) || undefined)
  const lines = start
    ? bytes
        .toString()
        .split("\n")
        .slice(start - 1, end)
    : undefined
  return { mime: "text/plain", content: lines?.join("\n") ?? bytes }
}

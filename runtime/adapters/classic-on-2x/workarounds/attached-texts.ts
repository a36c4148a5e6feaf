// Host: OpenCode 2.2.5
// Behaviour: The host reads an attached text file after its `prompt` hook. OpenCode 1.x reads it before `chat.message`,
// which finds its text in a synthetic part and may edit it.
// To see it without OCP: send a prompt with a `file://` attachment to the server. The `prompt` hook gets only the URI.

import { isUtf8 } from "node:buffer"
import { readFile, stat } from "node:fs/promises"
import { basename } from "node:path"
import type { Message, TextPart } from "@opencode-ai/sdk/v2"
import { partIDs } from "../../../convert/parts.ts"
import type { Prompt } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import type { Fields } from "../../../util/plain.ts"

/** The host refuses a larger attachment. */
const MOST_BYTES = 20 * 1024 * 1024

/** By the file's URI: a part with its text. A file that is no text, or that the host will fail to read, has none. */
export async function readAttachedTexts(info: Message, { files = [] }: Prompt): Promise<Map<unknown, TextPart>> {
  const parts = new Map<unknown, TextPart>()
  for (const [index, { uri }] of files.entries()) {
    const text = await readText(uri).catch(swallow("reading an attachment"))
    if (text) parts.set(uri, { ...partIDs(info, "attached", index), type: "text", text, synthetic: true })
  }
  return parts
}

/** Takes those parts out again. A file whose text was edited is replaced by one that holds the new text. */
export function withAttachedTexts(parts: Fields[], attached: Map<unknown, TextPart>): Fields[] {
  const ids = new Set<unknown>([...attached.values()].map(({ id }) => id))
  return parts.flatMap<Fields>((each) => {
    if (ids.has(each.id)) return []
    const shown = attached.get(each.url)
    const edited = parts.find(({ id, ignored }) => id === shown?.id && !ignored)?.text
    if (!shown || edited === shown.text) return each
    if (!edited) return []
    const url = `data:text/plain;base64,${Buffer.from(String(edited)).toString("base64")}`
    const isInline = String(each.url).startsWith("data:")
    return { ...each, url, filename: each.filename ?? (isInline ? undefined : basename(String(each.url))) }
  })
}

async function readText(uri: string): Promise<string | undefined> {
  const url = new URL(uri)
  const bytes = await readBytes(url)
  if (!bytes || !isUtf8(bytes) || bytes.includes(0) || bytes.subarray(0, 5).toString() === "%PDF-") return undefined
  const [start, end] = ["start", "end"].map((name) => Number(url.searchParams.get(name)) || undefined)
  const text = bytes.toString()
  return start
    ? text
        .split("\n")
        .slice(start - 1, end)
        .join("\n")
    : text
}

async function readBytes(url: URL): Promise<Buffer | undefined> {
  if (url.protocol === "data:") return Buffer.from(await (await fetch(url)).arrayBuffer())
  if (url.protocol !== "file:") return undefined
  const stats = await stat(url)
  return stats.isFile() && stats.size <= MOST_BYTES ? readFile(url) : undefined
}

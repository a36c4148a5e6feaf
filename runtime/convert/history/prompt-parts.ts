// A prompt in a model request as classic parts, with the ids that they have in events, in `chat.message` and in the
// client. The texts are the request's, since an earlier plugin may have removed something from the stored ones.

import type { Message, Part, TextPart } from "@opencode-ai/sdk/v2"
import type { MediaPart, RequestPart, StoredMessage } from "../../opencode2/context.ts"
import { readStoredPrompt } from "../messages.ts"
import { createAgentParts, createAttachmentParts, createPart, createUserTexts, toClassicMedia } from "../parts.ts"
import { GAP } from "../prompts.ts"
import { type Attachment, holdsText, toFileFields } from "./attachments.ts"
import type { Source } from "./source.ts"

/** What the host puts before the text of an attachment. */
const TEXT_HEADER = /^\n\nAttached (?:file|directory): .*(?:\nDescription: .*)?(?:\n\n|$)/
/** The text that it puts before an image or a PDF from a file. */
const MEDIA_HEADER = "Attached file: "

export function toPromptParts(
  info: Message,
  content: RequestPart[],
  item: StoredMessage & { type: "user" },
  sources: Source[],
): Part[] {
  const { before, own, after } = createUserTexts(info, item.text, item.metadata)
  const texts = [
    ...before.map((part) => ({ sent: part.text + GAP, parts: [part] })),
    ...(item.text ? [{ sent: item.text, parts: own }] : []),
    ...after.map((part) => ({ sent: GAP + part.text, parts: [part] })),
  ]
  const files = (readStoredPrompt(item).files ?? []).map((file, index) => ({ file, index }))
  const isMedia = (part: RequestPart | undefined) => (each: { file: Attachment }) =>
    part?.type === "media" && !holdsText(each.file) && each.file.name === part.filename

  function showMedia(part: RequestPart, position: number): Part[] {
    const found = take(files, isMedia(part))
    const fields = { ...(found && toFileFields(found.file)), ...toClassicMedia(part as MediaPart) }
    return [createPart(info, "file", found?.index ?? `added${position}`, fields)]
  }

  function showAttachment(text: string, next: RequestPart | undefined): Part[] | undefined {
    const [header] = TEXT_HEADER.exec(text) ?? []
    const found = header
      ? take(files, ({ file }) => holdsText(file))
      : text.startsWith(MEDIA_HEADER) && files.find(isMedia(next))
    if (!found) return undefined
    const made = createAttachmentParts(info, found.file, found.index, text.slice(header?.length))
    return header ? [made.note ?? [], made.text ?? [], made.part].flat() : made.note && [made.note]
  }

  /** A skill's text, or one that an earlier plugin has edited or added. */
  function showOther(text: string, position: number): Part[] {
    const added = createPart(info, "text", `added${position}`, { text })
    if (item.skills?.some((skill) => skill.text === text)) return [{ ...added, synthetic: true }]
    const gone = take(texts, ({ sent }) => !content.some((each) => each.type === "text" && each.text === sent))
    return [{ ...(gone?.parts[0] ?? added), text }]
  }

  const parts = content.flatMap((part, position) => {
    const made =
      part.type === "text"
        ? (take(texts, ({ sent }) => sent === part.text)?.parts ??
          showAttachment(part.text, content[position + 1]) ??
          showOther(part.text, position))
        : showMedia(part, position)
    const shown = made.filter((each): each is TextPart => each.type === "text").map(({ id, text }) => ({ id, text }))
    const isAsSent = part.type === "text" && shown.length === 1 && shown[0]?.text === part.text
    for (const { id, type } of made) sources.push(type === "text" && !isAsSent ? { id, part, shown } : { id, part })
    return made
  })
  return [...parts, ...createAgentParts(info, item)]
}

function take<Item>(items: Item[], matches: (item: Item) => boolean): Item | undefined {
  const at = items.findIndex(matches)
  return at < 0 ? undefined : items.splice(at, 1)[0]
}

// A prompt as it is sent: a list of parts on 1.x, and one text with attachments on 2.x.

import type { AgentPartInput, FilePartInput, Part, TextPart, TextPartInput } from "@opencode-ai/sdk"
import type { Prompt } from "../opencode2/context.ts"
import { type Fields, isRecord, json, text } from "../util/plain.ts"
import type { Additions } from "./additions.ts"

export type PartInput = TextPartInput | FilePartInput | AgentPartInput

const MEDIA_TYPES: Record<string, string> = {
  gif: "image/gif",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  pdf: "application/pdf",
  png: "image/png",
  webp: "image/webp",
}

/** 2.x works out a file's type itself. A classic host wants it said, and reads "text/plain" as the read tool would. */
export function toPartInputs({ text, files = [], agents = [] }: Prompt): PartInput[] {
  const guessType = (uri: string): string =>
    /^data:([^;,]+)/.exec(uri)?.[1] ?? MEDIA_TYPES[uri.slice(uri.lastIndexOf(".") + 1).toLowerCase()] ?? "text/plain"
  return [
    { type: "text", text },
    ...files.map(({ uri, name }): PartInput => ({ type: "file", url: uri, filename: name, mime: guessType(uri) })),
    ...agents.map(({ name }): PartInput => ({ type: "agent", name })),
  ]
}

/** The reverse, for the parts that a classic host has stored. Only what the user typed counts as text. */
export function toV2Prompt(parts: Part[]): Prompt {
  return {
    text: parts
      .filter(isTyped)
      .map(({ text }) => text)
      .join("\n"),
    ...toPromptAttachments(parts),
  }
}

export function isTyped(part: Part): part is TextPart {
  return part.type === "text" && !part.synthetic && !part.ignored
}

/** For some providers, 2.x joins a message's texts with nothing between them. */
export const GAP = "\n\n"

/** 2.x begins a subagent's prompt with this line. A plugin is shown the prompt as the parent wrote it. */
export const SUBAGENT_LINE = "You are a subagent spawned by another session.\n"

export function withoutSubagentLine(prompt: string): string {
  return prompt.startsWith(SUBAGENT_LINE) ? prompt.slice(SUBAGENT_LINE.length) : prompt
}

/** The text parts that are meant for the model. A subtask becomes a request for that agent. */
export function listSpoken(parts: Fields[]): { text: string; synthetic: boolean; part: Fields }[] {
  return parts.flatMap((part) => {
    const words = text(part.type === "text" ? part.text : part.type === "subtask" ? part.prompt : undefined)
    return words && !part.ignored ? [{ text: words, synthetic: part.synthetic === true, part }] : []
  })
}

/** The texts among classic parts as the one text of a 2.x prompt, and what it takes to tell them apart again. */
export function toPromptText(parts: Fields[]): { text: string; additions: Additions } {
  const spoken = listSpoken(parts)
  const first = spoken.findIndex(({ synthetic }) => !synthetic)
  const shown = first < 0 ? spoken : spoken.filter(({ synthetic }) => !synthetic)
  const [before = [], after = []] =
    first < 0 ? [] : [spoken.slice(0, first), spoken.slice(first).filter(({ synthetic }) => synthetic)]
  const layout = [...before, ...shown, ...after].map(({ text: { length }, part: { id, metadata } }) => ({
    length,
    ...(text(id) && { id: String(id) }),
    ...(isRecord(metadata) && { metadata: json(metadata) }),
  }))
  const around = { before: before.map((each) => each.text), after: after.map((each) => each.text) }
  return { text: joinTexts(shown), additions: { format: 1, layout, ...(first < 0 ? { synthetic: true } : around) } }
}

export function joinTexts(parts: { text: string }[]): string {
  return parts.map((part) => part.text).join(GAP)
}

/** The files and agents among classic parts. Those that `original` has already keep what else the host knows of them. */
export function toPromptAttachments(parts: Fields[], original?: Prompt): Pick<Prompt, "files" | "agents"> {
  const files = parts
    .filter(({ type, url }) => type === "file" && typeof url === "string")
    .map(({ url, filename }) => ({ uri: String(url), ...(text(filename) && { name: String(filename) }) }))
    .map((file) => original?.files?.find(({ uri }) => uri === file.uri) ?? file)
  const agents = parts
    .flatMap((part) => text(part.type === "agent" ? part.name : part.type === "subtask" ? part.agent : undefined) ?? [])
    .map((name) => original?.agents?.find((agent) => agent.name === name) ?? { name })
  return { files, agents }
}

// The parts of a message. Events, the client and the hooks all use these, so that one part has one id wherever a
// plugin meets it.

import type * as Classic from "@opencode-ai/sdk/v2"
import type * as V2 from "../opencode2/context.ts"
import type { Fields } from "../util/plain.ts"
import { readAdditions } from "./additions.ts"
import { type CallNames, nameCall, showProgress, showResult } from "./calls/index.ts"
import type { Place } from "./calls/view.ts"
import { toToolError, toToolFailure } from "./errors.ts"
import { type Attachment, holdsText, toFileFields, toReadNote, toReadOutput } from "./history/attachments.ts"
import { showReport } from "./history/reports.ts"
import { GAP, withoutSubagentLine } from "./prompts.ts"
import { toAttachments, toContent } from "./results.ts"

/** How a call on 2.x is named and what its arguments are on 1.x, and the way back. */
export interface ClassicNames extends CallNames {
  hostName(classicName: string): string
  hostArgs(id: string, args: Fields): Fields
}

/** The same for a call on 1.x, and the way back. */
export interface V2Names {
  id(classicName: string): string
  input(classicName: string, args: Fields): Fields
  classicName(id: string): string
  classicArgs(classicName: string, input: unknown): Fields
}

type MessageIDs = Pick<Classic.Message, "id" | "sessionID">
type PartIDs = Pick<Classic.Part, "id" | "sessionID" | "messageID">
type FileFields = Pick<Classic.FilePart, "url" | "filename" | "mime">
type PartOfType = { [Part in Classic.Part as Part["type"]]: Part }

export function createPart<Type extends keyof PartOfType>(
  info: MessageIDs,
  type: Type,
  key: string | number,
  rest: Omit<PartOfType[Type], keyof PartIDs | "type">,
): PartOfType[Type] {
  return {
    id: partID(info, type, key),
    sessionID: info.sessionID,
    messageID: info.id,
    type,
    ...rest,
  } as PartOfType[Type]
}

/** `key` tells a part from the others of its type: its number among them, or a call's id. */
export function partID(info: MessageIDs, type: string, key: string | number): string {
  return `prt_${info.id}_${type}${key}`
}

export function partIDs(info: MessageIDs, type: string, key: string | number): PartIDs {
  return { id: partID(info, type, key), sessionID: info.sessionID, messageID: info.id }
}

export function createUserParts(
  info: MessageIDs,
  prompt: V2.Prompt,
  metadata?: Fields,
  synthetic = false,
): Classic.Part[] {
  const { before, own, after } = createUserTexts(info, prompt.text, metadata, synthetic)
  return [
    ...before,
    ...own,
    ...(prompt.files ?? []).flatMap((file, index) => {
      const { note, text, part } = createAttachmentParts(info, file, index)
      return [note ?? [], text ?? [], part].flat()
    }),
    ...createAgentParts(info, prompt),
    ...after,
  ]
}

/** The one text of a 2.x prompt as the parts that it was joined from, and the synthetic ones around it. */
export function createUserTexts(
  info: MessageIDs,
  sent: string,
  metadata?: Fields,
  isSynthetic = false,
): Record<"before" | "own" | "after", Classic.TextPart[]> {
  const { before = [], after = [], layout = [], synthetic = isSynthetic } = readAdditions(metadata)
  const text = (isSynthetic && showReport(sent)?.text) || withoutSubagentLine(sent)
  const pieces = split(text, layout.slice(before.length, layout.length - after.length))
  const own = pieces ?? [text]
  const kept = pieces ? [...layout] : []
  const toParts = (texts: string[], key: string, isHidden: boolean): Classic.TextPart[] =>
    texts.map((words, index) => {
      const { id, metadata } = kept.shift() ?? {}
      const part = createPart(info, "text", `${key}${index}`, { text: words })
      return { ...part, ...(id && { id }), ...(isHidden && { synthetic: true }), ...(metadata && { metadata }) }
    })
  return {
    before: toParts(before, "before", true),
    own: toParts(own, "", synthetic),
    after: toParts(after, "after", true),
  }
}

/** Undefined if a 2.x plugin has edited the text since it was joined. */
function split(text: string, layout: { length: number }[]): string[] | undefined {
  let start = 0
  const pieces = layout.map(({ length }) => {
    const piece = text.slice(start, start + length)
    start += length + GAP.length
    return piece
  })
  return pieces.length && pieces.join(GAP) === text ? pieces : undefined
}

/** `content` is the file's text, where that is not what the host has stored. */
export function createAttachmentParts(
  info: MessageIDs,
  file: Attachment,
  index: number,
  content?: string,
): { note?: Classic.TextPart; text?: Classic.TextPart; part: Classic.FilePart } {
  const part = createPart(info, "file", index, toFileFields(file))
  if (file.data === undefined) return { part }
  const hidden = (key: string, text: string | undefined): Classic.TextPart | undefined =>
    text === undefined ? undefined : createPart(info, "text", `${key}${index}`, { text, synthetic: true })
  const read = holdsText(file) ? toReadOutput(file, content ?? Buffer.from(file.data, "base64").toString()) : undefined
  return { note: hidden("read", toReadNote(file)), text: hidden("attached", read), part }
}

export function createAgentParts(info: MessageIDs, { agents = [] }: Pick<V2.Prompt, "agents">): Classic.AgentPart[] {
  return agents.map(({ name, mention }, index) => {
    const source = mention && { value: mention.text, start: mention.start, end: mention.end }
    return createPart(info, "agent", index, { name, ...(source && { source }) })
  })
}

export function createStartPart(info: MessageIDs, snapshot?: string): Classic.StepStartPart {
  return createPart(info, "step-start", "", snapshot ? { snapshot } : {})
}

export function createFinishPart(info: Classic.AssistantMessage, snapshot?: string): Classic.StepFinishPart {
  const { finish: reason = "", cost, tokens } = info
  return createPart(info, "step-finish", "", { reason, cost, tokens, ...(snapshot && { snapshot }) })
}

export function toV2File({ url: uri, mime, filename: name }: FileFields): V2.StoredFile {
  if (!uri.startsWith("data:")) return { data: "", mime, name, source: { type: "uri", uri } }
  return { data: uri.slice(uri.indexOf(",") + 1), mime, name, source: { type: "inline" } }
}

/** A file in a model request. */
export function toV2Media({ url, mime: mediaType, filename }: FileFields): V2.MediaPart {
  const header = `data:${mediaType};base64,`
  const source: V2.MediaPart["media"]["source"] = url.startsWith(header)
    ? { type: "base64", data: url.slice(header.length), mediaType }
    : { type: "url", url, mediaType }
  return { type: "media", media: { mediaType, source }, filename }
}

/** Also takes a part of a kind that a later 2.x has added, which becomes an empty file. */
export function toClassicMedia({ media, filename }: Partial<V2.MediaPart>): FileFields {
  const { mediaType: mime = "application/octet-stream", source } = media ?? {}
  if (source?.type === "url") return { mime, filename, url: source.url }
  const data = source && "data" in source ? source.data : ""
  const base64 = typeof data === "string" ? data : Buffer.from(data).toString("base64")
  return { mime, filename, url: `data:${mime};base64,${base64}` }
}

export function toV2Call(
  { callID: id, tool, state }: Classic.ToolPart,
  names: V2Names,
  created: number,
): V2.StoredToolCall {
  const call = { type: "tool" as const, id, name: names.id(tool) }
  if (state.status === "pending")
    return { ...call, state: { status: "streaming", input: state.raw }, time: { created } }
  const input = names.input(tool, state.input)
  const { metadata = {} } = state
  const time = { created, ran: state.time.start }
  if (state.status === "running") return { ...call, state: { status: "running", input, metadata }, time }
  const outcome =
    state.status === "error"
      ? { status: state.status, error: toToolFailure(state.error) }
      : { status: state.status, content: toContent(state) }
  return { ...call, state: { ...outcome, input, metadata }, time: { ...time, completed: state.time.end } }
}

export function toClassicCall(
  { id, name, state, time }: V2.StoredToolCall,
  project: Place & { toolNames: ClassicNames },
  info: MessageIDs,
): Classic.ToolPart {
  const made = (state: Classic.ToolState): Classic.ToolPart =>
    createPart(info, "tool", id, { callID: id, tool: project.toolNames.classicName(name), state })
  if (state.status === "streaming") return made({ status: "pending", input: {}, raw: state.input })
  const { status } = state
  const call = { ...nameCall(project.toolNames, info.sessionID, name, state.input), metadata: state.metadata }
  const { input } = call
  const start = time.ran ?? time.created
  if (status === "running") return made({ status, input, ...showProgress(call), time: { start } })
  // A call has `completed` once it has ended.
  const span = { start, end: time.completed as number }
  if (status === "error") {
    return made({
      status,
      input,
      error: toToolError(state.error.message),
      metadata: showProgress(call).metadata,
      time: span,
    })
  }
  const view = showResult(project, { ...call, content: state.content })
  return made({ status, input, ...view, time: span, attachments: createAttachments(info, id, call, state.content) })
}

/** The files of a result. OpenCode 1.x gives no name to an image that it has read. */
export function createAttachments(
  info: MessageIDs,
  callID: string,
  { builtin }: { builtin?: string },
  content: V2.ToolResult["content"],
): Classic.FilePart[] | undefined {
  return toAttachments(content)?.map(({ filename, ...file }, at) =>
    createPart(info, "file", `${callID}_${at}`, { ...file, ...(filename && builtin !== "read" && { filename }) }),
  )
}

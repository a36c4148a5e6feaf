// Changing and deleting what a session has stored. The model gets the changed history from its next step on.

import { isDeepStrictEqual } from "node:util"
import type { Part, ToolPart } from "@opencode-ai/sdk/v2"
import { toToolFailure } from "../../../../convert/errors.ts"
import type { ClassicMessage } from "../../../../convert/messages.ts"
import { createUserTexts, partID } from "../../../../convert/parts.ts"
import { toContent } from "../../../../convert/results.ts"
import type { StoredMessage, StoredToolCall } from "../../../../opencode2/context.ts"
import { deleteRow, readRow, replaceRow } from "../../../../opencode2/workarounds/stored-messages.ts"
import { type Fields, fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { announce } from "../../events/announce.ts"
import { withParts } from "../../hooks/prompt.ts"
import { serveAdditions } from "../../shapes/additions.ts"
import { createRefusal, type Input, type Routes } from "../routes.ts"
import { findStored, requireIdle } from "./branches.ts"
import { refuseBadRequest } from "./checks.ts"
import { callSession, deliverWaiting, readStored } from "./host.ts"
import { createAsides, readMessages } from "./messages.ts"

type Row<Type> = Omit<StoredMessage & { type: Type }, "id" | "type">

/** One part before and after. A new part has no `old`, and a deleted one no `next`. */
interface Edit {
  message: ClassicMessage
  old?: Part
  next?: Part
}

/** What 1.x sends the model for the output of a call that is marked as compacted. */
const CLEARED = "[Old tool result content cleared]"

export const EDITS: Routes = {
  async "DELETE /session/{id}/message/{messageID}"(adapter, { id: sessionID, path: { messageID = "" } }) {
    await requireIdle(adapter, sessionID)
    await deliverWaiting(adapter, sessionID)
    const history = await readStored(adapter, sessionID)
    const stored = findStored(history, messageID)
    // The model learns of the user's shell command from a note.
    const notes = history.filter(({ metadata }) => stored?.type === "shell" && metadata?.shellID === stored.shellID)
    const asides = adapter.once(createAsides)
    asides.set(sessionID, asides.get(sessionID)?.filter(({ info }) => info.id !== messageID) ?? [])
    if (stored) for (const { id } of [stored, ...notes]) await deleteRow(sessionID, id)
    else await callSession(adapter, "DELETE", [sessionID, "inbox", messageID])
    announce(adapter, { type: "message.removed", properties: { sessionID, messageID } })
    return true
  },

  async "DELETE /session/{id}/message/{messageID}/part/{partID}"(adapter, input) {
    const { messageID = "", partID = "" } = input.path
    const edit = await findPart(adapter, input)
    if (edit?.old) await store(adapter, edit)
    announce(adapter, { type: "message.part.removed", properties: { sessionID: input.id, messageID, partID } })
    return true
  },

  async "PATCH /session/{id}/message/{messageID}/part/{partID}"(adapter, input) {
    const { id: sessionID, path, body } = input
    const edit = await findPart(adapter, input)
    const isNamed = body.id === path.partID && body.messageID === path.messageID && body.sessionID === sessionID
    if (!isNamed || !isWellFormed(body)) throw refuseBadRequest()
    if (!edit) throw createRefusal(404, `Message not found: ${path.messageID}`)
    const part = body as Part
    if (!isDeepStrictEqual(part, edit.old)) await store(adapter, { ...edit, next: part })
    announce(adapter, { type: "message.part.updated", properties: { sessionID, part, time: Date.now() } })
    return part
  },
}

function isWellFormed({ type, text, state }: Fields): boolean {
  if (type !== "tool") return (type !== "text" && type !== "reasoning") || typeof text === "string"
  const { status, output, error } = fields(state)
  return status === "completed" ? typeof output === "string" : status !== "error" || typeof error === "string"
}

async function findPart(adapter: AdapterContext, { id, path }: Input): Promise<Edit | undefined> {
  const message = (await readMessages(adapter, id)).find(({ info }) => info.id === path.messageID)
  return message && { message, old: message.parts.find((part) => part.id === path.partID) }
}

/** A message that the host cannot read would end its session, so such a change is taken back. */
async function store(adapter: AdapterContext, edit: Edit): Promise<void> {
  const { id, sessionID, role } = edit.message.info
  const aside = adapter
    .once(createAsides)
    .get(sessionID)
    ?.find(({ info }) => info.id === id)
  if (aside) return void Object.assign(aside, { parts: listEdited(edit) })

  const before = await readRow(sessionID, id)
  const row = before && JSON.parse(before)
  const isDone = row && (role === "user" ? await editPrompt(adapter, row, edit) : editAnswer(adapter, row, edit))
  if (!before || !isDone) throw refuseEdit(adapter, edit)
  const after = JSON.stringify(row)
  if (!(await replaceRow(sessionID, id, before, after))) return store(adapter, edit)
  await callSession(adapter, "GET", [sessionID, "message", id]).catch(async () => {
    await replaceRow(sessionID, id, after, before)
    throw refuseBadRequest()
  })
}

function refuseEdit({ plugin }: AdapterContext, { old, next }: Edit): Error {
  const what = `this ${(next ?? old)?.type} part`
  plugin.report.problem("client-route:part", `it tried to change a stored message, and this host cannot change ${what}`)
  return createRefusal(400, `${plugin.host.name} cannot change ${what}`)
}

function listEdited({ message: { parts }, old, next }: Edit): Part[] {
  const replacement = next ? [next] : []
  return old ? parts.flatMap((part) => (part.id === old.id ? replacement : part)) : [...parts, ...replacement]
}

async function editPrompt(adapter: AdapterContext, row: Row<"user">, edit: Edit): Promise<boolean> {
  const { message, old, next } = edit
  if (old?.type === "file" && !next) {
    const at = message.parts.filter(({ type }) => type === "file").indexOf(old)
    return !!row.files?.splice(at, 1).length
  }
  if ([old, next].some((part) => part && part.type !== "text")) return false
  await adapter.once(serveAdditions)
  // The texts that stand for an attached file are made from that file each time.
  const texts = Object.values(createUserTexts(message.info, row.text, row.metadata)).flat()
  const isOwn = ({ id }: Part): boolean => texts.some((part) => part.id === id)
  if (old && !isOwn(old)) return false
  const own = listEdited(edit).filter((part) => part === next || isOwn(part))
  const { prompt, metadata } = withParts({ prompt: { text: row.text }, metadata: row.metadata }, own)
  Object.assign(row, { text: prompt.text, metadata })
  return true
}

function editAnswer(adapter: AdapterContext, row: Row<"assistant"> | Row<"compaction">, edit: Edit): boolean {
  const { message, old, next } = edit
  if (old && next && old.type !== next.type) return false
  const { type, id } = (next ?? old) as Part
  const words = next && "text" in next ? next.text : ""
  if ("summary" in row && old?.type === "text") return !!Object.assign(row, { summary: words })
  if (!("content" in row)) return false

  if (old?.type === "tool") {
    const call = row.content.find((item) => item.type === "tool" && item.id === old.callID)
    if (call && !next) row.content.splice(row.content.indexOf(call), 1)
    return call?.type === "tool" && (!next || editCall(adapter, call, old, next as ToolPart))
  }
  if (type !== "text" && type !== "reasoning") return false
  const same = row.content.filter((item) => item.type === type)
  const item = same.find((_item, at) => partID(message.info, type, at) === id)
  // A provider's signature is for the words that it has seen.
  if (item) Object.assign(item, { text: words, native: undefined, state: undefined })
  else row.content.push({ type, text: words })
  return true
}

function editCall({ toolNames }: AdapterContext, call: StoredToolCall, old: ToolPart, { state }: ToolPart): boolean {
  if (state.status === "pending" || state.status === "running") return false
  const was: Fields = call.state
  const input = isDeepStrictEqual(state.input, old.state.input) ? was.input : toolNames.hostArgs(call.name, state.input)
  const kept = { input: fields(input), metadata: { ...fields(was.metadata) } }
  if (state.status === "error") call.state = { ...kept, status: "error", error: toToolFailure(state.error) }
  else {
    const shown = state.time?.compacted ? { ...state, output: CLEARED, attachments: [] } : state
    const before = fields(old.state)
    const isSame = shown.output === before.output && isDeepStrictEqual(shown.attachments, before.attachments)
    call.state = { ...kept, status: "completed", content: (isSame ? was.content : toContent(shown)) as never }
  }
  call.time.completed ??= Date.now()
  return true
}

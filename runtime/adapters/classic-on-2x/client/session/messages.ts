// Reading a session's messages.

import { type ClassicMessage, toClassicMessages } from "../../../../convert/messages.ts"
import type { StoredMessage } from "../../../../opencode2/context.ts"
import { count, parseRecord } from "../../../../util/plain.ts"
import { Recent } from "../../../../util/recent.ts"
import type { AdapterContext } from "../../context.ts"
import { findTodos, offerTodos } from "../../hooks/todos.ts"
import { addSummaries } from "../../shapes/diffs.ts"
import { readSelection } from "../../shapes/sessions.ts"
import { withStructuredOutput } from "../../workarounds/structured-output.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { refuseBadRequest } from "./checks.ts"
import { readStored, readWaiting } from "./host.ts"
import { findSession } from "./sessions.ts"

export const MESSAGES: Routes = {
  async "GET /session/{id}/message"(adapter, { id, query }) {
    const limit = count(Number(query.limit))
    const before = query.before && parseRecord(Buffer.from(query.before, "base64url").toString())
    if (query.before && !(limit && before)) throw refuseBadRequest()
    if (!limit) return addSummaries(adapter, await readMessages(adapter, id))

    const all = await readMessages(adapter, id, before ? undefined : limit + 1)
    const end = before ? all.findIndex(({ info }) => info.id === before.id) : all.length
    const page = all.slice(Math.max(0, end - limit), Math.max(0, end))
    await addSummaries(adapter, all.slice(Math.max(0, end - limit)))
    const first = page[0]?.info
    if (!first || end <= limit) return page
    const cursor = Buffer.from(JSON.stringify({ id: first.id, time: first.time.created })).toString("base64url")
    const link = `</session/${encodeURIComponent(id)}/message?limit=${limit}&before=${cursor}>; rel="next"`
    return Response.json(page, { headers: { link, "x-next-cursor": cursor } })
  },

  async "GET /session/{id}/message/{messageID}"(adapter, { id, path }) {
    const message = await findMessage(adapter, id, path.messageID)
    if (!message) throw createRefusal(404, `Message not found: ${path.messageID}`)
    return message
  },

  /** A classic server has changes only for a prompt, and gives none for anything else. */
  async "GET /session/{id}/diff"(adapter, { id, query: { messageID } }) {
    const info = messageID ? (await findMessage(adapter, id, messageID))?.info : undefined
    return (info?.role === "user" && info.summary?.diffs) || []
  },

  async "GET /session/{id}/todo"(adapter, { id }) {
    await offerTodos(adapter)
    return findTodos(await readStored(adapter, id, (read) => findTodos(read).length > 0))
  },
}

/** For `adapter.once`: the plugin's prompts that were only for the user's eyes, of which the host has no kind. */
export function createAsides(): Recent<string, ClassicMessage[]> {
  return new Recent(256)
}

/** All of a session's messages, or at least that many of the latest. */
export async function readMessages(
  adapter: AdapterContext,
  sessionID: string,
  least?: number,
): Promise<ClassicMessage[]> {
  // The inbox comes first, so that a prompt which leaves it meanwhile is not missed.
  const waiting = await readWaiting(adapter, sessionID)
  const history = await readStored(adapter, sessionID, (read) => holdsMessages(read, least))
  const stored = [
    ...history,
    ...waiting.filter(({ id, type }) => type === "user" && !history.some((item) => item.id === id)),
  ]
  const messages = toClassicMessages(adapter, sessionID, stored, await readSelection(adapter, sessionID))
  for (const aside of adapter.once(createAsides).get(sessionID) ?? []) {
    messages.splice(messages.findLastIndex(({ info }) => info.time.created <= aside.info.time.created) + 1, 0, aside)
  }
  return withStructuredOutput(messages).map(withoutDeletedTexts)
}

async function findMessage(
  adapter: AdapterContext,
  sessionID: string,
  id?: string,
): Promise<ClassicMessage | undefined> {
  const all = (await findSession(adapter, sessionID)) ? await readMessages(adapter, sessionID) : []
  const turn = all.filter(({ info }) => info.id === id || (info.role === "assistant" && info.parentID === id))
  return (await addSummaries(adapter, turn)).find(({ info }) => info.id === id)
}

/** Whether the reading has passed that many messages, and the prompt that the oldest of them answers. */
function holdsMessages(newestFirst: StoredMessage[], least = Number.POSITIVE_INFINITY): boolean {
  const messages = newestFirst.filter(({ type }) => type === "user" || type === "assistant")
  return messages.slice(least).some(({ type }) => type === "user")
}

/** A deleted text is stored as an empty one, so that the later parts keep their ids. */
function withoutDeletedTexts({ info, parts }: ClassicMessage): ClassicMessage {
  if (info.role === "user" || !info.time.completed) return { info, parts }
  return { info, parts: parts.filter((part) => !("text" in part) || part.text !== "") }
}

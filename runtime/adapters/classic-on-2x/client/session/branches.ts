// Going back in a session: forks and reverts.

import { type ClassicMessage, toRequestID } from "../../../../convert/messages.ts"
import type { SessionInfo, StoredMessage } from "../../../../opencode2/context.ts"
import { readBody } from "../../../../plugin/routes/checks.ts"
import { text } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Routes } from "../routes.ts"
import { refuseBusy } from "./checks.ts"
import { callSession, deliverWaiting, listActive, readStored } from "./host.ts"
import { readMessages } from "./messages.ts"
import { markUnattended } from "./selection.ts"
import { getSession } from "./sessions.ts"

export const BRANCHES: Routes = {
  async "POST /session/{id}/fork"(adapter, { id, body }) {
    const { session } = adapter.context
    const [original, stored] = await Promise.all([getSession(adapter, id), readStored(adapter, id)])
    const before = findStored(stored, text(body.messageID))?.id
    // The host does not fork a session without messages.
    const fork = stored.length
      ? (await callSession<{ data: SessionInfo }>(adapter, "POST", [id, "fork"], { body: { before } })).data
      : await session.create({ metadata: original.metadata, location: { directory: original.directory } })
    markUnattended(fork.id)
    const [, name = original.title, number = 0] = /^(.+) \(fork #(\d+)\)$/.exec(original.title) ?? []
    const title = `${name} (fork #${Number(number) + 1})`
    if (fork.title !== title) await session.update({ sessionID: fork.id, title })
    return getSession(adapter, fork.id)
  },

  async "POST /session/{id}/revert"(adapter, { id, body }) {
    readBody({ body }, { messageID: "string" })
    await requireIdle(adapter, id)
    const { prompt, files } = findBoundary(adapter, await readMessages(adapter, id), body.messageID, body.partID)
    const messageID = prompt && findStored(await readStored(adapter, id), prompt)?.id
    if (messageID) await callSession(adapter, "POST", [id, "revert", "stage"], { body: { messageID, files } })
    return getSession(adapter, id)
  },

  async "POST /session/{id}/unrevert"(adapter, { id }) {
    await requireIdle(adapter, id)
    await clearRevert(adapter, id)
    return getSession(adapter, id)
  },
}

/** The host wakes the session afterwards. It would answer what waits, and refuse the caller's next change as busy. */
export async function clearRevert(adapter: AdapterContext, sessionID: string): Promise<void> {
  if (!(await callSession<{ data: SessionInfo }>(adapter, "GET", [sessionID])).data.revert) return
  await deliverWaiting(adapter, sessionID)
  await callSession(adapter, "DELETE", [sessionID, "revert"])
  await adapter.context.session.wait({ sessionID })
}

export async function requireIdle(adapter: AdapterContext, sessionID: string): Promise<void> {
  await adapter.context.session.get({ sessionID })
  if ((await listActive(adapter)).includes(sessionID)) throw refuseBusy(sessionID)
}

/** The host's item behind a classic message. */
export function findStored(stored: StoredMessage[], messageID: string | undefined): StoredMessage | undefined {
  const isPair = ({ type }: StoredMessage): boolean => type === "compaction" || type === "shell"
  return stored.find((item) => item.id === messageID || (isPair(item) && toRequestID(item.id) === messageID))
}

/** A classic server takes back the messages from the prompt on, but the files only from the named message on. */
function findBoundary(
  { plugin }: AdapterContext,
  messages: ClassicMessage[],
  messageID: unknown,
  partID: unknown,
): { prompt?: string; files: boolean } {
  const at = messages.findIndex(({ info, parts }) =>
    partID ? parts.some(({ id }) => id === partID) : info.id === messageID,
  )
  const parts = messages[at]?.parts ?? []
  const kept = partID
    ? parts.slice(
        0,
        parts.findIndex(({ id }) => id === partID),
      )
    : []
  if (kept.some(({ type }) => type === "text" || type === "tool")) {
    const message = "it tried to revert a part of a message, and this host reverts only whole ones"
    plugin.report.problem("client-route:POST /session/{id}/revert", message)
    throw createRefusal(400, `${plugin.host.name} reverts only whole messages`)
  }
  return {
    prompt: messages.slice(0, at + 1).findLast(({ info }) => info.role === "user")?.info.id,
    files: messages.slice(at).some(({ parts }) => parts.some(({ type }) => type === "patch")),
  }
}

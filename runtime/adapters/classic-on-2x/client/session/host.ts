// What the host's HTTP API tells of a session, and its plugin API does not.

import type { SessionInboxInfo } from "@opencode/client"
import type { StoredMessage } from "../../../../opencode2/context.ts"
import { callServer, type ServerCall } from "../../../../opencode2/server.ts"
import { deliverFromInbox } from "../../../../opencode2/workarounds/stored-messages.ts"
import { swallow } from "../../../../report/trace.ts"
import type { Fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"

export interface Page<Item> {
  data: Item[]
  cursor: { previous?: string | null; next?: string | null }
}

/** The most that the host gives at once. */
const PAGE = 200

/** Calls a route under one session. Each word of `route` is escaped. */
export function callSession<Answer = unknown>(
  { context }: AdapterContext,
  method: string,
  route: [sessionID: string, ...rest: string[]],
  call?: ServerCall,
): Promise<Answer> {
  return callServer<Answer>(context, method, `/api/session/${route.map(encodeURIComponent).join("/")}`, call)
}

/** A session's history, oldest first, past its compactions. `isEnough` may end the reading, which starts with the newest. */
export async function readStored(
  adapter: AdapterContext,
  sessionID: string,
  isEnough: (newestFirst: StoredMessage[]) => boolean = () => false,
): Promise<StoredMessage[]> {
  const stored: StoredMessage[] = []
  let query: Fields = { order: "desc" }
  for (;;) {
    const call = { query: { ...query, limit: PAGE } }
    const { data, cursor } = await callSession<Page<StoredMessage>>(adapter, "GET", [sessionID, "message"], call)
    stored.push(...data)
    if (data.length < PAGE || !cursor.next || isEnough(stored)) return stored.reverse()
    query = { cursor: cursor.next }
  }
}

/** The prompts that wait for the session's next step. */
export async function readWaiting(
  adapter: AdapterContext,
  sessionID: string,
): Promise<(StoredMessage & { delivery: string })[]> {
  const { data } = await callSession<{ data: SessionInboxInfo[] }>(adapter, "GET", [sessionID, "inbox"])
  return data.flatMap(({ id, type, time, payload, delivery }) =>
    type === "user" || type === "synthetic" ? [{ ...(payload as { text: string }), id, type, time, delivery }] : [],
  )
}

/** The sessions at work, of every project. */
export async function listActive({ context }: AdapterContext): Promise<string[]> {
  return Object.keys((await callServer<{ data: Fields }>(context, "GET", "/api/session/active")).data)
}

/** Moves the prompts that wait to the history, without a turn. In a session that is at work, the next step does that. */
export async function deliverWaiting(adapter: AdapterContext, sessionID: string): Promise<void> {
  const waiting = (await readWaiting(adapter, sessionID)).filter(({ delivery }) => delivery === "steer")
  if (!waiting.length || (await listActive(adapter)).includes(sessionID)) return
  for (const { id } of waiting) await deliverFromInbox(sessionID, id).catch(swallow("moving a prompt to the history"))
}

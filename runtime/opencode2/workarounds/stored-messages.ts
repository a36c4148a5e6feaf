// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: No API changes or removes a stored message, and a prompt that starts no turn stays in the session's inbox,
// outside its history, until the next one. The host reads the history from its database before each step.
// To see it without OCP: post a prompt with `resume: false`, and get `/api/session/{id}/message`.

import type * as Schema from "effect/Schema"
import { findGlobalService } from "../../process/host-server.ts"
import { asHost } from "../../process/project-cwd.ts"
import { type Fields, fields } from "../../util/plain.ts"
import { type HostEffect, importEffect, importFromHost } from "./services.ts"

const DELIVERED = { type: "session.inbox.delivered", durable: { aggregate: "sessionID", version: 1 } }
const ONE_MESSAGE = "WHERE session_id = ? AND id = ?"

/** Moves an item of the inbox to the history, with the event by which the host does. */
export async function deliverFromInbox(sessionID: string, inboxID: string): Promise<void> {
  const { Unknown: data } = await importFromHost<typeof Schema>("effect/Schema")
  await run(findGlobalService("Bus"), "publish", { ...DELIVERED, data }, { sessionID, inboxID })
}

/** The JSON that the host keeps of a message. Its files may be references, which an edit must leave as they are. */
export async function readRow(sessionID: string, id: string): Promise<string | undefined> {
  const [row] = await query(`SELECT data FROM session_message ${ONE_MESSAGE}`, [sessionID, id])
  return row?.data as string | undefined
}

/** False if the message has changed since it was read as `before`. */
export async function replaceRow(sessionID: string, id: string, before: string, after: string): Promise<boolean> {
  const update = `UPDATE session_message SET data = ?, time_updated = ? ${ONE_MESSAGE} AND data = ? RETURNING id`
  return (await query(update, [after, Date.now(), sessionID, id, before])).length > 0
}

export async function deleteRow(sessionID: string, id: string): Promise<void> {
  await query(`DELETE FROM session_message ${ONE_MESSAGE}`, [sessionID, id])
}

function query(sql: string, values: unknown[]): Promise<Fields[]> {
  const client = fields(findGlobalService("storage/Database").db).$client
  return run(client, "unsafe", sql, values) as Promise<Fields[]>
}

async function run(service: unknown, method: string, ...args: unknown[]): Promise<unknown> {
  const call = (service as Record<string, ((...args: unknown[]) => HostEffect) | undefined> | undefined)?.[method]
  if (!call) throw new Error("OCP cannot reach the stored messages of this OpenCode")
  const Effect = await importEffect()
  return asHost(() => Effect.runPromise(call.apply(service, args)))
}

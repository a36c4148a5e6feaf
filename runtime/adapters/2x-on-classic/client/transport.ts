import { setTimeout as sleep } from "node:timers/promises"
import { OcpError } from "../../../../profiles/error.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { type Client, getTransport, type Transport } from "../../../plugin/client-transport.ts"
import { isRecord } from "../../../util/plain.ts"

type Reply = Promise<{ data?: unknown; error?: unknown; response?: { status: number } }>

/** How long a call that was made during `setup` waits for `setup` to return. */
const SETUP_GRACE_MS = 500

/**
 * Calls to the classic client, which reject on failure as 2.x's do. A classic host answers nothing until its plugins
 * have loaded, so a call that `setup` awaits would hang it for good. Such a call is refused instead.
 */
export interface HostCalls {
  call<Data>(request: (client: Client) => Reply): Promise<Data>
  route<Data>(method: string, url: string, options?: { body?: object; parseAs?: "stream" }): Promise<Data>
  /** The messages of a session: all, or the latest few. */
  readMessages(sessionID: string, limit?: number): Promise<ClassicMessage[]>
  /** False when `setup` is still running after a short wait. */
  ready(): Promise<boolean>
  /** Resolves when the host has loaded all its plugins. */
  whenLoaded(): Promise<unknown>
  open(): void
}

export function createHostCalls(client: Client): HostCalls {
  let open = (): void => {}
  let isOpen = false
  const opened = new Promise<true>((resolve) => {
    open = () => {
      isOpen = true
      resolve(true)
    }
  })
  const ready = async (): Promise<boolean> => isOpen || Promise.race([opened, sleep(SETUP_GRACE_MS, false)])

  async function call<Data>(request: (client: Client) => Reply): Promise<Data> {
    if (!(await ready())) {
      const message = "This host answers no call until its plugins have loaded, so setup cannot wait for one."
      throw new OcpError("OCP_CALL_IN_SETUP", message, "Make the call from a hook or a tool, or do not await it.")
    }
    const { data, error, response } = await request(client)
    if (error) throw failure(error, response?.status)
    return data as Data
  }

  const headers = { "content-type": "application/json" }
  return {
    call,
    route: (method, url, options) =>
      call((client) => (getTransport(client) as Transport).request({ method, url, headers, ...options })),
    readMessages: (id, limit) => call((client) => client.session.messages({ path: { id }, query: { limit } })),
    ready,
    whenLoaded: () => call((client) => client.session.status()),
    open,
  }
}

function failure(error: unknown, status: number | undefined): Error {
  const detail = isRecord(error) && isRecord(error.data) ? error.data : error
  const message = isRecord(detail) && typeof detail.message === "string" ? detail.message : JSON.stringify(error)
  const _tag = status === 404 && /session/i.test(message) ? "Session.NotFoundError" : "RequestError"
  return Object.assign(new Error(message), { _tag, status })
}

import type { Pty } from "@opencode/client"
import { type Fields, fields, text, textFields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Input, type Routes } from "../routes.ts"
import { callHost, readHost } from "./host.ts"

/** Outside `/api`, OpenCode 1.x forgets a terminal whose program has ended. */
export const TERMINALS: Routes = {
  "GET /pty/shells": (adapter, place) => callHost(adapter, place, "GET /api/config/shell"),
  "GET /pty": async (adapter, place) => (await readHost<Pty[]>(adapter, place, "GET /api/pty")).filter(isRunning),

  async "POST /pty"(adapter, input) {
    const terminal = await readHost<Pty>(adapter, input, "POST /api/pty", {
      body: await addEnvironment(adapter, input),
    })
    adapter.once(createClassicIDs).add(terminal.id)
    return terminal
  },

  "GET /pty/{id}": findTerminal,

  "PUT /pty/{id}": async (adapter, input) =>
    readHost(adapter, input, `PUT /api/pty/${(await findTerminal(adapter, input)).id}`, { body: input.body }),

  async "DELETE /pty/{id}"(adapter, input) {
    await callHost(adapter, input, `DELETE /api/pty/${(await findTerminal(adapter, input)).id}`)
    return true
  },

  "POST /pty/{id}/connect-token": () => refuseTicket("PtyForbiddenError"),
  "POST /api/pty/{id}/connect-token": () => refuseTicket("ForbiddenError"),
  "GET /pty/{id}/connect": refuseConnection,
  "GET /api/pty/{id}/connect": refuseConnection,
}

/** For `adapter.once`: the terminals that OpenCode 1.x would not list under `/api`. */
export const createClassicIDs = (): Set<string> => new Set()

const isRunning = ({ status }: Pty): boolean => status === "running"

/** A request for a terminal, with what the plugins' `shell.env` hooks add. 2.x runs no hook for one. */
export async function addEnvironment({ peers }: AdapterContext, { body, directory }: Input): Promise<Fields> {
  const cwd = text(body.cwd) || directory
  const output = { env: {} }
  for (const peer of peers) await peer.fire("shell.env", { cwd }, output)
  return { ...body, cwd, env: { ...fields(body.env), ...textFields(output.env) } }
}

async function findTerminal(adapter: AdapterContext, input: Input): Promise<Pty> {
  const { id: ptyID } = input
  const terminal = (await readHost<Pty[]>(adapter, input, "GET /api/pty")).find(({ id }) => id === ptyID)
  if (terminal && isRunning(terminal)) return terminal
  throw createRefusal(404, { _tag: "PtyNotFoundError", ptyID, message: `PTY session not found: ${ptyID}` })
}

/** Tickets and connections are for a WebSocket, which the client cannot open. These are the answers that it gets on 1.x. */
function refuseTicket(_tag: string): never {
  throw createRefusal(403, { _tag, message: "Invalid PTY connect token request" })
}

async function refuseConnection(adapter: AdapterContext, input: Input): Promise<Response> {
  return new Response(null, {
    status: await findTerminal(adapter, input).then(
      () => 400,
      () => 404,
    ),
  })
}

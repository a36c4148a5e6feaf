import { execFile } from "node:child_process"
import { setTimeout as delay } from "node:timers/promises"
import type { McpResourceCatalog } from "@opencode/client"
import { getMessage } from "../../../../../profiles/error.ts"
import { toV2Server } from "../../../../convert/mcp.ts"
import { createBadRequest, readBody } from "../../../../plugin/routes/checks.ts"
import { swallow } from "../../../../report/trace.ts"
import type { Fields } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import { createRefusal, type Handler, type Input, type Routes } from "../routes.ts"
import { callHost, type Item, listItems, type Place, readHost } from "./host.ts"
import { type Attempt, createAttempts, finishAttempt, removeLogin } from "./logins.ts"

/** OpenCode 1.x answers once every server has connected or failed, and gives a server this long. */
const CONNECT_TIME = 30_000

export const MCP: Routes = {
  "GET /mcp": readStatuses,

  async "POST /mcp"(adapter, input) {
    const { name, config: classic } = readBody(input, { name: "string", config: "object" })
    const config = toV2Server(classic)
    if (!config) throw createBadRequest('Expected a command or a URL\n  at ["config"]')
    await callHost(adapter, input, `PUT ${toRoute(name)}`, { body: { config } })
    return readStatuses(adapter, input)
  },

  "POST /mcp/{name}/connect": toggle("connect"),
  "POST /mcp/{name}/disconnect": toggle("disconnect"),

  async "GET /experimental/resource"(adapter, place) {
    await readStatuses(adapter, place)
    const { resources } = await readHost<McpResourceCatalog>(adapter, place, "GET /api/mcp/resource")
    return Object.fromEntries(
      resources.map(({ server: client, ...rest }) => [`${client}:${rest.uri}`, { ...rest, client }]),
    )
  },

  async "POST /mcp/{name}/auth"(adapter, input) {
    const { url } = await startLogin(adapter, input)
    return { authorizationUrl: url, oauthState: new URL(url).searchParams.get("state") ?? "" }
  },

  async "POST /mcp/{name}/auth/callback"(adapter, input) {
    const { code } = readBody(input, { code: "string" })
    const attempt = adapter.once(createAttempts).get((await findServer(adapter, input)).integrationID ?? "")
    if (!attempt) throw new Error(`No pending OAuth flow for MCP server: ${input.id}`)
    if (attempt.mode === "auto") await deliverCode(attempt, code)
    return finishLogin(adapter, input, attempt, code)
  },

  async "POST /mcp/{name}/auth/authenticate"(adapter, input) {
    const attempt = await startLogin(adapter, input)
    openBrowser(attempt.url)
    return finishLogin(adapter, input, attempt)
  },

  async "DELETE /mcp/{name}/auth"(adapter, input) {
    const { integrationID } = await findServer(adapter, input)
    if (integrationID) await removeLogin(adapter, integrationID)
    return { success: true }
  },
}

const toRoute = (name: string): string => `/api/experimental/mcp/${encodeURIComponent(name)}`

function toggle(verb: string): Handler {
  return async (adapter, input) => {
    await findServer(adapter, input)
    await callHost(adapter, input, `POST ${toRoute(input.id)}/${verb}`)
    return true
  }
}

async function readStatuses(adapter: AdapterContext, place: Place): Promise<Fields> {
  const isPending = ({ status }: Item<"mcp">): boolean => status.status === "pending"
  const deadline = Date.now() + CONNECT_TIME
  let servers = await listItems(adapter, place, "mcp")
  while (servers.some(isPending) && Date.now() < deadline)
    servers = await delay(50).then(() => listItems(adapter, place, "mcp"))
  return Object.fromEntries(servers.map(({ name, status }) => [name, toClassicStatus(status)]))
}

function toClassicStatus(state: Item<"mcp">["status"]): Fields {
  if (state.status === "pending") return { status: "failed", error: `Operation timed out after ${CONNECT_TIME}ms` }
  return state.status === "failed" ? state : { status: state.status }
}

async function findServer(adapter: AdapterContext, input: Input): Promise<Item<"mcp">> {
  const { id: name } = input
  const server = (await listItems(adapter, input, "mcp")).find((each) => each.name === name)
  if (server) return server
  throw createRefusal(404, { _tag: "McpServerNotFoundError", name, message: `MCP server not found: ${name}` })
}

/** On 2.x a remote server is an integration, whose one method has the same id. */
async function startLogin(adapter: AdapterContext, input: Input): Promise<Attempt> {
  const { integrationID } = await findServer(adapter, input)
  if (!integrationID) throw createRefusal(400, { error: `MCP server ${input.id} does not support OAuth` })
  const { data } = await adapter.context.integration.oauth.connect({ integrationID, methodID: integrationID })
  const attempt = { ...data, integrationID }
  adapter.once(createAttempts).set(integrationID, attempt)
  return attempt
}

async function finishLogin(adapter: AdapterContext, input: Input, attempt: Attempt, code?: string): Promise<unknown> {
  try {
    await finishAttempt(adapter, attempt, code, input.signal)
  } catch (error) {
    return { status: "failed", error: `OAuth completion failed: ${getMessage(error)}` }
  }
  await callHost(adapter, input, `POST ${toRoute(input.id)}/connect`)
  return (await readStatuses(adapter, input))[input.id]
}

/** The host takes a code only where the browser would bring it, which is a port of its own on this machine. */
async function deliverCode({ url }: Attempt, code: string): Promise<void> {
  const asked = new URL(url).searchParams
  const target = new URL(asked.get("redirect_uri") ?? "")
  if (!["127.0.0.1", "localhost", "[::1]"].includes(target.hostname)) {
    throw new Error(`the login of this MCP server ends at ${target.origin}, where no code can be handed in`)
  }
  target.searchParams.set("code", code)
  target.searchParams.set("state", asked.get("state") ?? "")
  await (await fetch(target, { redirect: "manual" })).text()
}

/** The address comes from the MCP server, and these programs would open a file or an application just as well. */
function openBrowser(url: string): void {
  if (!/^https?:\/\//.test(url)) throw new Error("the MCP server's login is not at a web address")
  const opener = process.platform === "darwin" ? "open" : process.platform === "win32" ? "explorer" : "xdg-open"
  execFile(opener, [url], (error) => error && swallow("opening a browser")(error))
}

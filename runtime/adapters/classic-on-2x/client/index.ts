import { getInProcessServers } from "../../../plugin/in-process-server.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { type Call, ROUTES, type RouteName } from "./routes.ts"

/** No socket stands behind the client. The name is reserved, so a plugin that dials it reaches nobody else's server. */
export const SERVER_URL = "http://opencode.invalid"

/** The classic SDK client, served in the host's process. It has only the methods that work here. */
export function createClient(adapter: AdapterContext): Fields {
  const transport = () => import("./transport.ts")
  const client: Record<string, Fields> = {}
  for (const name of Object.keys(ROUTES) as RouteName[]) {
    const [group = "", member] = name.split(".")
    const method = async (call: Call = {}) => (await transport()).send(adapter, name, call)
    Object.assign(client, { [group]: member ? { ...client[group], [member]: method } : method })
  }

  // Plugins reach into the private `_client` to call a route by its URL, or to build a client of their own.
  const fetch = async (input: RequestInfo | URL, init?: RequestInit) =>
    (await transport()).answer(adapter, new Request(input, init))
  const byUrl = (method: string) => async (call: Call & { url: string }) =>
    (await transport()).sendByUrl(adapter, method, call)
  getInProcessServers().set(adapter.directory, { origins: () => [SERVER_URL], fetch, authorization: null })
  const config = { baseUrl: SERVER_URL, headers: {}, fetch }
  const verbs = ["get", "post", "put", "patch", "delete"].map((verb) => [verb, byUrl(verb.toUpperCase())])
  return { ...client, _client: { ...Object.fromEntries(verbs), getConfig: () => config, setConfig: () => config } }
}

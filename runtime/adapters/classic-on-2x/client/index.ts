import { createOpencodeClient } from "@opencode-ai/sdk/client"
import { type Client, getTransport, type Transport } from "../../../plugin/client-transport.ts"
import { getInProcessServers } from "../../../plugin/in-process-server.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { answerInProcess, IN_PROCESS_URL, interceptFetch, listOrigins, openServer } from "./server-url.ts"

/** The SDK's own client, whose requests are answered in the host's process. */
export function createClient(adapter: AdapterContext): Client {
  const fetch = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> =>
    answerInProcess(adapter, new Request(input, init))
  interceptFetch()
  getInProcessServers().set(adapter.directory, { origins: listOrigins, fetch, authorization: null })
  const client = createOpencodeClient({ baseUrl: IN_PROCESS_URL, directory: adapter.directory, fetch })
  const transport = getTransport(client) as Transport
  const { getConfig } = transport

  // The first SDK opens an event stream with the global `fetch`, and the second with the client's own.
  const sse = async (options: Fields & { url: string }): Promise<unknown> =>
    (await import("@opencode-ai/sdk/v2/gen/client")).createClient(getConfig() as Fields).sse.get(options)
  Object.assign(transport.get, { sse })

  // Plugins also take the server's address from here.
  transport.getConfig = () => {
    const config = getConfig()
    if (config.baseUrl !== IN_PROCESS_URL) return config
    const set = (value: unknown): unknown => Object.defineProperty(config, "baseUrl", { value, writable: true })
    return Object.defineProperty(config, "baseUrl", { get: () => adapter.once(openServer), set })
  }

  // Only the second SDK has this method, but OCP's releases have offered it here.
  const skills = (options?: Fields): unknown => transport.get({ url: "/skill", ...options })
  Object.defineProperty(client.app, "skills", { value: skills })
  return client
}

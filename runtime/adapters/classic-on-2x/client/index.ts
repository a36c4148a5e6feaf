import { createOpencodeClient } from "@opencode-ai/sdk/client"
import { type Client, getTransport } from "../../../plugin/client-transport.ts"
import { getInProcessServers } from "../../../plugin/in-process-server.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"

/** No socket stands behind the client. The name is reserved, so a plugin that dials it reaches nobody else's server. */
export const SERVER_URL = "http://opencode.invalid"

/** The SDK's own client, whose requests are answered in the host's process. */
export function createClient(adapter: AdapterContext): Client {
  const fetch = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> =>
    (await import("./transport.ts")).answer(adapter, new Request(input, init))
  getInProcessServers().set(adapter.directory, { origins: () => [SERVER_URL], fetch, authorization: null })
  const client = createOpencodeClient({ baseUrl: SERVER_URL, directory: adapter.directory, fetch })

  // The first SDK opens an event stream with the global `fetch`, and the second with the client's own.
  const transport = getTransport(client)
  const sse = async (options: Fields & { url: string }): Promise<unknown> =>
    (await import("@opencode-ai/sdk/v2/gen/client")).createClient(transport?.getConfig() as Fields).sse.get(options)
  Object.assign(transport?.get ?? {}, { sse })
  // Only the second SDK has this method, but OCP's releases have offered it here.
  Object.defineProperty(client.app, "skills", {
    value: (options?: Fields) => transport?.get({ url: "/skill", ...options }),
  })
  return client
}

import { type Client, getTransport, type Send, type Transport } from "../../../plugin/client-transport.ts"
import { getInProcessServers } from "../../../plugin/in-process-server.ts"
import { parseStream } from "../../../util/event-stream.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { createTranslatingFetch } from "./routes.ts"

const METHODS = ["connect", "delete", "get", "head", "options", "patch", "post", "put", "request", "trace"]

/**
 * A client of the plugin's own, of the host's class. Translation sits in its `fetch`, so it also serves a plugin that
 * calls `_client` itself, or builds another client on it or from its config.
 */
export function adaptClient(adapter: AdapterContext): Client {
  const { client } = adapter.input
  const host = getTransport(client)
  if (!host) return client
  const translated = createTranslatingFetch((request) => (host.getConfig().fetch ?? fetch)(request), adapter)
  let send: Send = (...call) => translated(new Request(...call))

  const own: Transport & Fields = {
    ...host,
    getConfig: () => ({ ...host.getConfig(), fetch: send }),
    // Some plugins set a `fetch` on `_client` that wraps the one they found. Shared, it would translate other plugins'
    // calls a second time.
    setConfig({ fetch: wrapper = send, ...config }) {
      send = wrapper as Send
      host.setConfig(config)
      return own.getConfig()
    },
  }

  for (const name of METHODS) {
    const method = own[name] as (options: Fields) => unknown
    const sse = async (options: Fields): Promise<Fields> => ({ stream: subscribe(own, options) })
    own[name] = Object.assign((options: Fields) => method({ fetch: send, ...options }), { sse })
  }
  const { baseUrl, headers } = host.getConfig()
  getInProcessServers().set(adapter.input.directory, {
    origins: () => [adapter.input.serverUrl, baseUrl].map((url) => new URL(String(url)).origin),
    fetch: translated,
    authorization: new Headers(headers).get("authorization"),
  })
  return new (client.constructor as new (options: { client: Transport }) => Client)({ client: own })
}

/** The SDK's own subscription goes around `fetch`, to an address at which nothing listens unless the host serves. */
async function* subscribe(transport: Transport, options: Fields & { signal?: AbortSignal }): AsyncGenerator<Fields> {
  const { fetch: send = fetch, ...config } = transport.getConfig()
  const { signal } = options
  const response = await send(new Request(transport.buildUrl({ ...config, ...options }), { headers: config.headers }))
  if (!response.ok || !response.body) throw new Error(`SSE failed: ${response.status} ${response.statusText}`)
  const events = parseStream(response.body).pipeThrough(new TransformStream<Fields, Fields>(), { signal })
  try {
    for await (const data of events) {
      if (typeof options.onSseEvent === "function") options.onSseEvent({ data })
      yield data
    }
  } catch (error) {
    if (!signal?.aborted) throw error
  }
}

// Host: OpenCode 2.1.2 to 2.2.5
// Behaviour: A provider's settings hold only JSON, and the host's own clients take no `fetch`.
// To see it without OCP: put a function into `settings` in `provider.transform`. The next turn fails.

import { randomUUID } from "node:crypto"
import { routeThroughAisdk } from "../../../opencode2/aisdk.ts"
import { shared } from "../../../process/shared-state.ts"
import { type Fields, isLive, text } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

/** A provider's options, and the stored secret that the host sends in place of their `apiKey`. */
export type CurrentOptions = () => Promise<{ options: Fields; sent?: string }>

interface Diverted {
  url: string
  send(url: string, init: RequestInit): Promise<Response>
}

const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key", "api-key"]

/**
 * Gives a provider the options that settings cannot carry, above all a `fetch` of the plugin's own. The host cannot be
 * told to skip its request, so that request is pointed at a `data:` URL and its response is replaced. Nothing listens
 * on a port, and no credential leaves the process but through the plugin.
 */
export async function serveLiveOptions(
  adapter: AdapterContext,
  providerID: string,
  current: CurrentOptions,
): Promise<void> {
  const { session } = adapter.context
  const diverted = shared("v2.diverted.1", () => new Recent<string, Diverted>(256))

  await routeThroughAisdk(adapter.context, {
    async sdk(event) {
      if (event.model.providerID !== providerID) return
      const { fetch: _fetch, ...options } = (await current()).options
      Object.assign(event.options, Object.fromEntries(Object.entries(options).filter(([, value]) => isLive(value))))
    },
  })

  await session.hook(
    "http.request",
    async (event) => {
      const { options, sent } = await current()
      const { request, sessionID } = event
      const apiKey = text(options.apiKey)
      const own = typeof options.fetch === "function" ? (options.fetch as typeof fetch) : undefined
      if (!own && !apiKey) return
      const headers = withKey(request.headers, sent, apiKey)
      if (!own && KEY_HEADERS.every((name) => headers.get(name) === request.headers.get(name))) return
      const init = { method: request.method, headers, body: request.body && (await request.arrayBuffer()) }
      event.request = new Request(own ? `data:,${randomUUID()}` : request.url, init)
      if (!own) return
      // Where two plugins serve one provider the later one wins, as on a classic host.
      const { url } = diverted.get(request.url) ?? request
      const signal = adapter.once(watchInterruptions)(sessionID)
      const send: Diverted["send"] = async (to, init) => adapter.run(() => own(to, { ...init, signal }))
      diverted.set(event.request.url, { url, send })
    },
    { providerID },
  )

  await session.hook(
    "http.response",
    async (event) => {
      const { url, method, headers } = event.request
      const real = diverted.get(url)
      if (!real) return
      diverted.delete(url)
      const { "content-length": _length, ...sent } = Object.fromEntries(headers)
      // Plugins expect what the AI SDK passes: a URL as text, plain headers and the body as text.
      event.response = await real.send(real.url, {
        method,
        headers: sent,
        body: (await event.request.text()) || undefined,
      })
    },
    { providerID },
  )
}

/** A loader's `apiKey` beats the stored secret. An empty one means that the plugin's `fetch` authorizes the request. */
function withKey(original: Headers, sent: string | undefined, apiKey: string | undefined): Headers {
  const headers = new Headers(original)
  if (apiKey === undefined || !sent) return headers
  for (const name of KEY_HEADERS) {
    const value = headers.get(name)
    if (!value?.endsWith(sent)) continue
    headers.delete(name)
    if (!apiKey) continue
    // Anthropic's API takes a token as a bearer, and a key in a header of its own.
    if (headers.has("anthropic-version")) headers.set("x-api-key", apiKey)
    else headers.set(name, value.slice(0, -sent.length) + apiKey)
  }
  return headers
}

/** For `adapter.once`. The hooks are given no signal, so a session's requests are aborted when its turn is. */
function watchInterruptions({ listen }: AdapterContext): (sessionID: string) => AbortSignal {
  const turns = new Recent<string, AbortController>(256)
  listen("session.execution.interrupted", ({ sessionID }) => {
    turns.get(sessionID)?.abort()
    turns.delete(sessionID)
  })
  return (sessionID) => {
    const turn = turns.get(sessionID) ?? new AbortController()
    turns.set(sessionID, turn)
    return turn.signal
  }
}

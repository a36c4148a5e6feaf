import type { PluginInput } from "@opencode-ai/plugin"
import type { Fields } from "../util/plain.ts"

export type Client = PluginInput["client"]

export type Send = (request: Request) => Promise<Response>

/** The generated HTTP client behind an SDK client, which plugins know as `_client`. */
export interface Transport {
  get(options: Fields): Promise<{ data?: unknown }>
  request(options: Fields): Promise<{ data?: unknown }>
  buildUrl(options: Fields): string
  getConfig(): Fields & { fetch?: Send; headers?: HeadersInit }
  setConfig(config: Fields): unknown
}

export function getTransport(client: Client): Transport | undefined {
  return (client as unknown as { _client?: Transport })._client
}

/** A request like another, with a JSON body of its own or, without one, as a GET. */
export function requestLike(request: Request, url: string | URL, method: string, body?: unknown): Request {
  const headers = new Headers(request.headers)
  headers.delete("content-length")
  return new Request(url, { method, headers, signal: request.signal, body: JSON.stringify(body) })
}

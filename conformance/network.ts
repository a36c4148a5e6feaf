import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import http, { type IncomingMessage, type ServerResponse } from "node:http"
import https from "node:https"
import type { AddressInfo, Socket } from "node:net"
import path from "node:path"
import { Readable } from "node:stream"
import { createSecureContext, type SecureContext } from "node:tls"
import { memoize } from "es-toolkit/function"
import { getMessage } from "../profiles/error.ts"
import type { Keeper } from "./namespace.ts"

/** It may answer by itself, or return a value to be sent as JSON. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown

/** Servers that run in this process and listen on the sandbox's loopback. */
export class Network {
  /** Each HTTPS request that nothing answered, as "METHOD url". */
  readonly unanswered: string[] = []
  readonly #keeper: Keeper
  readonly #servers: http.Server[] = []
  readonly #routes: [prefix: string, handler: Handler][] = []

  constructor(keeper: Keeper) {
    this.#keeper = keeper
  }

  /** Serves HTTP inside the sandbox, and returns the URL without a final slash. */
  async listen(handler: Handler | http.Server, port = 0): Promise<string> {
    const server = typeof handler === "function" ? http.createServer(toListener(handler)) : handler
    this.#servers.push(server)
    await once(server.listen(await this.#keeper.ask({ type: "listen", port })), "listening")
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  }

  /** Answers the HTTPS URLs, of any host name, that start with `prefix`. The newest route wins. Needs isolation. */
  route(prefix: string, handler: Handler): void {
    this.#routes.unshift([prefix, handler])
  }

  /** Stands in for every HTTPS site. Returns the file of the authority that the sandbox's programs must trust. */
  async answerEveryName(folder: string, fallback: (request: IncomingMessage) => Handler | false): Promise<string> {
    const { file, contextFor } = createAuthority(folder)
    const dispatch: Handler = (request, response) => {
      const url = `https://${request.headers.host}${request.url}`
      const handler = this.#routes.find(([prefix]) => url.startsWith(prefix))?.[1] ?? fallback(request)
      if (handler) return handler(request, response)
      this.unanswered.push(`${request.method} ${url}`)
      return response.writeHead(404).end()
    }
    await this.#keeper.ask({ type: "resolveNames" })
    const SNICallback = (name: string, done: (error: null, context?: SecureContext) => void): void =>
      done(null, /^[\w.-]{1,253}$/.test(name) ? contextFor(name) : undefined)
    await this.listen(https.createServer({ SNICallback }, toListener(dispatch)), 443)
    return file
  }

  /** `fetch` for a plain HTTP server inside the sandbox. It can be given to an SDK client. */
  readonly fetch = async (input: string | URL | Request, init?: RequestInit): Promise<Response> => {
    const request = new Request(input, init)
    const { method, signal, url } = request
    const body = Buffer.from(await request.arrayBuffer())
    const socket = await this.#keeper.ask<Socket>({ type: "connect", port: Number(new URL(url).port) })
    // Node gives the body of a DELETE no length by itself.
    const headers = { ...Object.fromEntries(request.headers), "content-length": body.length }
    const options = { method, signal, headers, createConnection: () => socket }
    const [reply] = (await once(http.request(url, options).end(body), "response")) as [IncomingMessage]
    const content = reply.statusCode === 204 ? null : (Readable.toWeb(reply) as ReadableStream)
    return new Response(content, { status: reply.statusCode, headers: reply.headers as Record<string, string> })
  }

  close(): void {
    for (const server of this.#servers) server.close().closeAllConnections()
  }
}

function toListener(handler: Handler): http.RequestListener {
  return async (request, response) => {
    try {
      const value = await handler(request, response)
      const isData = Array.isArray(value) || value?.constructor === Object
      if (isData) response.setHeader("content-type", "application/json").end(JSON.stringify(value))
    } catch (error) {
      // Clients retry a 5xx, some of them for minutes, which would hide the fault in the mock.
      response.statusCode = 400
      response.end(JSON.stringify({ error: { message: getMessage(error) } }))
    }
  }
}

/** An authority that lasts as long as the sandbox, and signs for a name when a client first asks for it. */
function createAuthority(folder: string): { file: string; contextFor(name: string): SecureContext } {
  const [file, key] = [path.join(folder, "authority.pem"), path.join(folder, "authority.key")]
  const certify = (...args: string[]): Buffer =>
    execFileSync("openssl", ["req", "-x509", "-days", "2", ...args], { stdio: "pipe" })
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
  certify(...newKey, "-subj", "/CN=OCP sandbox", "-out", file)

  function sign(name: string): SecureContext {
    const extensions = ["-addext", `subjectAltName=DNS:${name}`, "-addext", "basicConstraints=CA:FALSE"]
    const cert = certify("-CA", file, "-CAkey", key, "-key", key, "-subj", "/CN=mock", ...extensions)
    return createSecureContext({ cert, key: readFileSync(key) })
  }
  return { file, contextFor: memoize(sign) }
}

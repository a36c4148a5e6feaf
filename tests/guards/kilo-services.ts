// What some of Kilo's tools need before it offers them. Each function serves that on the sandbox's loopback.

import { createHash } from "node:crypto"
import http from "node:http"
import { json } from "node:stream/consumers"

/** The editor's browser, for `browser_open`. Returns the list of the URLs that it is told to open. */
export async function serveBrowser(box) {
  const opened = []
  box.env.KILO_BROWSER_BROKER_TOKEN = "token"
  box.env.KILO_BROWSER_BROKER_URL = await box.network.listen(async (request) => {
    if (request.method === "GET") return { enabled: true }
    const { url, sessionID } = await json(request)
    opened.push(url)
    return { browserId: "b", sessionId: sessionID, status: "ready", url, title: "hunter2", errors: 0 }
  })
  return opened
}

/** Kilo's cloud, for `send_file` and `generate_image`. It takes any key and any WebSocket, and draws one PNG. */
export async function serveCloud({ box, folders }) {
  const drawn = { choices: [{ message: { images: [{ image_url: { url: `data:image/png;base64,${PIXEL}` } }] } }] }
  const server = http.createServer((request, response) => {
    response.writeHead(request.url === "/api/user" || request.url.endsWith("/chat/completions") ? 200 : 404)
    response.end(JSON.stringify(drawn))
  })
  server.on("upgrade", ({ headers }, socket) => {
    const accept = createHash("sha1").update(`${headers["sec-websocket-key"]}${WEBSOCKET_GUID}`).digest("base64")
    const lines = ["HTTP/1.1 101 OK", "Upgrade: websocket", "Connection: Upgrade", `Sec-WebSocket-Accept: ${accept}`]
    socket.on("error", () => {}).on("end", () => socket.end())
    socket.resume().write(`${lines.join("\r\n")}\r\n\r\n`)
  })
  const url = await box.network.listen(server)
  Object.assign(box.env, { KILO_API_URL: url, KILO_SESSION_INGEST_URL: url, KILO_REMOTE: "1" })
  box.write({ [`${folders.data}/auth.json`]: { kilo: { type: "api", key: "key" } } })
}

const WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

/**
 * Embeddings and a Qdrant store, for `semantic_search`. A search finds all that Kilo has stored. Returns the config
 * that uses them, and the list of the texts that were embedded.
 */
export async function serveCodeIndex(box) {
  delete box.env.KILO_DISABLE_CODEBASE_INDEXING
  const [embedded, points] = [[], []]
  const url = await box.network.listen(async (request) => {
    const { pathname } = new URL(request.url, "http://localhost")
    const body = request.method === "GET" ? {} : await json(request)
    if (pathname === "/embeddings") {
      embedded.push(...[body.input].flat())
      const embedding = Buffer.from(Float32Array.of(1, 0).buffer).toString("base64")
      return { data: [body.input].flat().map(() => ({ embedding })) }
    }
    if (pathname.endsWith("/query")) return { result: { points: points.map((point) => ({ ...point, score: 1 })) } }
    points.push(...(body.points ?? []))
    const collection = { points_count: 0, config: { params: { vectors: { size: 2 } } } }
    return { result: request.method === "GET" ? collection : [] }
  })
  const embeddings = { provider: "openai-compatible", "openai-compatible": { baseUrl: url, apiKey: "key" } }
  const indexing = { enabled: true, ...embeddings, model: "e", dimension: 2, vectorStore: "qdrant", qdrant: { url } }
  return { indexing, embedded }
}

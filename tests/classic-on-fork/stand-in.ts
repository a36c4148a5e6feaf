import { createOpencodeClient } from "@opencode-ai/sdk/client"
import { adaptClassic } from "../../runtime/adapters/classic-on-fork/index.ts"

/** One project of a host, without the host: `answer` plays its server, and `start` adapts a plugin function. */
export function project(host, answer = (_request: Request): unknown => []) {
  const requests = []
  const problems = []
  const fetch = async (request) => {
    const { pathname: path, searchParams: query } = new URL(request.url)
    const body = request.body ? await request.clone().json() : undefined
    requests.push({ method: request.method, path, query, body, headers: request.headers })
    const result = await answer(request)
    return result instanceof Response ? result : Response.json(result)
  }
  const client = createOpencodeClient({ baseUrl: "http://host.internal", fetch, headers: { authorization: "Basic x" } })
  const input = { client, directory: "/project", worktree: "/project", serverUrl: new URL("http://localhost:4096") }
  const report = {
    problem: (code) => problems.push(code),
    note: (code) => problems.push(code),
    failed: () => problems.push("load-failed"),
  }
  const start = (plugin) =>
    adaptClassic(typeof plugin === "function" ? plugin : async () => plugin, {
      name: "p",
      root: "/plugin",
      host,
      report,
    })(input)
  /** The client that a plugin is given. */
  const connect = () => new Promise((resolve) => start(async ({ client }) => resolve(client) ?? {}))
  return { start, connect, requests, problems }
}

export const toolPart = (id, tool, input, output = "") => ({
  id,
  type: "tool",
  tool,
  callID: id,
  state: { status: "completed", input, output },
})

export const message = (id, parts, info = {}) => ({ info: { id, role: "assistant", sessionID: "s", ...info }, parts })

export const operation = (action, rest = {}) => ({ operation: { action, ...rest } })

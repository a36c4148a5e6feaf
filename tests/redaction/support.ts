import { readFileSync } from "node:fs"
import { expect } from "vitest"
import { mcpServer, textItem } from "../support/mcp.ts"
import { hostInSandbox, until } from "../support/sandbox.ts"

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
const MCP_RESULTS = {
  mixed: {
    content: [
      textItem("MCP-SECRET-text"),
      { type: "image", mimeType: "image/png", data: PIXEL },
      { type: "resource", resource: { uri: "note://1", mimeType: "text/plain", text: "MCP-SECRET-resource" } },
    ],
  },
  repeated: { content: [textItem('{"key":"MCP-SECRET-repeated"}')], structuredContent: { key: "MCP-SECRET-repeated" } },
  summed: { content: [textItem("One key.")], structuredContent: { key: "MCP-SECRET-summed" } },
  bare: { content: [], structuredContent: { key: "MCP-SECRET-bare" } },
  refusing: { content: [textItem("Bad key OUTPUT-SECRET-error")], isError: true },
}

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.js`, import.meta.url), "utf8")

/** A serving host with a fixture plugin installed by OCP, and the MCP server `own` in the user's config. */
export async function serveWith(
  profile,
  name,
  { files = {}, config = {}, dependencies = {}, env = {}, nativeClient = false } = {},
) {
  const { box, host } = await hostInSandbox(profile, { config })
  box.write({ "server.mjs": mcpServer(MCP_RESULTS), ...files })
  host.configure({ mcp: { own: { type: "local", command: ["node", box.path("server.mjs")] } } })
  Object.assign(box.env, env)
  // Kilo and OpenCode 1.x have an experimental model client, for providers whose id begins with `opencode`.
  if (nativeClient) {
    Object.assign(box.env, { KILO_EXPERIMENTAL_NATIVE_LLM: "true", OPENCODE_EXPERIMENTAL_NATIVE_LLM: "true" })
    host.configure({ model: "opencode-mock/m", provider: { "opencode-mock": box.model.config().provider.mock } })
  }
  box.registry.publish({ name, dependencies, files: { "index.js": fixture(name) } })
  await host.install(name)
  return { box, host, ...(await connect(host)) }
}

/** Starts `serve`, and gives the calls that both generations of the HTTP API have. */
export async function connect(host) {
  const { box, profile } = host
  const server = await host.serve()
  const is2x = profile.pluginApi === "2.x"
  const base = is2x ? "/api/session" : "/session"
  const post = (id, route, body = {}) => server.request("POST", `${base}/${id}/${route}`, body)
  const unwrap = (answer) => (is2x ? answer.data : answer)
  const settle = (id) => (is2x ? server.request("POST", `/api/experimental/session/${id}/wait`, {}) : undefined)

  return {
    server,
    post,
    create: async () =>
      unwrap(await server.request("POST", base, is2x ? { location: { directory: box.project } } : {})).id,
    titleOf: async (id) => unwrap(await server.request("GET", `${base}/${id}`)).title,
    async prompt(id, text, file?) {
      const url = file && `file://${box.path(file)}`
      const parts = [{ type: "text", text }, ...(url ? [{ type: "file", mime: "text/plain", url }] : [])]
      await (is2x ? post(id, "prompt", { text, files: url && [{ uri: url }] }) : post(id, "message", { parts }))
      await settle(id)
    },
    async compact(id) {
      await (is2x ? post(id, "compact") : post(id, "summarize", { providerID: "mock", modelID: "m" }))
      await settle(id)
    },
  }
}

export const isTitle = ({ system }) => /title generator|only a title|You name conversations/i.test(system)

/** Waits for a request that passes `test`. */
export async function requestWhere(box, test) {
  await until(() => box.model.requests.some(test))
  return box.model.requests.findLast(test)
}

/** Fails with each secret that any request held, and the start of that request. */
export function expectNoSecrets(box) {
  const leaks = box.model.requests.flatMap(({ body, system }) =>
    [...new Set(JSON.stringify(body).match(/[A-Z]+-SECRET-\w*/g))].map(
      (secret) => `${secret} in: ${system.slice(0, 60)}`,
    ),
  )
  expect([...new Set(leaks)]).toEqual([])
}

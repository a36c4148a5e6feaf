// The programs that the tour's host starts: an MCP server and a language server, each as the source of one file.

/** Its tool `grow` adds a tool, and says so. */
export const MCP_SERVER = `import { createInterface } from "node:readline"

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }))
const inputSchema = { type: "object", properties: { text: { type: "string" } } }
const tools = ["echo", "grow"].map((name) => ({ name, description: name, inputSchema }))
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "tour", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call"({ name, arguments: { text } }) {
    if (name === "grow") {
      tools.push({ name: "grown", description: "grown", inputSchema })
      send({ method: "notifications/tools/list_changed" })
    }
    return { content: [{ type: "text", text }] }
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined) send({ id, result: methods[method]?.(params) ?? {} })
}
`

/** It finds one fault in each file that is opened. */
export const LANGUAGE_SERVER = `function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message })
  process.stdout.write("Content-Length: " + body.length + "\\r\\n\\r\\n" + body)
}
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } }
const results = { initialize: { capabilities: { textDocumentSync: 1 } }, "workspace/symbol": [] }

let rest = ""
for await (const chunk of process.stdin.setEncoding("latin1")) {
  rest += chunk
  for (let head; (head = /^Content-Length: (\\d+)\\r\\n\\r\\n/.exec(rest)); ) {
    const end = head[0].length + Number(head[1])
    if (rest.length < end) break
    const { id, method, params } = JSON.parse(rest.slice(head[0].length, end))
    rest = rest.slice(end)
    if (id !== undefined && method) send({ id, result: results[method] ?? null })
    if (!/didOpen|didChange$/.test(method)) continue
    const diagnostics = [{ range, severity: 1, message: "A fault" }]
    send({ method: "textDocument/publishDiagnostics", params: { uri: params.textDocument.uri, diagnostics } })
  }
}
`

/** The source of an MCP server on stdio. It has one tool for each key of `results`, which answers with that result. */
export function mcpServer(results: Record<string, object>) {
  return `import { createInterface } from "node:readline"

const results = ${JSON.stringify(results)}
const inputSchema = { type: "object", properties: {} }
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "test", version: "1" },
  }),
  "tools/list": () => ({ tools: Object.keys(results).map((name) => ({ name, description: name, inputSchema })) }),
  "tools/call": ({ name }) => results[name],
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method]?.(params) ?? {} }))
}
`
}

/** An item of a result's `content`. */
export const textItem = (text: string) => ({ type: "text", text })

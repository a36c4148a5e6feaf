import { toV2Server } from "../../../convert/mcp.ts"
import { fields, records } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import type { Edit } from "./read.ts"

export async function serveMcp(adapter: AdapterContext, { after, changed }: Edit): Promise<void> {
  // Here the host lets a plugin's entry replace the user's.
  const servers = records(changed.mcp).flatMap(([name]) => {
    const server = toV2Server(fields(fields(after.mcp)[name]))
    if (!server && fields(fields(changed.mcp)[name]).enabled !== false) {
      adapter.fault(`MCP server ${name}`, new Error("it has neither a command nor a URL"))
    }
    return server ? [[name, server] as const] : []
  })
  await adapter.transform("mcp setting", adapter.context.mcp, (editor) => {
    for (const [name, server] of servers) editor.set(name, structuredClone(server))
  })
}

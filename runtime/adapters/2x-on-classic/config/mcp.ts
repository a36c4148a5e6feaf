import type { Config } from "@opencode-ai/sdk/v2"
import type { McpConfig } from "../../../opencode2/context.ts"
import { classicName, MCP_OAUTH_KEYS } from "../../../opencode2/names.ts"
import type { Fields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { changes } from "./overlay.ts"

/** As on 2.x, the editor holds the servers of plugins, and the user's server of the same name replaces one whole. */
export function applyMcp({ registry }: AdapterContext, config: Config): void {
  const servers = new Map<string, McpConfig>()
  registry.replay("mcp", {
    list: () => [...servers],
    get: (name) => servers.get(name),
    set: (name, server) => void servers.set(name, structuredClone(server)),
    update(name, edit) {
      const server = servers.get(name)
      if (server) edit(server)
    },
    remove: (name) => void servers.delete(name),
  })
  for (const [name, server] of servers) {
    const own = config.mcp?.[name]
    // An entry with no type only switches a server on or off.
    if (!own || !("type" in own)) config.mcp = { ...config.mcp, [name]: { ...toServer(server), ...own } as never }
  }
}

function toServer({ disabled, timeout, ...server }: McpConfig): Fields {
  const limits = Object.values(timeout ?? {}).filter(Boolean)
  const common = { type: server.type, enabled: !disabled, timeout: limits.length ? Math.max(...limits) : undefined }
  if (server.type === "local") {
    return changes({}, { ...common, command: server.command, cwd: server.cwd, environment: server.environment })
  }
  const oauth =
    server.oauth &&
    Object.fromEntries(Object.entries(server.oauth).map(([k, v]) => [classicName(MCP_OAUTH_KEYS, k), v]))
  return changes({}, { ...common, url: server.url, headers: server.headers, oauth })
}

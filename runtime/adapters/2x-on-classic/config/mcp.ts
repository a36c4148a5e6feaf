import type { Config } from "@opencode-ai/sdk/v2"
import { toClassicServer } from "../../../convert/mcp.ts"
import type { McpConfig } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"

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
    if (!own || !("type" in own))
      config.mcp = { ...config.mcp, [name]: { ...toClassicServer(server), ...own } as never }
  }
}

import type { McpConfig } from "../../../opencode2/context.ts"
import { MCP_OAUTH_KEYS, v2Name } from "../../../opencode2/names.ts"
import type { Fields } from "../../../util/plain.ts"
import { count, defined, fields, merged, records, text, textFields, texts } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import type { Edit } from "./read.ts"

export async function serveMcp(adapter: AdapterContext, { user, after, changed }: Edit): Promise<void> {
  // Here the host lets a plugin's entry replace the user's, so the user's fields are laid over it first.
  const servers = records(changed.mcp).flatMap(([name]) => {
    const server = toServer(merged(fields(fields(after.mcp)[name]), fields(fields(user.mcp)[name])))
    if (!server && fields(fields(changed.mcp)[name]).enabled !== false) {
      adapter.fault(`MCP server ${name}`, new Error("it has neither a command nor a URL"))
    }
    return server ? [[name, server] as const] : []
  })
  await adapter.transform("mcp setting", adapter.context.mcp, (editor) => {
    for (const [name, server] of servers) editor.set(name, structuredClone(server))
  })
}

function toServer(config: Fields): McpConfig | undefined {
  const limit = count(config.timeout)
  // Classic plugins expect the model to see `<server>_<tool>` itself.
  const common = defined({
    codemode: config.codemode === true,
    disabled: config.enabled === false,
    timeout: limit ? { startup: limit, catalog: limit, execution: limit } : undefined,
  })
  const [command, url] = [texts(config.command), text(config.url)]
  if (command?.length) {
    return defined({
      type: "local",
      command,
      cwd: text(config.cwd),
      environment: textFields(config.environment),
      ...common,
    })
  }
  if (!url) return undefined
  const keys = Object.entries(fields(config.oauth)).map(([key, value]) => [v2Name(MCP_OAUTH_KEYS, key), value])
  const oauth = config.oauth === false ? false : keys.length ? Object.fromEntries(keys) : undefined
  return defined({ type: "remote", url, headers: textFields(config.headers), oauth, ...common })
}

import type { McpLocalConfig, McpRemoteConfig } from "@opencode-ai/sdk/v2"
import type { McpConfig } from "../opencode2/context.ts"
import { count, defined, fields, pruned, text, textFields, texts, type Unchecked } from "../util/plain.ts"
import { classicName, type Pairs, v2Name } from "./names.ts"

/** A classic plugin that knows of 2.x may set `codemode` too. */
type ClassicFields = McpLocalConfig & Omit<McpRemoteConfig, "type"> & Pick<McpConfig, "codemode">

const OAUTH_KEYS: Pairs = [
  ["clientId", "client_id"],
  ["clientSecret", "client_secret"],
  ["scope", "scope"],
  ["callbackPort", "callback_port"],
  ["redirectUri", "redirect_uri"],
]

/** Nothing, for an entry that has neither a command nor a URL. */
export function toV2Server(config: Unchecked<ClassicFields>): McpConfig | undefined {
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
  const keys = Object.entries(fields(config.oauth)).map(([key, value]) => [v2Name(OAUTH_KEYS, key), value])
  const oauth = config.oauth === false ? false : keys.length ? Object.fromEntries(keys) : undefined
  return defined({ type: "remote", url, headers: textFields(config.headers), oauth, ...common })
}

export function toClassicServer(server: McpConfig): McpLocalConfig | McpRemoteConfig {
  const limits = Object.values(server.timeout ?? {}).filter(Boolean)
  const [enabled, timeout] = [!server.disabled, limits.length ? Math.max(...limits) : undefined]
  if (server.type === "local") {
    const { type, command, cwd, environment } = server
    return pruned<McpLocalConfig>({ type, enabled, timeout, command, cwd, environment })
  }
  const { type, url, headers } = server
  const keys = Object.entries(fields(server.oauth)).map(([key, value]) => [classicName(OAUTH_KEYS, key), value])
  const oauth = server.oauth && Object.fromEntries(keys)
  return pruned<McpRemoteConfig>({ type, enabled, timeout, url, headers, oauth })
}

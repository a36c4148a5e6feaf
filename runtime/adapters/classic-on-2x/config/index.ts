import { changes, merged } from "../../../util/plain.ts"
import type { AdapterContext, Peer } from "../context.ts"
import { listPluginOrigins } from "./plugins.ts"
import { type Edit, readCurrentConfig, readUserConfig } from "./read.ts"

type Serve = (adapter: AdapterContext, edit: Edit) => Promise<void>

/** The keys that each part serves. A part is loaded only if one of them has changed. */
const PARTS: [string[], () => Promise<Serve>][] = [
  [
    ["agent", "mode", "default_agent", "small_model", "permission", "tools", "experimental"],
    async () => (await import("./agents.ts")).serveAgents,
  ],
  [["command"], async () => (await import("./commands.ts")).serveCommands],
  [["mcp"], async () => (await import("./mcp.ts")).serveMcp],
  [
    ["provider", "model", "enabled_providers", "disabled_providers"],
    async () => (await import("./providers.ts")).serveProviders,
  ],
  [["skills"], async () => (await import("./texts.ts")).serveSkills],
  [["instructions"], async () => (await import("./texts.ts")).serveInstructions],
]

/** Classic settings that a plugin cannot reach on 2.x. Keys of a plugin's own invention mean nothing on any host. */
const UNSERVED = ["lsp", "formatter", "compaction", "share", "snapshot", "watcher", "shell", "tool_output"]
/** Those with which a plugin may be protecting the user, who has to know that it does not. */
const SAFEGUARDS = ["share", "shell"]

/** Lets the plugin edit a classic config, and replays the difference. */
export async function serveConfig(adapter: AdapterContext & Peer): Promise<void> {
  const user = await readUserConfig(adapter)
  const before = await readCurrentConfig(adapter, user)
  // OpenCode 1.x shows this to the hook, and not to a client.
  before.plugin_origins = listPluginOrigins(adapter.plugin.host, adapter.directory)
  const after = merged(before)
  // A classic host keeps what a hook changed before it threw.
  await adapter.fire("config", after).catch((error: unknown) => adapter.fault("config hook", error))
  const changed = changes(before, after)
  adapter.configChanges = changed

  for (const [keys, load] of PARTS) {
    const key = keys.find((key) => key in changed)
    if (!key) continue
    const serve = await load()
    await serve(adapter, { user, before, after, changed }).catch((error) => adapter.fault(`${key} setting`, error))
  }
  for (const key of UNSERVED.filter((key) => key in changed)) {
    const { problem, note } = adapter.plugin.report
    const tell = SAFEGUARDS.includes(key) ? problem : note
    tell(`config-unsupported:${key}`, `its ${key} setting has no effect on this host`)
  }
}

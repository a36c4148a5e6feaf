import { locateFolders } from "../../../../profiles/folders.ts"
import { toClassicAgent } from "../../../convert/agents.ts"
import { count, defined, type Fields, fields, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { listProviders } from "../shapes/models.ts"
import { readProject } from "../shapes/project.ts"
import { writeLog } from "./log.ts"
import { createRefusal, type Input } from "./routes.ts"

const VARIANTS = ["info", "success", "warning", "error"] as const

/** The client's methods that are not about one session. */
export const CATALOG = {
  "app.agents": async ({ context, plugin }: AdapterContext) =>
    (await context.agent.list()).data.map((agent) =>
      toClassicAgent(agent, plugin.host.agents?.builtins.includes(agent.id) ?? false),
    ),

  "app.skills": async ({ context }: AdapterContext) =>
    (await context.skill.list()).data.map(({ id, description, path, content }) => ({
      name: id,
      description,
      location: path,
      content,
    })),

  "app.log": ({ plugin }: AdapterContext, { body }: Input) => writeLog(plugin, body),

  async "auth.set"(adapter: AdapterContext, { id, body }: Input) {
    if (body.type !== "oauth" && body.type !== "api")
      throw createRefusal(400, 'a credential has the type "oauth" or "api"')
    await (await import("../auth/credentials.ts")).saveAuth(adapter, id, body)
    return true
  },

  async "command.list"(adapter: AdapterContext) {
    const { command } = await readCurrentConfig(adapter)
    const { data } = await adapter.context.command.list()
    return data.map((each) => ({ template: "", hints: [], ...fields(fields(command)[each.name]), ...each }))
  },

  "config.get": readCurrentConfig,

  async "config.providers"(adapter: AdapterContext) {
    const { all, default: defaults } = await listProviderCatalog(adapter)
    return { providers: all, default: defaults }
  },

  "provider.list": listProviderCatalog,

  async "event.subscribe"(adapter: AdapterContext, { signal }: Input) {
    const { streamClassicEvents } = await import("../events/index.ts")
    return streamClassicEvents(adapter, signal ? AbortSignal.any([signal, adapter.signal]) : adapter.signal)
  },

  "mcp.status": async ({ context }: AdapterContext) =>
    Object.fromEntries((await context.mcp.list()).data.map(({ name, status }) => [name, status])),

  "path.get"({ plugin, worktree, directory }: AdapterContext) {
    const { home, state, config } = locateFolders(plugin.host)
    return { home, state, config, worktree, directory }
  },

  "project.current": readProject,

  "tool.ids": async ({ context, toolNames }: AdapterContext) =>
    (await context.tool.list()).map(({ id }) => toolNames.classicName(id)),

  async "tui.showToast"({ toast }: AdapterContext, { body }: Input) {
    const message = text(body.message)
    if (message === undefined) throw createRefusal(400, "a toast needs body.message")
    const variant = VARIANTS.find((known) => known === body.variant) ?? "info"
    await toast(defined({ title: text(body.title), message, variant, duration: count(body.duration) }))
    return true
  },
}

async function readCurrentConfig(adapter: AdapterContext): Promise<Fields> {
  return (await import("../config/read.ts")).readCurrentConfig(adapter)
}

async function listProviderCatalog(adapter: AdapterContext) {
  const all = await listProviders(adapter)
  const defaults = all.flatMap(({ id, models }) =>
    Object.keys(models)
      .slice(0, 1)
      .map((model) => [id, model]),
  )
  return { all, default: Object.fromEntries(defaults) as Fields, connected: all.map(({ id }) => id) }
}

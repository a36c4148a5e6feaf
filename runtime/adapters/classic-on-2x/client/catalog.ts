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
  "GET /agent": async ({ context, plugin }: AdapterContext) =>
    (await context.agent.list()).data.map((agent) =>
      toClassicAgent(agent, plugin.host.agents?.builtins.includes(agent.id) ?? false),
    ),

  "GET /skill": async ({ context }: AdapterContext) =>
    (await context.skill.list()).data.map(({ id, description, path, content }) => ({
      name: id,
      description,
      location: path,
      content,
    })),

  "POST /log": ({ plugin }: AdapterContext, { body }: Input) => writeLog(plugin, body),

  async "PUT /auth/{id}"(adapter: AdapterContext, { id, body }: Input) {
    if (body.type !== "oauth" && body.type !== "api")
      throw createRefusal(400, 'a credential has the type "oauth" or "api"')
    await (await import("../auth/credentials.ts")).saveAuth(adapter, id, body)
    return true
  },

  async "GET /command"(adapter: AdapterContext) {
    const { command } = await readCurrentConfig(adapter)
    const { data } = await adapter.context.command.list()
    return data.map((each) => ({ template: "", hints: [], ...fields(fields(command)[each.name]), ...each }))
  },

  "GET /config": readCurrentConfig,

  async "GET /config/providers"(adapter: AdapterContext) {
    const { all, default: defaults } = await listProviderCatalog(adapter)
    return { providers: all, default: defaults }
  },

  "GET /provider": listProviderCatalog,

  "GET /mcp": async ({ context }: AdapterContext) =>
    Object.fromEntries((await context.mcp.list()).data.map(({ name, status }) => [name, status])),

  "GET /path"({ plugin, worktree, directory }: AdapterContext) {
    const { home, state, config } = locateFolders(plugin.host)
    return { home, state, config, worktree, directory }
  },

  "GET /project/current": readProject,

  "GET /experimental/tool/ids": async ({ context, toolNames }: AdapterContext) =>
    (await context.tool.list()).map(({ id }) => toolNames.classicName(id)),

  async "POST /tui/show-toast"({ toast }: AdapterContext, { body }: Input) {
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

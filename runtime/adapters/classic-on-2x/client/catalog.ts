import { locateFolders } from "../../../../profiles/folders.ts"
import type { AgentInfo } from "../../../opencode2/context.ts"
import { toClassicRule } from "../../../opencode2/names.ts"
import type { Fields } from "../../../util/plain.ts"
import { count, defined, fields, text } from "../../../util/plain.ts"
import type { Bridge } from "../context.ts"
import { classicProviders } from "../shapes/models.ts"
import { classicProject } from "../shapes/project.ts"
import { writeLog } from "./log.ts"
import { type Input, refusal } from "./routes.ts"

const VARIANTS = ["info", "success", "warning", "error"] as const

/** The client's methods that are not about one session. */
export const CATALOG = {
  "app.agents": async (bridge: Bridge) =>
    (await bridge.context.agent.list()).data.map((agent) => classicAgent(bridge, agent)),

  "app.skills": async ({ context }: Bridge) =>
    (await context.skill.list()).data.map(({ id, description, path, content }) => ({
      name: id,
      description,
      location: path,
      content,
    })),

  "app.log": ({ guest }: Bridge, { body }: Input) => writeLog(guest, body),

  async "auth.set"(bridge: Bridge, { id, body }: Input) {
    if (body.type !== "oauth" && body.type !== "api") throw refusal(400, 'a credential has the type "oauth" or "api"')
    await (await import("../auth/credentials.ts")).saveAuth(bridge, id, body)
    return true
  },

  async "command.list"(bridge: Bridge) {
    const { command } = await currentConfig(bridge)
    const { data } = await bridge.context.command.list()
    return data.map((each) => ({ template: "", hints: [], ...fields(fields(command)[each.name]), ...each }))
  },

  "config.get": currentConfig,

  async "config.providers"(bridge: Bridge) {
    const { all, default: defaults } = await providerList(bridge)
    return { providers: all, default: defaults }
  },

  "provider.list": providerList,

  async "event.subscribe"(bridge: Bridge, { signal }: Input) {
    const { classicEvents } = await import("../events/index.ts")
    return classicEvents(bridge, signal ? AbortSignal.any([signal, bridge.signal]) : bridge.signal)
  },

  "mcp.status": async ({ context }: Bridge) =>
    Object.fromEntries((await context.mcp.list()).data.map(({ name, status }) => [name, status])),

  "path.get"({ guest, worktree, directory }: Bridge) {
    const { home, state, config } = locateFolders(guest.host)
    return { home, state, config, worktree, directory }
  },

  "project.current": classicProject,

  "tool.ids": async ({ context, words }: Bridge) => (await context.tool.list()).map(({ id }) => words.classicName(id)),

  async "tui.showToast"({ toast }: Bridge, { body }: Input) {
    const message = text(body.message)
    if (message === undefined) throw refusal(400, "a toast needs body.message")
    const variant = VARIANTS.find((known) => known === body.variant) ?? "info"
    await toast(defined({ title: text(body.title), message, variant, duration: count(body.duration) }))
    return true
  },
}

async function currentConfig(bridge: Bridge): Promise<Fields> {
  return (await import("../config/read.ts")).currentConfig(bridge)
}

async function providerList(bridge: Bridge) {
  const all = await classicProviders(bridge)
  const defaults = all.flatMap(({ id, models }) =>
    Object.keys(models)
      .slice(0, 1)
      .map((model) => [id, model]),
  )
  return { all, default: Object.fromEntries(defaults) as Fields, connected: all.map(({ id }) => id) }
}

function classicAgent({ guest }: Bridge, agent: AgentInfo): Fields {
  const { id, description, mode, hidden, color, steps, system, model } = agent
  const { temperature, top_p: topP, ...options } = agent.request.body
  const native = guest.host.agents?.builtins.includes(id) ?? false
  return {
    name: id,
    description,
    mode,
    hidden,
    native,
    builtIn: native,
    color,
    steps,
    prompt: system,
    model: model && { providerID: model.providerID, modelID: model.id },
    variant: model?.variant,
    temperature,
    topP,
    options,
    permission: agent.permissions.map(toClassicRule),
  }
}

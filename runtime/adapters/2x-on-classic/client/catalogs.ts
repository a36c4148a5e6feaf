import type * as Client from "@opencode/client"
import type * as Classic from "@opencode-ai/sdk/v2"
import { toV2Agent } from "../../../convert/agents.ts"
import { toV2Model, toV2Provider } from "../../../convert/models.ts"
import type * as V2 from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import type { AdapterContext } from "../context.ts"

type Reading<Domain extends keyof V2.Context> = Omit<V2.Context[Domain], "transform" | "reload">
type Catalogs = { [Domain in "agent" | "command" | "mcp" | "model" | "provider" | "skill"]: Reading<Domain> }
type Providers = { providers: Classic.Provider[]; default: Record<string, string> }

/** The `list` and `get` methods of the domains that a classic host builds from its config. */
export function createCatalogs(adapter: AdapterContext): Catalogs {
  const { host, report, input } = adapter
  const located = <Data>(data: Data): V2.Located<Data> => ({ location: { directory: input.directory }, data })

  /** On 2.x too, a list is incomplete during `setup`, so plugins are ready for that. */
  function lister<Item>(domain: string, read: () => Promise<Item[]>): () => Promise<V2.Located<Item[]>> {
    return async () => {
      if (await host.ready()) return located(await read())
      report.note(`list-in-setup:${domain}`, `ctx.${domain}.list is empty during setup on this host`)
      return located([])
    }
  }

  async function one<Item extends { id: string }>(list: Promise<V2.Located<Item[]>>, id: string, kind: string) {
    const item = (await list).data.find((each) => each.id === id)
    if (!item) throw Object.assign(new Error(`${kind} not found: ${id}`), { _tag: `${kind}NotFoundError` })
    return located(item)
  }

  const connected = (): Promise<Providers> => host.call((client) => client.config.providers())
  const agents = lister("agent", () => listAgents(adapter))
  const providers = lister("provider", async () => (await connected()).providers.map(toV2Provider))
  const models = lister("model", async () =>
    (await connected()).providers.flatMap((provider) => Object.values(provider.models).map(toV2Model)),
  )

  async function defaultModel(): Promise<V2.Located<V2.ModelInfo | null>> {
    const { data } = await models()
    if (!data.length) return located(null)
    const { model } = await host.call<Classic.Config>((client) => client.config.get())
    const chosen = model ?? Object.entries((await connected()).default)[0]?.join("/")
    return located(data.find(({ providerID, id }) => `${providerID}/${id}` === chosen) ?? null)
  }

  return {
    agent: { list: agents, get: ({ agentID }) => one(agents(), agentID, "Agent") },
    provider: { list: providers, get: ({ providerID }) => one(providers(), providerID, "Provider") },
    model: { list: models, default: defaultModel },
    command: {
      list: lister("command", async () => {
        const commands = await host.call<Classic.Command[]>((client) => client.command.list())
        return commands.map(({ name, description }) => ({ name, description }))
      }),
    },
    mcp: {
      list: lister("mcp", async () => {
        const servers = await host.call<Record<string, Classic.McpStatus>>((client) => client.mcp.status())
        return Object.entries(servers).map(([name, status]) => ({ name, status: status as Client.McpServer["status"] }))
      }),
    },
    skill: {
      list: lister("skill", async () => {
        const skills = await host.route<(V2.SkillInfo & { location: string })[]>("GET", "/skill")
        return skills.map(({ name, description, location, content }) => ({
          id: name,
          name,
          description,
          path: location,
          content,
        }))
      }),
    },
  }
}

/** 2.x hides a tool from an agent whose last word on the tool's `permission` is to deny all of it. */
export async function isWhollyDenied(adapter: AdapterContext, agentID: string, action: string): Promise<boolean> {
  const agent = (await listAgents(adapter)).find(({ id }) => id === agentID)
  const rule = agent?.permissions.findLast((each) => covers(each.action, action))
  return rule?.resource === "*" && rule.effect === "deny"
}

async function listAgents({ host }: AdapterContext): Promise<V2.AgentInfo[]> {
  const agents = await host.call<Classic.Agent[]>((client) => client.app.agents())
  return agents.map(toV2Agent)
}

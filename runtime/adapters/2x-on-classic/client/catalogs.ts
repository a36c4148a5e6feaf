import type * as Client from "@opencode/client"
import type * as Classic from "@opencode-ai/sdk/v2"
import { readLogins } from "../../../config/auth-file.ts"
import { toV2Agent } from "../../../convert/agents.ts"
import { toV2Model, toV2Provider } from "../../../convert/models.ts"
import type * as V2 from "../../../opencode2/context.ts"
import { covers } from "../../../opencode2/names.ts"
import { editSkills, SKILLS_FOLDER } from "../config/skills.ts"
import type { AdapterContext } from "../context.ts"
import { toClientName, toV2CatalogProvider } from "../shapes/catalog.ts"
import { createTaggedError } from "../shapes/errors.ts"

type Reading<Domain extends keyof V2.Context> = Omit<V2.Context[Domain], "transform" | "reload">
type Catalogs = { [Domain in "agent" | "command" | "mcp" | "model" | "provider" | "skill"]: Reading<Domain> }
type Providers = { providers: Classic.Provider[]; default: Record<string, string> }

/** The `list` and `get` methods of the domains that a classic host builds from its config. */
export function createCatalogs(adapter: AdapterContext): Catalogs {
  const { host, report, located, catalog } = adapter

  /** On 2.x too, a list is incomplete during `setup`, so plugins are ready for that. */
  function lister<Item>(
    domain: string,
    read: () => Promise<Item[]>,
    early?: () => Item[],
  ): () => Promise<V2.Located<Item[]>> {
    return async () => {
      if (await host.ready()) return located(await read())
      if (early) return located(await catalog.load().then(early))
      report.note(`list-in-setup:${domain}`, `ctx.${domain}.list is empty during setup on this host`)
      return located([])
    }
  }

  async function one<Item extends { id: string }>(list: Promise<V2.Located<Item[]>>, id: string, kind: string) {
    const item = (await list).data.find((each) => each.id === id)
    if (!item) throw createTaggedError(`${kind}NotFoundError`, `${kind} not found: ${id}`)
    return located(item)
  }

  const connected = (): Promise<Providers> => host.call((client) => client.config.providers())
  const agents = lister("agent", () => listAgents(adapter))
  async function listConnected(): Promise<Classic.Provider[]> {
    await catalog.load()
    return (await connected()).providers
  }

  /** The host's record has what the user and the plugins changed, and the catalog has the rest. */
  function toProvider(provider: Classic.Provider): V2.ProviderInfo {
    const entry = catalog.entries.get(provider.id)
    if (!entry) return toV2Provider(provider)
    const known = toV2CatalogProvider(entry)
    return { ...known, name: provider.name, settings: { ...known.settings, ...provider.options } }
  }

  function toModels(provider: Classic.Provider): V2.ModelInfo[] {
    return Object.values(provider.models).map((model) => {
      const settings = {
        provider: provider.id,
        ...(model.api.url && { baseURL: model.api.url }),
        ...provider.options,
        ...model.options,
      }
      const listed = toV2Model(model)
      // The host writes zeros for a model whose prices it does not know.
      const isPriced =
        model.cost.input || model.cost.output || catalog.entries.get(provider.id)?.models?.[model.id]?.cost
      return {
        ...listed,
        cost: isPriced ? listed.cost : [],
        type: "chat",
        package: toClientName(model.api.npm),
        settings,
      }
    })
  }

  /** Before the host has its list, the catalog tells which providers have a login. */
  function listLoggedIn(): V2.ProviderRecord[] {
    const logins = readLogins(adapter.plugin.host)
    const usable = [...catalog.entries].filter(
      ([id, { env }]) => id in logins || env?.some((name) => process.env[name]),
    )
    return usable.flatMap(([id]) => structuredClone(catalog.find(id)) ?? [])
  }

  const providers = lister(
    "provider",
    async () => (await listConnected()).map(toProvider),
    () => listLoggedIn().map(({ provider }) => provider),
  )
  const models = lister(
    "model",
    async () => (await listConnected()).flatMap(toModels),
    () => listLoggedIn().flatMap(({ models }) => [...models.values()]),
  )

  /** Unlike `list`, it knows the providers that have no login. */
  async function getProvider({ providerID }: { providerID: string }): Promise<V2.Located<V2.ProviderInfo>> {
    const { data } = await providers()
    const entry = catalog.entries.get(providerID)
    return one(Promise.resolve(located(entry ? [...data, toV2CatalogProvider(entry)] : data)), providerID, "Provider")
  }

  async function defaultModel(): Promise<V2.Located<V2.ModelInfo | null>> {
    const { data } = await models()
    if (!data.length || !(await host.ready())) return located(null)
    const { model } = await host.call<Classic.Config>((client) => client.config.get())
    const chosen = model ?? Object.entries((await connected()).default)[0]?.join("/")
    return located(data.find(({ providerID, id }) => `${providerID}/${id}` === chosen) ?? null)
  }

  return {
    agent: { list: agents, get: ({ agentID }) => one(agents(), agentID, "Agent") },
    provider: { list: providers, get: getProvider },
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
        // A plugin's skill reached the host as a file in the cache.
        const { skills: own } = editSkills(adapter)
        return skills.map(({ name, description, location: path, content }) =>
          own.has(name) && path.includes(SKILLS_FOLDER)
            ? (own.get(name) as V2.SkillInfo)
            : { id: name, name, description, path, content },
        )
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

import type { Model, Provider, ProviderConfig } from "@opencode-ai/sdk/v2"
import { MODALITIES, toClassicProvider } from "../../../convert/models.ts"
import type { ModelInfo, ProviderInfo, ProviderRecord } from "../../../opencode2/context.ts"
import { swallow } from "../../../report/trace.ts"
import { defined, type Fields, fields, merged } from "../../../util/plain.ts"
import { readConfigFiles } from "../config/read.ts"
import type { AdapterContext } from "../context.ts"

type ModelConfig = NonNullable<ProviderConfig["models"]>[string]
type Integration = Awaited<ReturnType<AdapterContext["context"]["integration"]["list"]>>["data"][number]

/** The variables from which the host takes a provider's key. */
function listKeyVariables(integration?: Integration): string[] {
  return integration?.methods.flatMap((method) => (method.type === "env" ? method.names : [])) ?? []
}

/** A provider as the catalog has it, before any config or login. */
export function describeCatalogProvider({ provider, models }: ProviderRecord, integration?: Integration): Provider {
  const chatting = [...models.values()].filter(({ type = "chat" }) => type === "chat")
  return { ...toProvider(provider, chatting), source: "custom", env: listKeyVariables(integration), options: {} }
}

/** The catalog of OpenCode 1.x has no address for a provider whose own AI SDK package knows it. */
function toProvider(info: ProviderInfo, models: ModelInfo[], config?: ProviderConfig): Provider {
  const provider = toClassicProvider(info, models)
  for (const { api } of Object.values(provider.models))
    if (api.npm === `@ai-sdk/${info.id}`) api.url = config?.api ?? ""
  return provider
}

/** The `provider` entries of the user's config, with the plugins' changes. */
export function readProviderConfigs({ plugin, directory, peers }: AdapterContext): Record<string, ProviderConfig> {
  const layers = [readConfigFiles(plugin.host, directory), ...[...peers].map(({ configChanges }) => configChanges)]
  return layers.reduce<Fields>((all, layer) => merged(all, fields(layer?.provider)), {}) as never
}

/** A usable provider as OpenCode 1.x has it, which is with what the config and the login say of it. */
export async function describeProvider(
  { context }: AdapterContext,
  info: ProviderInfo,
  models: ModelInfo[],
  config?: ProviderConfig,
): Promise<Provider> {
  const provider = toProvider(info, models, config)
  const integrationID = info.integrationID ?? info.id
  // A provider that only the config names has no integration.
  const found = await context.integration.get({ integrationID }).catch(swallow("reading a provider's logins"))
  const env = config?.env ?? listKeyVariables(found?.data)
  const login = await findKey(context, integrationID, env)
  // 2.x keeps the catalog's address and its own name for the provider among the settings.
  const { provider: _name, baseURL, ...options } = provider.options
  for (const { id, providerID, time } of models) {
    const [model, entry] = [provider.models[id], config?.models?.[id]]
    if (providerID !== info.id || !model || !entry) continue
    model.api.url = entry.provider?.api ?? config?.api ?? (config?.options?.baseURL ? "" : model.api.url)
    if (!time.released || entry.release_date) Object.assign(model, describeOwnModel(model, entry))
  }
  return defined<Provider>({
    ...provider,
    source: config ? "config" : (login?.source ?? "custom"),
    env,
    key: login?.key,
    options: config?.options?.baseURL ? { baseURL, ...options } : options,
  })
}

/** Resolving a token may renew it, so only a key is looked up. */
async function findKey(
  { integration }: AdapterContext["context"],
  integrationID: string,
  env: string[],
): Promise<Pick<Provider, "source" | "key"> | undefined> {
  const active = await integration.connection.active(integrationID)
  if (active?.type === "env") return { source: "env", key: env.length === 1 ? process.env[active.name] : undefined }
  const credential = active?.method === "key" ? await integration.connection.resolve(active) : undefined
  return credential?.type === "key" ? { source: "api", key: credential.key } : undefined
}

/** Of a model that only the config knows, 2.x assumes that it sees images and reasons. OpenCode 1.x assumes nothing. */
function describeOwnModel(model: Model, entry: ModelConfig): Partial<Model> {
  const { temperature = false, reasoning = false, attachment = false, modalities, family = "", variants = {} } = entry
  const has = (kinds: string[] = ["text"]) =>
    Object.fromEntries(MODALITIES.map((kind) => [kind, kinds.includes(kind)])) as Model["capabilities"]["input"]
  const kinds = { input: has(modalities?.input), output: has(modalities?.output) }
  return {
    family,
    release_date: entry.release_date ?? "",
    capabilities: { ...model.capabilities, temperature, reasoning, attachment, ...kinds },
    options: { ...entry.options },
    variants: Object.fromEntries(Object.entries(model.variants ?? {}).filter(([id]) => reasoning || id in variants)),
  }
}

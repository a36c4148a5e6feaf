// Models and providers as the hosts list them. Their entries in a config are in model-config.ts.

import type * as Classic from "@opencode-ai/sdk/v2"
import { toNpmName, toPackageSetting } from "../opencode2/aisdk.ts"
import type * as V2 from "../opencode2/context.ts"
import { fields, text } from "../util/plain.ts"

type Modalities = Classic.Model["capabilities"]["input"]
type ClassicModelRef = Classic.UserMessage["model"]

export const MODALITIES: (keyof Modalities)[] = ["text", "audio", "image", "video", "pdf"]

export function toV2ModelRef({ providerID, modelID: id, variant }: ClassicModelRef): V2.ModelRef {
  return variant ? { id, providerID, variant } : { id, providerID }
}

export function toClassicModelRef(model: V2.ModelRef): ClassicModelRef {
  const { providerID, id: modelID, variant } = model
  return getVariant(model) ? { providerID, modelID, variant } : { providerID, modelID }
}

export function getVariant({ variant }: V2.ModelRef): string | undefined {
  return variant === "default" ? undefined : variant
}

/** Reads a `{ providerID, modelID }` that a classic plugin wrote. */
export function readModelRef(value: unknown, variant?: unknown): V2.ModelRef | undefined {
  const model = fields(value)
  const [providerID, modelID, chosen] = [model.providerID, model.modelID ?? model.id, variant ?? model.variant].map(
    text,
  )
  return providerID && modelID ? toV2ModelRef({ providerID, modelID, variant: chosen }) : undefined
}

/** Reads `provider/model`. A model's id may hold slashes of its own. */
export function parseModel(name: unknown, variant?: string): V2.ModelRef | undefined {
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(text(name) ?? "") ?? []
  return readModelRef({ providerID, modelID, variant })
}

export function toV2Provider({ id, name, options, models }: Classic.Provider): V2.ProviderInfo {
  const npm = Object.values(models)[0]?.api.npm
  return { id, name, activation: "enabled", package: npm ? toPackageSetting(npm) : "", settings: options }
}

export function toClassicProvider(
  provider: Partial<V2.ProviderInfo> & { id: string },
  models: V2.ModelInfo[],
): Classic.Provider {
  const own = models.filter(({ providerID }) => providerID === provider.id)
  return {
    id: provider.id,
    name: provider.name ?? provider.id,
    source: provider.activation === "enabled" ? "config" : "api",
    env: [],
    options: { ...provider.settings },
    models: Object.fromEntries(own.map((model) => [model.id, toClassicModel(model, provider)])),
  }
}

export function toV2Model(model: Classic.Model): V2.ModelInfo {
  const { id, providerID, name, family, api, capabilities, cost, status, limit, options, headers } = model
  const kinds = (flags: Record<string, boolean>): string[] => Object.keys(flags).filter((kind) => flags[kind])
  const { toolcall: tools, temperature } = capabilities
  return {
    id,
    modelID: api.id,
    providerID,
    name,
    family,
    status,
    limit,
    headers,
    package: toPackageSetting(api.npm),
    settings: options,
    capabilities: { tools, temperature, input: kinds(capabilities.input), output: kinds(capabilities.output) },
    variants: Object.entries(model.variants ?? {}).map(([id, settings]) => ({ id, settings })),
    time: { released: Date.parse(model.release_date) || 0 },
    cost: [{ input: cost.input, output: cost.output, cache: cost.cache }],
    enabled: true,
  }
}

export function toClassicModel(model: V2.ModelInfo, provider: Partial<V2.ProviderInfo>): Classic.Model {
  const { id, providerID, name, family, status, limit, capabilities } = model
  const has = (list: string[]) =>
    Object.fromEntries(MODALITIES.map((kind) => [kind, list.includes(kind)])) as Modalities
  const { apiKey: _key, provider: _name, baseURL, ...options } = model.settings ?? {}
  const field = model.compatibility?.reasoningField
  return {
    id,
    providerID,
    name,
    family,
    status,
    api: {
      id: model.modelID,
      url: text(baseURL ?? provider.settings?.baseURL) ?? "",
      npm: toNpmName(model.package ?? provider.package),
    },
    capabilities: {
      temperature: capabilities.temperature ?? true,
      reasoning: model.variants.length > 0 || field !== undefined,
      attachment: capabilities.input.some((kind) => kind !== "text"),
      toolcall: capabilities.tools,
      input: has(capabilities.input),
      output: has(capabilities.output),
      interleaved: field ? { field } : false,
    },
    cost: toClassicCost(model.cost),
    limit: { ...limit },
    options,
    headers: { ...model.headers },
    release_date: model.time.released ? new Date(model.time.released).toISOString().slice(0, 10) : "",
    variants: Object.fromEntries(model.variants.map(({ id, settings, body }) => [id, { ...settings, ...body }])),
  }
}

function toClassicCost(costs: V2.ModelInfo["cost"]): Classic.Model["cost"] {
  const price = ({ input = 0, output = 0, cache = { read: 0, write: 0 } } = {}) => ({
    input,
    output,
    cache: { ...cache },
  })
  const tiers = costs.flatMap((cost) => (cost.tier ? [{ ...price(cost), tier: { ...cost.tier } }] : []))
  const long = tiers.find(({ tier }) => tier.size >= 200_000)
  return {
    ...price(costs.find(({ tier }) => !tier)),
    ...(tiers.length > 0 && { tiers }),
    ...(long && { experimentalOver200K: price(long) }),
  }
}

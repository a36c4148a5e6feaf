// The catalog of models.dev, from which every host builds its providers, as the records of 2.x.

import type { ProviderConfig } from "@opencode-ai/sdk/v2"
import { toNpmName, toPackageSetting } from "../../../opencode2/aisdk.ts"
import type { ModelInfo, ProviderInfo, ProviderRecord } from "../../../opencode2/context.ts"
import { defined } from "../../../util/plain.ts"

type CatalogModel = NonNullable<ProviderConfig["models"]>[string]
type Prices = NonNullable<NonNullable<CatalogModel["cost"]>["context_over_200k"]>

export interface CatalogEntry {
  id: string
  name: string
  env?: string[]
  npm?: string
  api?: string
  models?: Record<string, CatalogModel>
}

/** The `package` that 2.x shows for an AI SDK package, which is its own client where it has one. */
export function toClientName(npm: string): string {
  const own = `@opencode/ai/providers/${npm.startsWith("@openrouter/") ? "openrouter" : npm.replace("@ai-sdk/", "")}`
  return toNpmName(own) === npm ? own : toPackageSetting(npm)
}

export function toV2CatalogProvider({ id, name, npm = "@ai-sdk/openai-compatible", api }: CatalogEntry): ProviderInfo {
  const provider = { id, integrationID: id, name, activation: "auto" as const, package: toClientName(npm) }
  return api ? { ...provider, settings: { baseURL: api } } : provider
}

export function toV2CatalogRecord(entry: CatalogEntry): ProviderRecord {
  const models = Object.entries(entry.models ?? {}).map(([id, model]) => [id, toModel(entry.id, id, model)] as const)
  return { provider: toV2CatalogProvider(entry), models: new Map(models) }
}

function toModel(providerID: string, id: string, model: CatalogModel): ModelInfo {
  const { name = id, family, cost, limit, modalities, provider, temperature, status = "active" } = model
  const { input = ["text"], output = ["text"] } = modalities ?? {}
  const tier = { type: "context" as const, size: 200_000 }
  const dearer = cost?.context_over_200k && { tier, ...toPrices(cost.context_over_200k) }
  return defined<ModelInfo>({
    id,
    modelID: model.id ?? id,
    providerID,
    type: "chat",
    name,
    family,
    package: provider?.npm && toClientName(provider.npm),
    settings: defined({ provider: providerID, baseURL: provider?.api }),
    capabilities: { tools: model.tool_call ?? true, input, output, temperature },
    variants: [],
    time: { released: Date.parse(model.release_date ?? "") || 0 },
    cost: cost ? [toPrices(cost), ...(dearer ? [dearer] : [])] : [],
    status,
    enabled: true,
    limit: { context: 0, output: 0, ...limit },
  })
}

function toPrices({ input, output, cache_read = 0, cache_write = 0 }: Prices): ModelInfo["cost"][number] {
  return { input, output, cache: { read: cache_read, write: cache_write } }
}

// The entries of providers and models in a classic config.

import type { Model, ProviderConfig } from "@opencode-ai/sdk/v2"
import { toNpmName, toPackageSetting } from "../opencode2/aisdk.ts"
import type { ModelInfo, ProviderInfo } from "../opencode2/context.ts"
import {
  amount,
  count,
  defined,
  type Fields,
  fields,
  flag,
  isLive,
  json,
  merged,
  records,
  text,
  textFields,
  texts,
  type Unchecked,
} from "../util/plain.ts"
import { MODALITIES } from "./models.ts"

type RequestOverrides = Pick<ProviderInfo, "settings" | "headers" | "body">
type ModelConfig = NonNullable<ProviderConfig["models"]>[string]

/** The options that the AI SDK's OpenAI-compatible client reads itself. It sends any other in the request's body. */
const CLIENT_OPTIONS = ["reasoningEffort", "textVerbosity", "user", "strictJsonSchema"]

export function toProviderConfig({ name, package: client, settings, headers }: ProviderInfo): ProviderConfig {
  return { name, npm: client && toNpmName(client), options: { ...settings, headers } }
}

export function toModelConfig(model: ModelInfo): ModelConfig {
  const { modelID: id, name, family, limit, headers, capabilities, status, time } = model
  const { baseURL: api, ...settings } = model.settings ?? {}
  const cost = model.cost.find((each) => !each.tier)
  return {
    id,
    name,
    family,
    limit,
    headers,
    provider: { npm: model.package ? toNpmName(model.package) : undefined, api: text(api) },
    options: { ...settings, ...model.body },
    tool_call: capabilities.tools,
    temperature: capabilities.temperature ?? true,
    attachment: capabilities.input.some((kind) => kind !== "text"),
    modalities: { input: capabilities.input, output: capabilities.output } as ModelConfig["modalities"],
    cost: cost && {
      input: cost.input,
      output: cost.output,
      cache_read: cost.cache.read,
      cache_write: cost.cache.write,
    },
    variants: Object.fromEntries(
      model.variants.map((variant) => [variant.id, { ...variant.settings, ...variant.body }]),
    ),
    status: status === "active" ? undefined : status,
    release_date: time.released ? new Date(time.released).toISOString().slice(0, 10) : undefined,
  }
}

/** A classic provider's `options`, less those that are not JSON. */
export function applyOptions(target: RequestOverrides, { headers, ...options }: Fields): void {
  const settings = Object.entries(options).filter(([, value]) => !isLive(value))
  target.settings = merged(target.settings ?? {}, json(Object.fromEntries(settings)))
  if (headers) target.headers = { ...target.headers, ...textFields(headers) }
}

/** Lays a classic model on a 2.x one. It takes both classic shapes: the config's, and that of a provider's models. */
export function applyModel(model: ModelInfo, classic: Unchecked<ModelConfig & Model>, providerNpm: string): void {
  const [api, own, limit, capabilities] = [classic.api, classic.provider, classic.limit, classic.capabilities].map(
    fields,
  )
  const npm = text(own?.npm ?? api?.npm) || providerNpm
  const baseURL = text(own?.api ?? api?.url)
  const kinds = (side: "input" | "output"): string[] | undefined =>
    capabilities?.[side]
      ? MODALITIES.filter((kind) => fields(capabilities[side])[kind])
      : texts(fields(classic.modalities)[side])

  Object.assign(
    model,
    defined({ modelID: text(api?.id ?? classic.id), name: text(classic.name), family: text(classic.family) }),
  )
  if (npm !== providerNpm) model.package = toPackageSetting(npm)
  if (baseURL) model.settings = { ...model.settings, baseURL }
  if (classic.status === "deprecated") model.enabled = false
  if (classic.headers) model.headers = { ...model.headers, ...textFields(classic.headers) }
  if (classic.cost) model.cost = [toCost(fields(classic.cost))]
  const reasoningField = text(fields(classic.interleaved ?? capabilities?.interleaved).field)
  if (reasoningField) model.compatibility = { ...model.compatibility, reasoningField }
  const limits = { context: count(limit?.context), input: count(limit?.input), output: count(limit?.output) }
  model.limit = { ...model.limit, ...(defined(limits) as ModelInfo["limit"]) }
  const can = {
    tools: flag(classic.tool_call ?? capabilities?.toolcall),
    temperature: flag(classic.temperature ?? capabilities?.temperature),
    input: kinds("input"),
    output: kinds("output"),
  }
  model.capabilities = { ...model.capabilities, ...(defined(can) as ModelInfo["capabilities"]) }
  applyRequestOptions(model, json(classic.options), npm)
  for (const [id, { disabled, ...options }] of records(classic.variants)) {
    const variant = { ...model.variants.find((known) => known.id === id), id }
    applyRequestOptions(variant, json(options), npm)
    model.variants = [...model.variants.filter((known) => known.id !== id), ...(disabled ? [] : [variant])]
  }
}

function applyRequestOptions(target: RequestOverrides, options: Fields, npm: string): void {
  for (const [key, value] of Object.entries(options)) {
    const place = npm === "@ai-sdk/openai-compatible" && !CLIENT_OPTIONS.includes(key) ? "body" : "settings"
    target[place] = merged(target[place] ?? {}, { [key]: value })
  }
}

function toCost({ input, output, cache, cache_read, cache_write }: Fields): ModelInfo["cost"][number] {
  const { read = cache_read, write = cache_write } = fields(cache)
  const price = (value: unknown): number => amount(value) ?? 0
  return { input: price(input), output: price(output), cache: { read: price(read), write: price(write) } }
}

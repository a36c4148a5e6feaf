import type { Config } from "@opencode-ai/plugin"
import type { Guest } from "../guest.ts"
import { type Interest, interestOf } from "./resolve.ts"
import type { PromiseV2Host, ProviderRequest } from "./types.ts"

/** What hosts use for a provider that names no package. */
const DEFAULT_PACKAGE = "@ai-sdk/openai-compatible"

/** A model of the user's config that a plugin's hooks act on. */
export interface Claim extends ProviderRequest {
  interest: Exclude<Interest, "none">
}

/** Every model that a classic config declares, as a request for its provider. */
export function modelsIn(config: Pick<Config, "provider">): ProviderRequest[] {
  return Object.entries(config.provider ?? {}).flatMap(([providerID, provider]) =>
    Object.entries(provider?.models ?? {}).map(([modelID, model]): ProviderRequest => {
      const name = model?.provider?.npm ?? provider.npm ?? DEFAULT_PACKAGE
      const api = { id: model?.id ?? modelID, type: "aisdk", package: name, url: provider.api } as const
      const known = { api, name: model?.name ?? modelID, ...(model?.limit && { limit: model.limit }) }
      return { providerID, modelID, package: name, options: provider.options, model: known }
    }),
  )
}

export async function claimsOf(host: PromiseV2Host, models: ProviderRequest[]): Promise<Claim[]> {
  const tried = await Promise.all(models.map(async (model) => ({ ...model, interest: await interestOf(host, model) })))
  return tried.filter((model): model is Claim => model.interest !== "none")
}

export function reportNoModel(guest: Guest): void {
  const message = "serves none of the models in the config; declare its provider there, with the models to use"
  guest.report.note("promise-v2-no-model", message)
}

export function reportBuiltIn(guest: Guest, { providerID, package: name }: ProviderRequest): void {
  const message = `its aisdk hooks do not run for "${providerID}": they build on ${name}, which only the host can load`
  guest.report.problem(`promise-v2-built-in:${providerID}`, message)
}

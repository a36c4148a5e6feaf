import type { Guest } from "../guest.ts"
import { adoptModel, adoptProvider } from "../provider/index.ts"
import { npmOf, routeThroughAisdk } from "../v2/aisdk.ts"
import type { Context, ModelInfo } from "../v2/context.ts"
import { createPromiseV2Host } from "./kit.ts"
import { type Interest, interestOf, modelOf } from "./resolve.ts"
import type { Events, Options, PromiseV2Plugin, ProviderRequest } from "./types.ts"

/** Stands for the provider of a model that a `language` hook supplies. Given none, the host would install a package. */
const NO_SDK = Object.freeze({})

/** OpenCode 2.x has the same two hooks, but runs them only for models that are not on one of its own clients. */
export async function setupOnV2(plugin: PromiseV2Plugin, guest: Guest, context: Context): Promise<() => Promise<void>> {
  const host = createPromiseV2Host()
  await host.register(plugin, context.options)
  const interests = new Map<string, Interest>()
  const keyOf = (model: ModelInfo): string => `${model.providerID}/${model.id}`

  /** The user's providers are not visible during `setup`. A prompt waits for this before its model is chosen. */
  async function survey(): Promise<ModelInfo[]> {
    const { data: models } = await context.model.list()
    const untried = models.filter((model) => !interests.has(keyOf(model)))
    const found = await Promise.all(untried.map((model) => interestOf(host, requestOf(model, model.settings))))
    for (const [at, model] of untried.entries()) interests.set(keyOf(model), found[at] ?? "none")
    if (found.some((interest) => interest !== "none")) await context.model.reload()
    return models
  }

  /** The host keeps one provider for all the models that share a package, so a placeholder must do for each. */
  async function needsNoSdk({ providerID, package: name }: ModelInfo): Promise<boolean> {
    const sharing = (await survey()).filter((model) => model.providerID === providerID && model.package === name)
    return sharing.length > 0 && sharing.every((model) => interests.get(keyOf(model)) === "supplies")
  }

  await context.session.hook("prompt", survey)
  await routeThroughAisdk(context, {
    claims: (model) => (interests.get(keyOf(model)) ?? "none") !== "none",
    async sdk(event, npm) {
      const shown: Events["sdk"] = { ...event, model: modelOf(requestOf(event.model)), package: npm }
      await host.emit("sdk", shown)
      if (shown.sdk !== event.sdk) event.sdk = adoptProvider(shown.sdk, guest)
      else if (!event.sdk && (await needsNoSdk(event.model))) event.sdk = NO_SDK
    },
    async language(event) {
      const sdk = event.sdk === NO_SDK ? undefined : event.sdk
      const shown = { ...event, model: modelOf(requestOf(event.model)), sdk } as Events["language"]
      await host.emit("language", shown)
      if (shown.language !== event.language) event.language = adoptModel(shown.language, guest)
    },
  })
  return host.dispose
}

function requestOf(model: ModelInfo, options?: Options): ProviderRequest {
  const name = npmOf(model.package)
  const api = { id: model.modelID, type: "aisdk", package: name, settings: model.settings } as const
  const request = { headers: model.headers ?? {}, body: model.body ?? {} }
  return { providerID: model.providerID, modelID: model.id, package: name, options, model: { ...model, api, request } }
}

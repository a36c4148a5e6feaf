import type { Guest } from "../guest.ts"
import { adoptModel, adoptProvider } from "../provider/index.ts"
import type { Model } from "../provider/types.ts"
import type { Context, ModelInfo } from "../v2/context.ts"
import { createPromiseV2Host } from "./kit.ts"
import { interestOf, modelOf } from "./resolve.ts"
import type { Events, PromiseV2Plugin, ProviderRequest } from "./types.ts"

/** Stands for the provider of a model that a `language` hook supplies. Given none, the host would install a package. */
const NO_SDK = Object.freeze({})

/** OpenCode 2.x has the same two hooks under another spelling, and describes a model differently. */
export async function setupOnV2(plugin: PromiseV2Plugin, guest: Guest, context: Context): Promise<() => Promise<void>> {
  const host = createPromiseV2Host()
  await host.register(plugin, context.options)

  await context.aisdk.hook("sdk", async (event) => {
    const request = requestOf(event.model, event.options)
    const shown: Events["sdk"] = { ...event, model: modelOf(request), package: request.package }
    await host.emit("sdk", shown)
    if (shown.sdk !== event.sdk) event.sdk = adoptProvider(shown.sdk, guest)
    else if (!event.sdk && (await interestOf(host, request)) === "supplies") event.sdk = NO_SDK
  })

  await context.aisdk.hook("language", async (event) => {
    const model = modelOf(requestOf(event.model, event.options))
    const shown = { ...event, model, sdk: event.sdk === NO_SDK ? undefined : event.sdk } as Events["language"]
    await host.emit("language", shown)
    if (shown.language !== event.language) event.language = adoptModel(shown.language as Model, guest)
  })
  return host.dispose
}

function requestOf(model: ModelInfo, options: ProviderRequest["options"]): ProviderRequest {
  const name = model.package?.replace(/^aisdk:/, "") ?? ""
  const api = { id: model.modelID, type: "aisdk", package: name, settings: model.settings } as const
  const request = { headers: model.headers ?? {}, body: model.body ?? {} }
  return { providerID: model.providerID, modelID: model.id, package: name, options, model: { ...model, api, request } }
}

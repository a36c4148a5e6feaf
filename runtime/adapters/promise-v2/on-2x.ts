import pLimit from "p-limit"
import { routeThroughAisdk, toNpmName } from "../../opencode2/aisdk.ts"
import type { Context, ModelInfo } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { workIn } from "../../process/project-cwd.ts"
import type { Fields } from "../../util/plain.ts"
import { inProject } from "../provider/in-project.ts"
import { adoptModel, adoptProvider } from "../provider/index.ts"
import { createPromiseV2Host } from "./host.ts"
import { toModel } from "./resolve.ts"
import { type Emitter, register } from "./time-limit.ts"
import { chooseHooks, findInterests, type Interest } from "./trial.ts"
import type { Events, HostDomains, PromiseV2Plugin, ProviderRequest } from "./types.ts"

/** Stands for the provider of a model that a `language` hook supplies. Given none, the host would install a package. */
const NO_SDK = Object.freeze({})

/** OpenCode 2.x has the same two hooks, but runs them only for models that are not on one of its own clients. */
export async function setupPromiseV2(
  promisePlugin: PromiseV2Plugin,
  plugin: PluginContext,
  context: Context,
  domains: HostDomains,
): Promise<() => Promise<void>> {
  const host = createPromiseV2Host(domains)
  const run = workIn(context.location.directory)
  await run(() => register(host, promisePlugin, context.options, plugin.report))
  const interests = new Map<string, Interest | undefined>()
  const toKey = (model: ModelInfo): string => `${model.providerID}/${model.id}`
  const isActedOn = (interest?: Interest): boolean => interest === "supplies" || interest === "extends"
  const inTurn = pLimit(1)

  /** The user's providers are not visible during `setup`. A prompt waits for this before its model is chosen. */
  function tryModels(): Promise<ModelInfo[]> {
    return inTurn(async () => {
      const { data: models } = await context.model.list()
      const untried = models.filter((model) => !interests.has(toKey(model)))
      const requests = untried.map((model) => toRequest(model, model.settings))
      const found = await run(() => findInterests(host, requests, plugin.report))
      for (const [at, model] of untried.entries()) interests.set(toKey(model), found[at])
      if (found.some(isActedOn)) await context.model.reload()
      return models
    })
  }

  /** The host keeps one provider for all the models that share a package, so a placeholder must do for each. */
  async function needsNoSdk({ providerID, package: name }: ModelInfo): Promise<boolean> {
    const sharing = (await tryModels()).filter((model) => model.providerID === providerID && model.package === name)
    return sharing.length > 0 && sharing.every((model) => interests.get(toKey(model)) === "supplies")
  }

  /** The host calls the hooks for every model that is not on its own clients, the user's included. */
  async function findHooks(model: ModelInfo): Promise<Emitter> {
    if (!interests.has(toKey(model))) await tryModels()
    return chooseHooks(interests.get(toKey(model)), host, plugin.report)
  }

  await context.session.hook("prompt", tryModels)
  await routeThroughAisdk(context, {
    claims: (model) => isActedOn(interests.get(toKey(model))),
    async sdk(event, npm) {
      const shown: Events["sdk"] = { ...event, model: toModel(toRequest(event.model)), package: npm }
      const hooks = await findHooks(event.model)
      await run(() => hooks.emit("sdk", shown))
      if (shown.sdk !== event.sdk) event.sdk = inProject(adoptProvider(shown.sdk, plugin), run)
      else if (!event.sdk && (await needsNoSdk(event.model))) event.sdk = NO_SDK
    },
    async language(event) {
      const sdk = event.sdk === NO_SDK ? undefined : event.sdk
      const shown = { ...event, model: toModel(toRequest(event.model)), sdk } as Events["language"]
      const hooks = await findHooks(event.model)
      await run(() => hooks.emit("language", shown))
      if (shown.language !== event.language) event.language = inProject(adoptModel(shown.language, plugin), run)
    },
  })
  return () => run(host.dispose)
}

function toRequest(model: ModelInfo, options?: Fields): ProviderRequest {
  const name = toNpmName(model.package)
  const api = { id: model.modelID, type: "aisdk", package: name, settings: model.settings } as const
  const request = { headers: model.headers ?? {}, body: model.body ?? {} }
  const variants = model.variants.map((variant) => ({ headers: {}, body: {}, ...variant }))
  const known = { ...model, api, request, variants }
  return { providerID: model.providerID, modelID: model.id, package: name, options, model: known }
}

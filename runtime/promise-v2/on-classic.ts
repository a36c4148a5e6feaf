import { existsSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { Config, Plugin } from "@opencode-ai/plugin"
import { messageOf, OcpError } from "../../profiles/error.ts"
import { foldersOf } from "../../profiles/folders.ts"
import type { Guest } from "../guest.ts"
import { adoptModel, factoryOf } from "../provider/index.ts"
import { standIn } from "../provider/stand-in.ts"
import type { Model } from "../provider/types.ts"
import { shared } from "../shared.ts"
import { claimsOf, modelsIn, reportBuiltIn, reportNoModel } from "./claims.ts"
import { createPromiseV2Host } from "./kit.ts"
import { resolveWith } from "./resolve.ts"
import type { Options, PromiseV2Host, PromiseV2Plugin, ProviderRequest } from "./types.ts"

/** The provider option that tells the stand-in whose models it serves. A host gives a factory nothing else. */
const ROUTE = "ocpRoute"

/** One provider of one project, with the Promise v2 plugins that act on it, in the host's order. */
interface Route {
  config: Config
  /** As the config had them before any was rerouted. */
  models: ProviderRequest[]
  hosts: PromiseV2Host[]
  guest: Guest
}

const routes = shared("promise-v2.routes", () => new Map<unknown, Route>())
const declared = shared("promise-v2.declared", () => new WeakMap<Config, ProviderRequest[]>())

/** No classic host runs `aisdk` hooks for a prompt, so the models that they act on are given a provider that does. */
export function serveOnClassic(plugin: PromiseV2Plugin, guest: Guest): Plugin {
  return async ({ directory }, options) => {
    const host = createPromiseV2Host()
    await host.register(plugin, options)
    return { config: (config) => reroute(config, directory, host, guest), ...cleanupOf(host, guest) }
  }
}

function cleanupOf(host: PromiseV2Host, guest: Guest): { dispose?: () => Promise<void> } {
  return guest.host.hooks.missing.includes("dispose") ? {} : { dispose: host.dispose }
}

async function reroute(config: Config, directory: string, host: PromiseV2Host, guest: Guest): Promise<void> {
  const models = declared.get(config) ?? modelsIn(config)
  declared.set(config, models)
  const claims = await claimsOf(host, models)
  if (!claims.length) reportNoModel(guest)
  for (const claim of claims) {
    const key = JSON.stringify([directory, claim.providerID])
    const known = routes.get(key)
    const route = known?.config === config ? known : { config, models: [], hosts: [], guest }
    const isRouted = route.models.some((model) => model.modelID === claim.modelID)
    const provider = config.provider?.[claim.providerID]
    if (claim.interest === "extends" && !isRouted && !locate(claim.package, guest)) reportBuiltIn(guest, claim)
    else if (provider?.models) {
      if (!isRouted) route.models.push(claim)
      if (!route.hosts.includes(host)) route.hosts.push(host)
      routes.set(key, route)
      const model = provider.models[claim.modelID]
      const npm = standIn(guest.host, "promise-v2", async () => createRouted)
      provider.models[claim.modelID] = { ...model, provider: { ...model?.provider, npm } }
      provider.options = { ...provider.options, [ROUTE]: key }
    }
  }
}

function createRouted({ [ROUTE]: key, ...options }: Options): { languageModel(id: string): Model } {
  return {
    languageModel(id) {
      const route = routes.get(key)
      const request = route?.models.find((model) => model.model?.api?.id === id)
      if (!route || !request) throw notServed(`${options.name}/${id}`)
      return deferred(request, () => resolve(route, { ...request, options }))
    },
  }
}

async function resolve({ hosts, guest }: Route, request: ProviderRequest): Promise<Model> {
  const name = `${request.providerID}/${request.modelID}`
  try {
    const { language } = await resolveWith(hosts, request, async (options) => {
      const url = locate(request.package, guest)
      const create = url && factoryOf(await import(url))
      return typeof create === "function" ? create(options) : undefined
    })
    if (!language) throw notServed(name)
    return adoptModel(language, guest)
  } catch (error) {
    // MiMo retries a failed request without a word.
    guest.report.problem(`promise-v2-model:${name}`, `could not provide ${name}: ${messageOf(error)}`)
    throw error
  }
}

/** A host wants its model at once, and hooks are asynchronous. A failed attempt is made again by the next request. */
function deferred({ providerID, modelID, model }: ProviderRequest, load: () => Promise<Model>): Model {
  let loading: Promise<Model> | undefined
  const loaded = (): Promise<Model> => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined
      throw error
    })
    return loading
  }
  return {
    specificationVersion: "v3",
    provider: providerID,
    modelId: model?.api?.id ?? modelID,
    get supportedUrls() {
      return loaded().then(
        (language) => language.supportedUrls ?? {},
        () => ({}),
      )
    },
    doStream: async (options) => (await loaded()).doStream(options),
    doGenerate: async (options) => (await loaded()).doGenerate(options),
  }
}

/** The URL of a provider that is on disk: a file, the plugin's own package or dependency, or one in the host's cache. */
function locate(spec: string, guest: Guest): string | undefined {
  if (spec.startsWith("file://")) return spec
  const { Bun } = globalThis as { Bun?: { resolveSync(name: string, from: string): string } }
  const name = spec.replace(/(?<=.)@.*/, "")
  const cached = path.join(foldersOf(guest.host).cache, guest.host.cache.folder, spec)
  const trees = [cached, guest.root, guest.root.replace(/[\\/]node_modules[\\/](?!.*node_modules).*/, "")]
  const tree = trees.find((folder) => existsSync(path.join(folder, "node_modules", name, "package.json")))
  return tree && Bun && pathToFileURL(Bun.resolveSync(name, tree)).href
}

function notServed(name: string): OcpError {
  const hint = "The plugin's aisdk hooks must set event.sdk or event.language for it."
  return new OcpError("OCP_NO_MODEL", `No Promise v2 plugin supplied the model ${name}. ${hint}`, hint)
}

import { existsSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { Config, Plugin } from "@opencode-ai/plugin"
import { getMessage, OcpError } from "../../../profiles/error.ts"
import { locateFolders } from "../../../profiles/folders.ts"
import { splitSpec } from "../../config/spec.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { shared } from "../../process/shared-state.ts"
import type { Fields } from "../../util/plain.ts"
import { adoptModel, findFactory } from "../provider/index.ts"
import { findOriginal, writeStandIn } from "../provider/stand-in.ts"
import type { Model } from "../provider/types.ts"
import { createPromiseV2Host } from "./host.ts"
import { resolveWith } from "./resolve.ts"
import { type Emitter, register } from "./time-limit.ts"
import { chooseHooks, DEFAULT_PACKAGE, findInterests } from "./trial.ts"
import type { HostDomains, PromiseV2Host, PromiseV2Plugin, ProviderRequest } from "./types.ts"

/** The provider option that tells the stand-in which project it serves. A host gives a factory nothing else. */
const ROUTE = "ocpRoute"

/** The Promise v2 plugins of one project, in the host's order. They all act on each model that one of them claims. */
interface Project {
  config: Config
  /** For each plugin, its hooks as they are to run for a model. */
  plugins: ((model: ProviderRequest) => Emitter)[]
  /** The config's models, as they were before any was rerouted. */
  models: ProviderRequest[]
  claimants: Map<ProviderRequest, PluginContext>
}

const projects = shared("promise-v2.projects.2", () => new Map<string, Project>())

/** No classic host runs `aisdk` hooks for a prompt, so the models that they act on are given a provider that does. */
export function serveOnClassic(promisePlugin: PromiseV2Plugin, plugin: PluginContext, domains?: HostDomains): Plugin {
  return async ({ directory }, options) => {
    const host = createPromiseV2Host(domains)
    await register(host, promisePlugin, options, plugin.report)
    return { config: (config) => claimModels(config, directory, host, plugin), dispose: host.dispose }
  }
}

async function claimModels(
  config: Config,
  directory: string,
  host: PromiseV2Host,
  plugin: PluginContext,
): Promise<void> {
  const known = projects.get(directory)
  const project = known?.config === config ? known : readProject(config)
  projects.set(directory, project)
  const interests = await findInterests(host, project.models, plugin.report)
  project.plugins.push((model) => chooseHooks(interests[project.models.indexOf(model)], host, plugin.report))
  if (host.hasHooks() && interests.every((interest) => interest === "none")) {
    const message = "serves none of the config's models; declare its provider and models there"
    plugin.report.problem("promise-v2-no-model", message)
  }
  for (const [at, model] of project.models.entries()) {
    if (interests[at] === "none" || interests[at] === "fails" || project.claimants.has(model)) continue
    if (interests[at] === "supplies" || locate(model.package, plugin)) {
      project.claimants.set(model, plugin)
      reroute(config, model, directory, plugin)
    } else {
      const message = `its aisdk hooks do not run for "${model.providerID}": only the host can load ${model.package}`
      plugin.report.problem(`promise-v2-built-in:${model.providerID}`, message)
    }
  }
}

function readProject(config: Config): Project {
  const models = Object.entries(config.provider ?? {}).flatMap(([providerID, provider]) =>
    Object.entries(provider?.models ?? {}).map(([modelID, model]): ProviderRequest => {
      const name = findOriginal(model?.provider?.npm ?? provider.npm ?? DEFAULT_PACKAGE)
      const api = { id: model?.id ?? modelID, type: "aisdk", package: name, url: provider.api } as const
      const known = { api, name: model?.name ?? modelID, ...(model?.limit && { limit: model.limit }) }
      return { providerID, modelID, package: name, options: provider.options, model: known }
    }),
  )
  return { config, plugins: [], models, claimants: new Map() }
}

/**
 * Only this model moves: the provider's others stay on the package that they had. Objects are replaced, not edited,
 * since a host shares those of its global config between projects, and keeps them when it reloads one.
 */
function reroute(config: Config, request: ProviderRequest, directory: string, plugin: PluginContext): void {
  const { providerID, modelID } = request
  const provider = config.provider?.[providerID]
  const model = provider?.models?.[modelID]
  // A host asks a provider for a model by its API id, which two models can share, so each gets a provider of its own.
  const create = ({ [ROUTE]: project, ...options }: Fields) => ({
    languageModel: () => createModel(projects.get(String(project)), request, options),
  })
  const npm = writeStandIn(plugin.host, `promise-v2.2 ${providerID}/${modelID}`, async () => create)
  const models = { ...provider?.models, [modelID]: { ...model, provider: { ...model?.provider, npm } } }
  const options = { ...provider?.options, [ROUTE]: directory }
  config.provider = { ...config.provider, [providerID]: { ...provider, models, options } }
}

function createModel(project: Project | undefined, { providerID, modelID }: ProviderRequest, options: Fields): Model {
  const request = project?.models.find((each) => each.providerID === providerID && each.modelID === modelID)
  const plugin = request && project?.claimants.get(request)
  if (!project || !plugin) throw notServed(`${providerID}/${modelID}`)
  const hosts = project.plugins.map((hooksOn) => hooksOn(request))
  return deferModel(request, () => resolve(hosts, { ...request, options }, plugin))
}

async function resolve(hosts: Emitter[], request: ProviderRequest, plugin: PluginContext): Promise<Model> {
  const name = `${request.providerID}/${request.modelID}`
  try {
    const { language } = await resolveWith(hosts, request, async (options) => {
      const url = locate(request.package, plugin)
      const create = url && findFactory(await import(url))
      return typeof create === "function" ? create(options) : undefined
    })
    if (!language) throw notServed(name)
    return adoptModel(language, plugin)
  } catch (error) {
    // MiMo retries a failed request without a word.
    plugin.report.problem(`promise-v2-model:${name}`, `could not provide ${name}: ${getMessage(error)}`)
    throw error
  }
}

/** A host wants its model at once, and hooks are asynchronous. A failed attempt is made again by the next request. */
function deferModel({ providerID, modelID, model }: ProviderRequest, load: () => Promise<Model>): Model {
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
function locate(spec: string, plugin: PluginContext): string | undefined {
  if (spec.startsWith("file://")) return spec
  const { Bun } = globalThis as { Bun?: { resolveSync(name: string, from: string): string } }
  const { name = spec } = splitSpec(spec)
  const cached = path.join(locateFolders(plugin.host).cache, plugin.host.cache.folder, spec)
  const trees = [cached, plugin.root, plugin.root.replace(/[\\/]node_modules[\\/](?!.*node_modules).*/, "")]
  const tree = trees.find((folder) => existsSync(path.join(folder, "node_modules", name, "package.json")))
  return tree && Bun && pathToFileURL(Bun.resolveSync(name, tree)).href
}

function notServed(name: string): OcpError {
  const hint = "The plugin's aisdk hooks must set event.sdk or event.language for it."
  return new OcpError("OCP_NO_MODEL", `No Promise v2 plugin supplied the model ${name}. ${hint}`, hint)
}

// The domains of Promise v2 beside `aisdk`. They are an earlier form of those of 2.x, so a 2.x context serves them: the
// host's own on OpenCode 2.x, and OCP's on a classic host.

import type { Hooks, Plugin } from "@opencode-ai/plugin"
import { once } from "es-toolkit/function"
import type { Context } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { mergeHooks } from "../../plugin/merge-hooks.ts"
import type { Definition } from "../../plugin/read-module.ts"
import { setupPromiseV2 } from "../promise-v2/on-2x.ts"
import { serveOnClassic } from "../promise-v2/on-classic.ts"
import { alsoInSecondLoader } from "../promise-v2/second-loader.ts"
import type { HostDomains, PromiseV2Plugin } from "../promise-v2/types.ts"
import { createEffects, type Effects, toPromisePlugin } from "./effects.ts"
import { INTEGRATION_OUTLINE, toIntegrationDraft } from "./logins.ts"
import { AGENT_OUTLINE, CATALOG_OUTLINE, type DefaultModel, toAgentDraft, toCatalogDraft } from "./records.ts"
import { createSettings } from "./settings.ts"
import { createDomain } from "./transforms.ts"

/** A Promise v2 plugin of either flavour as a classic plugin function written for OpenCode 1.x. */
export function servePromiseV2(definition: Definition, plugin: PluginContext): Plugin {
  const effects = createEffects(plugin)
  const own = readPlugin(definition, effects)
  // The second loader runs an Effect plugin by itself.
  const promisePlugin = plugin.host.reference && definition.setup ? alsoInSecondLoader(own, plugin) : own
  return async (input, options) => {
    // The 2.x adapter is loaded for the first call that needs it, and its `setup` lasts as long as the plugin's.
    const [context, ended] = [Promise.withResolvers<Context>(), Promise.withResolvers<unknown>()]
    let served: Promise<Hooks> | undefined
    function setup(given: Context): Promise<unknown> {
      context.resolve(given)
      return ended.promise
    }
    const open = once(() => {
      served = import("../2x-on-classic/index.ts").then(({ serveV2 }) => serveV2({ id: own.id, setup }, plugin)(input))
      served.catch(context.reject)
      return context.promise
    })
    const { domains, hooks } = createDomains(plugin, effects, open)
    // With a cleanup, the 2.x adapter stops before the plugin's registrations are withdrawn.
    const aisdk = await serveOnClassic(
      promisePlugin,
      plugin,
      domains,
    )(input, options).finally(() => ended.resolve(() => {}))
    // The `aisdk` hooks come last, so that they find the models that the catalog has added to the config.
    return mergeHooks([(await served) ?? {}, hooks(), aisdk])
  }
}

/** The same as the `setup` of a 2.x plugin. */
export async function setupOn2x(
  definition: Definition,
  plugin: PluginContext,
  context: Context,
): Promise<() => unknown> {
  const effects = createEffects(plugin)
  const { domains, hooks } = createDomains(plugin, effects, async () => context)
  const cleanup = await setupPromiseV2(readPlugin(definition, effects), plugin, context, domains)
  const classic = hooks()
  if (!classic.config) return cleanup
  const close = await (await import("../classic-on-2x/index.ts")).setupClassic([async () => classic], plugin, context)
  return () => close().finally(cleanup)
}

function readPlugin(definition: Definition, effects: Effects): PromiseV2Plugin {
  return definition.setup ? (definition as PromiseV2Plugin) : toPromisePlugin(definition, effects)
}

function createDomains(
  plugin: PluginContext,
  effects: Effects,
  open: () => Promise<Context>,
): { domains: HostDomains; hooks(): Hooks } {
  const { report } = plugin
  const { domains: declared, hooks } = createSettings(plugin, open)
  const chosen: { model?: DefaultModel } = {}
  const openCatalog = once(async () => {
    const { provider, model } = await open()
    await model.transform((editor) => chosen.model && editor.default.set(chosen.model.providerID, chosen.model.modelID))
    return provider
  })
  const openLogins = async (): Promise<Context["integration"]> => (await open()).integration
  const connection = {
    active: async (id: string) => (await openLogins()).connection.active(id),
    resolve: async (found: unknown) => (await openLogins()).connection.resolve(found as never),
  } as HostDomains["integration"]["connection"]

  const agent = createDomain("agent", AGENT_OUTLINE, toAgentDraft, async () => (await open()).agent, report)
  const catalog = createDomain(
    "catalog",
    CATALOG_OUTLINE,
    (editor) => toCatalogDraft(editor, chosen),
    openCatalog,
    report,
  )
  const logins = createDomain(
    "integration",
    INTEGRATION_OUTLINE,
    (editor) => toIntegrationDraft(editor, effects),
    openLogins,
    report,
  )
  return { domains: { ...declared, agent, catalog, integration: { ...logins, connection } }, hooks }
}

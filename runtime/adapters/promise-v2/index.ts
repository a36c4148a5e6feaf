import type { Plugin } from "@opencode-ai/plugin"
import type { Context } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import type { Definition } from "../../plugin/read-module.ts"
import { setupOnV2 } from "./on-2x.ts"
import { serveOnClassic } from "./on-classic.ts"
import { leavingDomainsToHost } from "./second-loader.ts"
import type { PromiseV2Plugin } from "./types.ts"

/** A Promise v2 plugin as a classic plugin function written for OpenCode 1.x. */
export function servePromiseV2(definition: Definition, plugin: PluginContext): Plugin {
  const promisePlugin = definition as PromiseV2Plugin
  return serveOnClassic(plugin.host.reference ? leavingDomainsToHost(promisePlugin, plugin) : promisePlugin, plugin)
}

/** The 2.x `setup` of a Promise v2 plugin. */
export async function setupPromiseV2(
  definition: Definition,
  plugin: PluginContext,
  context: unknown,
): Promise<unknown> {
  return setupOnV2(definition as PromiseV2Plugin, plugin, context as Context)
}

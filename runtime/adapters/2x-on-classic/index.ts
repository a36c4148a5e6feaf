import type { Plugin } from "@opencode-ai/plugin"
import type { PluginContext } from "../../plugin/context.ts"
import { mergeHooks } from "../../plugin/merge-hooks.ts"
import type { Definition } from "../../plugin/read-module.ts"
import { swallow } from "../../report/trace.ts"
import { createLogins } from "./auth/index.ts"
import { createPrompts } from "./client/prompts.ts"
import { createConfigHooks } from "./config/index.ts"
import { createAdapterContext } from "./context.ts"
import { createGuidance } from "./domains/guidance.ts"
import { createWebSearch } from "./domains/websearch.ts"
import { createEvents } from "./events/index.ts"
import { createAisdkHooks } from "./hooks/aisdk.ts"
import { createToolHooks } from "./hooks/calls.ts"
import { createCommandHooks } from "./hooks/commands.ts"
import { createHttpHooks } from "./hooks/http.ts"
import { createPermissionHooks } from "./hooks/permission.ts"
import { createPromptHooks } from "./hooks/prompt.ts"
import { createRequestHooks } from "./hooks/request.ts"
import { createShellHooks } from "./hooks/shell.ts"
import { createTools } from "./hooks/tools.ts"
import { createContext } from "./input.ts"

/**
 * A 2.x plugin as a classic plugin function written for OpenCode 1.x. Its `setup` runs first, and what it has
 * registered by then decides which classic hooks are returned.
 */
export function serveV2(definition: Definition, plugin: PluginContext): Plugin {
  return async (input, options) => {
    const adapter = createAdapterContext(definition.id ?? plugin.name, plugin, input)
    const { registry, peers } = adapter
    const tools = createTools(adapter)
    const prompts = createPrompts(adapter)
    const events = createEvents(adapter)
    const logins = createLogins(adapter)
    const guidance = createGuidance(adapter)
    const websearch = createWebSearch(adapter)
    const context = createContext(adapter, { tools, prompts, events, logins, guidance, websearch }, options ?? {})
    peers.plugins.add(adapter)

    let cleanup: unknown
    const dispose = async (): Promise<void> => {
      registry.close()
      peers.plugins.delete(adapter)
      events.close()
      if (typeof cleanup === "function") await cleanup()
    }
    try {
      cleanup = definition.setup
        ? await definition.setup(context as never)
        : await (await import("./effect/run.ts")).runEffectPlugin(definition, context, plugin)
      adapter.start()
      guidance.start()
      return mergeHooks([
        await tools.hooks(),
        createToolHooks(adapter),
        createHttpHooks(adapter),
        createRequestHooks(adapter, tools),
        await createPermissionHooks(adapter),
        await websearch.hooks(),
        createPromptHooks(adapter, prompts),
        createShellHooks(adapter),
        createCommandHooks(adapter, prompts),
        createConfigHooks(adapter),
        await createAisdkHooks(adapter),
        logins.hooks(),
        events.hooks(),
        cleanup ? { dispose } : {},
      ])
    } catch (error) {
      await dispose().catch(swallow("cleaning up after a failed setup"))
      throw error
    }
  }
}

import type { Hooks, Plugin } from "@opencode-ai/plugin"
import { opencode } from "../../../profiles/opencode.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { bindHooks, mergeHooks } from "../../plugin/merge-hooks.ts"
import { adaptClient } from "./client/index.ts"
import { type AdapterContext, AFTER, BEFORE, createAdapterContext, type HookTable } from "./context.ts"
import { eventHooks } from "./events/index.ts"
import { observerHooks } from "./events/observer.ts"
import { nativeToolHooks, toolHooks } from "./hooks/calls.ts"
import { adaptChatHooks } from "./hooks/chat.ts"
import { adaptTools } from "./hooks/tools.ts"
import { reservedConfigHooks } from "./reserved/config.ts"
import { actorHooks, childSessionHooks } from "./subagents/hooks.ts"
import { addedPathHooks } from "./workarounds/added-paths.ts"
import { backgroundEnvHooks } from "./workarounds/background-env.ts"
import { disposeHooks } from "./workarounds/dispose.ts"
import { listenToSecondEngine } from "./workarounds/events/second-engine.ts"
import { heldPromptHooks } from "./workarounds/held-prompts.ts"
import { extrasHooks } from "./workarounds/result-extras.ts"
import { SMALL_MODEL } from "./workarounds/title-hooks.ts"

/** A plugin function for a host that departs from OpenCode. */
export function withAdapter(server: Plugin, plugin: PluginContext): Plugin {
  return async (input, options) => {
    try {
      const adapter = createAdapterContext(plugin, input)
      // By descriptors, because `serverUrl` is a getter whose answer changes once the host listens.
      const client = { value: adaptClient(adapter), enumerable: true, writable: true, configurable: true }
      const shown = Object.create(Object.prototype, { ...Object.getOwnPropertyDescriptors(input), client })
      return await adaptHooks(await server(shown, options), adapter)
    } catch (error) {
      // The host would only log it, and skip the module's other plugin functions.
      plugin.report.failed(error)
      return {}
    }
  }
}

/** For a plugin that was written for this very fork. Its tool hooks gain the calls that the host keeps from them. */
export function withHiddenCalls(server: Plugin, plugin: PluginContext): Plugin {
  return async (input, options) => {
    const given = await server(input, options)
    if (!given?.[BEFORE] && !given?.[AFTER]) return given
    const hooks = bindHooks(given) as Hooks & HookTable
    Object.assign(hooks, nativeToolHooks(hooks, createAdapterContext(plugin, input)))
    // Read each time, because some plugins settle their tools only in their `config` hook.
    return Object.defineProperty(hooks, "tool", { get: () => given.tool, enumerable: true })
  }
}

/** Only the hooks that the plugin has are wrapped. */
async function adaptHooks(given: Hooks, adapter: AdapterContext): Promise<Hooks> {
  const { host } = adapter.plugin
  const hooks = bindHooks(given) as Hooks & HookTable
  reportGaps(hooks, adapter)
  Object.assign(hooks, childSessionHooks(hooks, adapter))
  adaptChatHooks(hooks, adapter)
  if (host.quirks.confinesAddedPaths) Object.assign(hooks, addedPathHooks(hooks, adapter))
  Object.assign(hooks, toolHooks(hooks, adapter), eventHooks(hooks, adapter))
  const ownTools = async (): Promise<Hooks> => (given.tool ? { tool: await adaptTools(given.tool, adapter) } : {})

  // What OCP adds runs first, so that the plugin's own hooks see its work.
  const first: object[] = adapter.sessions ? [actorHooks(hooks, adapter), observerHooks(adapter)] : []
  if (hooks.dispose && host.hooks.missing.includes("dispose")) first.push(disposeHooks(hooks.dispose, adapter))
  if (host.quirks.noReply === "held") first.push(heldPromptHooks(adapter))
  if (host.quirks.dropsToolResultExtras && (given.tool || given[AFTER])) first.push(extrasHooks)
  if (host.quirks.hidesSecondEngine) listenToSecondEngine(hooks, adapter)
  const last: object[] = []
  const { "shell.env": shellEnv }: HookTable = hooks
  if (host.quirks.backgroundSkipsShellEnv && shellEnv) last.push(backgroundEnvHooks(shellEnv, adapter))
  // Some plugins settle their tools only in their `config` hook.
  if (hooks.config) last.push({ config: async () => void Object.assign(merged, await ownTools()) })
  const tools = await ownTools()
  if (
    host.reserved &&
    (hooks.config || Object.keys(given.tool ?? {}).some((name) => adapter.carried.tools.has(name)))
  ) {
    const [before, after] = reservedConfigHooks(adapter)
    first.push(before)
    last.push(after)
  }
  const merged = mergeHooks([...first, { ...hooks, ...tools }, ...last])
  return merged
}

function reportGaps(hooks: HookTable, { plugin: { host, report } }: AdapterContext): void {
  for (const name of host.hooks.missing) {
    const isServed = name === "dispose" || (name === SMALL_MODEL && host.quirks.titleSkipsHooks)
    if (!hooks[name] || isServed || opencode.hooks.missing.includes(name)) continue
    report.problem(`hook-unsupported:${name}`, `its ${name} hook is never called`)
  }
}

import type { Hooks, Plugin, PluginInput, PluginOptions } from "@opencode-ai/plugin"
import { opencode } from "../../../profiles/opencode.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { mergeHooks } from "../../plugin/merge-hooks.ts"
import { adaptClient } from "./client/index.ts"
import { type AdapterContext, createAdapterContext, type HookTable } from "./context.ts"
import { eventHooks } from "./events/index.ts"
import { AFTER, BEFORE, nativeToolHooks, toolHooks } from "./hooks/calls.ts"
import { chatHooks } from "./hooks/chat.ts"
import { adaptTools, restoreExtras, type Tool } from "./hooks/tools.ts"
import { withOrigins } from "./workarounds/added-paths.ts"
import { backgroundEnvHooks } from "./workarounds/background-env.ts"
import { disposeHooks } from "./workarounds/dispose.ts"
import { heldPromptHooks } from "./workarounds/held-prompts.ts"

/** Starts a plugin on a host that departs from OpenCode. */
export async function runAdapted(
  server: Plugin,
  plugin: PluginContext,
  input: PluginInput,
  options?: PluginOptions,
): Promise<Hooks> {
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

/** Starts a plugin that was written for this very fork. Its tool hooks gain the calls that the host keeps from them. */
export async function runNative(
  server: Plugin,
  plugin: PluginContext,
  input: PluginInput,
  options?: PluginOptions,
): Promise<Hooks> {
  const given = await server(input, options)
  if (!given?.[BEFORE] && !given?.[AFTER]) return given
  const hooks = bound(given)
  Object.assign(hooks, nativeToolHooks(hooks, createAdapterContext(plugin, input)))
  // Read each time, because some plugins settle their tools only in their `config` hook.
  return Object.defineProperty(hooks, "tool", { get: () => given.tool, enumerable: true })
}

/** Only the hooks that the plugin has are wrapped. */
async function adaptHooks(given: Hooks, adapter: AdapterContext): Promise<Hooks> {
  const { plugin } = adapter
  const { quirks } = plugin.host
  const hooks = bound(given)
  reportGaps(hooks, adapter)
  Object.assign(hooks, chatHooks(hooks, adapter))
  if (quirks.confinesAddedPaths && hooks.config) hooks.config = withOrigins(hooks.config, adapter)
  Object.assign(hooks, toolHooks(hooks, adapter))
  Object.assign(hooks, eventHooks(hooks, adapter))

  async function ownTools(): Promise<object> {
    return given.tool ? { tool: await adaptTools(given.tool as unknown as Record<string, Tool>, adapter) } : {}
  }

  // What OCP adds runs first, so that the plugin's own hooks see its work.
  const added: object[] = []
  if (hooks.dispose && plugin.host.hooks.missing.includes("dispose")) added.push(disposeHooks(hooks.dispose, adapter))
  if (quirks.noReply === "held") added.push(heldPromptHooks(adapter))
  if (quirks.dropsToolResultExtras && (given.tool || given[AFTER])) added.push({ [AFTER]: restoreExtras })
  const last: object[] = []
  if (quirks.backgroundSkipsShellEnv && hooks["shell.env"]) last.push(backgroundEnvHooks(hooks["shell.env"], adapter))
  if (hooks.config) {
    // Some plugins settle their tools only in their `config` hook.
    last.push({ config: async () => void Object.assign(merged, await ownTools()) })
  }
  const merged = mergeHooks([...added, { ...hooks, ...(await ownTools()) }, ...last] as Hooks[])
  return merged
}

/** The plugin's hooks, with those of its prototype, each able to use `this`. */
function bound(given: Hooks): HookTable {
  const all = given as HookTable
  const names = new Set([...Object.keys(all), ...opencode.hooks.core.filter((name) => all[name])])
  // A helper that a module exports is run as a plugin too, and may return anything, such as Bun's `$`, which has no `bind`.
  const bind = (member: unknown): unknown =>
    typeof member === "function" ? Function.prototype.bind.call(member, given) : member
  return Object.fromEntries([...names].map((name) => [name, bind(all[name])])) as HookTable
}

function reportGaps(hooks: HookTable, { plugin: { host, report } }: AdapterContext): void {
  for (const name of host.hooks.missing) {
    if (!hooks[name] || name === "dispose" || opencode.hooks.missing.includes(name)) continue
    report.problem(`hook-unsupported:${name}`, `its ${name} hook is never called`)
  }
}

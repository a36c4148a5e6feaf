import type { Hooks, Plugin, PluginInput, PluginOptions } from "@opencode-ai/plugin"
import { opencode } from "../../profiles/opencode.ts"
import type { Guest } from "../guest.ts"
import { mergeHooks } from "../merge-hooks.ts"
import { withOrigins } from "./added-paths.ts"
import { chatHooks } from "./chat-hooks.ts"
import { adaptClient } from "./client.ts"
import { disposeHooks } from "./dispose.ts"
import { eventHooks } from "./events.ts"
import { heldPromptHooks } from "./held-prompts.ts"
import { adaptTools, restoreExtras, type Tool } from "./plugin-tools.ts"
import { admitGate, scriptHooks } from "./script-hooks.ts"
import { GATE } from "./script-prelude.ts"
import { createStage, type HookTable, type Stage } from "./stage.ts"
import { AFTER, BEFORE, toolHooks } from "./tool-hooks.ts"

/** Starts a plugin on a host that departs from OpenCode. Only the hooks that the plugin has are wrapped. */
export async function runAdapted(
  server: Plugin,
  guest: Guest,
  input: PluginInput,
  options?: PluginOptions,
): Promise<Hooks> {
  const stage = createStage(guest, input)
  const { names } = stage
  const { quirks } = guest.host
  // By descriptors, because `serverUrl` is a getter whose answer changes once the host listens.
  const client = { value: adaptClient(stage), enumerable: true, writable: true, configurable: true }
  const given = await server(
    Object.create(Object.prototype, { ...Object.getOwnPropertyDescriptors(input), client }),
    options,
  )

  const hooks = bound(given)
  reportGaps(hooks, stage)
  if (names.translatesTools || names.translatesAgents) Object.assign(hooks, chatHooks(hooks, stage))
  if (quirks.confinesAddedPaths && hooks.config) hooks.config = withOrigins(hooks.config, stage)
  if (names.translatesTools) Object.assign(hooks, toolHooks(hooks, stage))
  Object.assign(hooks, eventHooks(hooks, stage))
  const tool = given.tool && (await adaptTools(given.tool as unknown as Record<string, Tool>, stage))

  // What OCP adds runs first, so that the plugin's own hooks see its work.
  const added: object[] = []
  if (hooks.dispose && guest.host.hooks.missing.includes("dispose")) added.push(disposeHooks(hooks.dispose, stage))
  if (quirks.noReply === "held") added.push(heldPromptHooks(stage))
  if (quirks.dropsToolResultExtras && (tool || hooks[AFTER])) added.push({ [AFTER]: restoreExtras })
  const last: object[] = []
  if (quirks.unhookedScriptTool && (hooks[BEFORE] || hooks[AFTER])) {
    const script = scriptHooks(hooks, quirks.unhookedScriptTool, stage)
    Object.assign(hooks, script.hooks)
    if (script.gate) last.push({ tool: { [GATE]: script.gate }, config: admitGate })
  }
  return mergeHooks([...added, { ...hooks, ...(tool && { tool }) }, ...last] as Hooks[])
}

/** The plugin's hooks, with those of its prototype, each able to use `this`. */
function bound(given: Hooks): HookTable {
  const all = given as HookTable
  const names = new Set([...Object.keys(all), ...opencode.hooks.core.filter((name) => all[name])])
  return Object.fromEntries(
    [...names].map((name) => [name, typeof all[name] === "function" ? all[name].bind(given) : all[name]]),
  )
}

function reportGaps(hooks: HookTable, { guest: { host, report } }: Stage): void {
  if (host.quirks.cachesSystemPrompt && hooks["experimental.chat.system.transform"]) {
    report.note("system-prompt-cached", "its system prompt hook runs once a conversation, not at each step")
  }
  for (const name of host.hooks.missing) {
    if (!hooks[name] || name === "dispose" || opencode.hooks.missing.includes(name)) continue
    report.problem(`hook-unsupported:${name}`, `its ${name} hook is never called`)
  }
}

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
import { admitGate } from "./script-gate.ts"
import { scriptHooks } from "./script-hooks.ts"
import { GATE } from "./script-prelude.ts"
import { createStage, type HookTable, type Stage } from "./stage.ts"
import { AFTER, BEFORE, toolHooks } from "./tool-hooks.ts"

/** Starts a plugin on a host that departs from OpenCode. */
export async function runAdapted(
  server: Plugin,
  guest: Guest,
  input: PluginInput,
  options?: PluginOptions,
): Promise<Hooks> {
  try {
    const stage = createStage(guest, input)
    // By descriptors, because `serverUrl` is a getter whose answer changes once the host listens.
    const client = { value: adaptClient(stage), enumerable: true, writable: true, configurable: true }
    const shown = Object.create(Object.prototype, { ...Object.getOwnPropertyDescriptors(input), client })
    return await adaptHooks(await server(shown, options), stage)
  } catch (error) {
    // The host would only log it, and skip the module's other plugin functions.
    guest.report.failed(error)
    return {}
  }
}

/** Only the hooks that the plugin has are wrapped. */
async function adaptHooks(given: Hooks, stage: Stage): Promise<Hooks> {
  const { guest, names } = stage
  const { quirks } = guest.host
  const hooks = bound(given)
  reportGaps(hooks, stage)
  if (names.translatesTools || names.translatesAgents) Object.assign(hooks, chatHooks(hooks, stage))
  if (quirks.confinesAddedPaths && hooks.config) hooks.config = withOrigins(hooks.config, stage)
  if (names.translatesTools) Object.assign(hooks, toolHooks(hooks, stage))
  Object.assign(hooks, eventHooks(hooks, stage))

  async function toolsWith(gate: Tool | undefined): Promise<object> {
    const own = given.tool && (await adaptTools(given.tool as unknown as Record<string, Tool>, stage))
    return own || gate ? { tool: { ...own, ...(gate && { [GATE]: gate }) } } : {}
  }

  // What OCP adds runs first, so that the plugin's own hooks see its work.
  const added: object[] = []
  if (hooks.dispose && guest.host.hooks.missing.includes("dispose")) added.push(disposeHooks(hooks.dispose, stage))
  if (quirks.noReply === "held") added.push(heldPromptHooks(stage))
  if (quirks.dropsToolResultExtras && (given.tool || hooks[AFTER])) added.push({ [AFTER]: restoreExtras })
  const last: object[] = []
  let gate: Tool | undefined
  if (quirks.unhookedScriptTool && (hooks[BEFORE] || hooks[AFTER])) {
    const script = scriptHooks(hooks, quirks.unhookedScriptTool, stage)
    Object.assign(hooks, script.hooks)
    gate = script.gate
    if (gate) last.push({ config: admitGate })
  }
  if (hooks.config) {
    // Some plugins settle their tools only in their `config` hook.
    last.push({ config: async () => void Object.assign(merged, await toolsWith(gate)) })
  }
  const merged = mergeHooks([...added, { ...hooks, ...(await toolsWith(gate)) }, ...last] as Hooks[])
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

function reportGaps(hooks: HookTable, { guest: { host, report } }: Stage): void {
  if (host.quirks.cachesSystemPrompt && hooks["experimental.chat.system.transform"]) {
    report.note("system-prompt-cached", "its system prompt hook runs once a conversation, not at each step")
  }
  for (const name of host.hooks.missing) {
    if (!hooks[name] || name === "dispose" || opencode.hooks.missing.includes(name)) continue
    report.problem(`hook-unsupported:${name}`, `its ${name} hook is never called`)
  }
}

import type { Hooks, Plugin } from "@opencode-ai/plugin"
import type { Context } from "../../opencode2/context.ts"
import type { PluginContext } from "../../plugin/context.ts"
import { mergeHooks } from "../../plugin/merge-hooks.ts"
import { swallow } from "../../report/trace.ts"
import { type AdapterContext, createAdapterContext, type Peer } from "./context.ts"
import { serveCallHooks } from "./hooks/calls.ts"
import { serveTodos } from "./hooks/todos.ts"
import { createPluginInput } from "./input.ts"
import { listPackages, moveIfUnlisted, startPlugin } from "./start.ts"

const REQUEST_HOOKS = [
  "experimental.chat.system.transform",
  "experimental.provider.small_model",
  "chat.params",
  "chat.headers",
] as const

/** The 2.x `setup` of a package's classic plugin functions, given in the order in which they run. */
export async function setupClassic(
  servers: Plugin[],
  plugin: PluginContext,
  context: unknown,
): Promise<() => Promise<void>> {
  const adapter = createAdapterContext(context as Context, plugin)
  const input = createPluginInput(adapter)
  const { ocp: _ours, ...options } = adapter.context.options ?? {}
  const listed = listPackages(adapter)
  const started: Hooks[] = []
  for (const [index, server] of servers.entries()) {
    const start = (): Promise<Hooks> => server(input, Object.keys(options).length ? options : undefined)
    started.push(await startPlugin(adapter, index, start))
  }
  adapter.hooks = mergeHooks(started)
  adapter.onClose(() => adapter.fire("dispose"))
  const isKeptAlive = moveIfUnlisted(adapter, listed)
  await serve(adapter, started)
  return isKeptAlive ? async () => {} : adapter.close
}

/** Registers with the host only what the plugin uses, in the order in which a classic host runs it. */
async function serve(adapter: AdapterContext & Peer, started: Hooks[]): Promise<void> {
  const { hooks, plugin } = adapter
  // A part that fails is reported and costs the plugin no other, least of all its guards.
  const part = async (name: string, used: unknown, start: () => Promise<unknown>): Promise<void> => {
    if (used) await start().catch((error: unknown) => adapter.fault(name, error))
  }

  await part("terminal's environment", process.argv.includes("--service"), async () => {
    adapter.terminals = await (await import("./workarounds/terminals.ts")).followTerminals(adapter)
  })
  await part("tool hooks", true, () => serveCallHooks(adapter))
  await part("config", hooks.config, async () => (await import("./config/index.ts")).serveConfig(adapter))
  // After the config, in whose hook some plugins settle their tools.
  await part("tool", hooks.tool, async () => (await import("./hooks/tools.ts")).serveTools(adapter))
  await part("to-do tool", true, () => serveTodos(adapter))
  await part("tool.definition", hooks["tool.definition"], async () =>
    (await import("./hooks/definitions.ts")).serveDefinitions(adapter),
  )
  for (const each of started) {
    await part("auth", each.auth ?? each.provider, async () =>
      (await import("./auth/index.ts")).serveAuth(adapter, each),
    )
  }
  await part("event", hooks.event, async () => (await import("./events/index.ts")).serveEvents(adapter))
  await part("chat.message", hooks["chat.message"], async () =>
    (await import("./hooks/prompt.ts")).servePrompt(adapter),
  )
  await part("command.execute.before", hooks["command.execute.before"], async () =>
    (await import("./hooks/commands.ts")).serveCommandHook(adapter),
  )
  await part("text.complete", hooks["experimental.text.complete"], async () =>
    (await import("./hooks/text.ts")).serveTextComplete(adapter),
  )
  await part(
    "compaction hooks",
    hooks["experimental.session.compacting"] ?? hooks["experimental.compaction.autocontinue"],
    async () => (await import("./hooks/compaction.ts")).serveCompaction(adapter),
  )
  await part("messages.transform", hooks["experimental.chat.messages.transform"], async () =>
    (await import("./hooks/history.ts")).serveHistory(adapter),
  )
  await part(
    "chat hooks",
    REQUEST_HOOKS.some((name) => hooks[name]),
    async () => (await import("./hooks/request.ts")).serveRequestHooks(adapter),
  )

  for (const hook of plugin.host.hooks.missing.filter((name) => hooks[name as keyof Hooks])) {
    const message = `its ${hook} hook never runs, since this host has nothing like it`
    plugin.report.problem(`hook-unsupported:${hook}`, message)
    const event = { type: "ocp.hook.unsupported", properties: { hook, host: plugin.host.id, message } }
    void adapter.fire("event", { event }).catch(swallow("announcing an unsupported hook"))
  }
}

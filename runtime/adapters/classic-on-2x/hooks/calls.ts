import path from "node:path"
import { toClassicAction } from "../../../convert/permissions.ts"
import type { CallHook, CallHooks } from "../../../guards/call-hooks.ts"
import { withEquivalents } from "../../../guards/extra-tools.ts"
import { withRealPaths } from "../../../guards/real-paths.ts"
import type { Effect, ToolHooks } from "../../../opencode2/context.ts"
import { buildEnvironment } from "../../../process/per-project/environment.ts"
import { getProject } from "../../../process/project-cwd.ts"
import { shared } from "../../../process/shared-state.ts"
import { fields, isRecord, merged, textFields } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { serveScriptFetch } from "../workarounds/script-fetch.ts"
import { noteResults } from "./result-notes.ts"
import { serveResults } from "./results.ts"

/** The hooks around a tool call. The host fires them for the calls that a script makes inside `execute` as well. */
export async function serveCallHooks(adapter: AdapterContext): Promise<void> {
  const { context, hooks } = adapter
  const { before, after } = pickCallHooks(adapter)
  if (before) await context.tool.hook("execute.before", (call) => runBefore(before, adapter, call))
  if (after || hooks.event || hooks["experimental.chat.messages.transform"]) await noteResults(adapter)
  if (after) await serveResults(adapter, after)
  if (before || after) await serveScriptFetch(adapter, { before, after })
  if (hooks["permission.ask"]) await servePermissionAsk(adapter)
  await serveShellEnv(adapter)
}

/** On OpenCode 1.x a command gets `process.env` as the plugins have left it, and then what `shell.env` adds. */
async function serveShellEnv(adapter: AdapterContext): Promise<void> {
  const seen = shared("v2.shells.1", () => new WeakSet<object>())
  const schedule =
    adapter.hooks["shell.env"] && (await (await import("../workarounds/shell-callers.ts")).trackShellCallers(adapter))
  await adapter.context.shell.hook("create.before", async (shell) => {
    // Only the first plugin does this, or it would undo the hooks that have run.
    if (!seen.has(shell)) shell.env = buildEnvironment(getProject(adapter.directory), shell.env)
    seen.add(shell)
    await schedule?.(shell, async (caller) => {
      const output = { env: {} }
      await adapter.fire("shell.env", { cwd: path.resolve(adapter.directory, shell.cwd), ...caller }, output)
      shell.env = { ...shell.env, ...textFields(output.env) }
    })
  })
}

/** The plugin's two tool hooks, shown the paths that the host opens and the OpenCode calls that its other tools amount to. */
function pickCallHooks({ hooks, fire, plugin, directory, toolNames }: AdapterContext): CallHooks {
  const pickHook = (name: "tool.execute.before" | "tool.execute.after"): CallHook | undefined =>
    hooks[name] && ((input, output) => fire(name, input as never, output as never))
  const own = { before: pickHook("tool.execute.before"), after: pickHook("tool.execute.after") }
  const { isBuiltin } = toolNames
  return withEquivalents(withRealPaths(own, { directory, quirks: plugin.host.quirks, isBuiltin }), plugin, isBuiltin)
}

async function runBefore(
  hook: CallHook,
  { toolNames }: AdapterContext,
  call: ToolHooks["execute.before"],
): Promise<void> {
  // The host freezes the lists and records in a call, which classic plugins edit in place.
  const output = { args: merged(toolNames.classicArgs(call.tool, call.input)) }
  await hook({ tool: toolNames.classicName(call.tool), sessionID: call.sessionID, callID: call.id }, output)
  if (isRecord(call.input)) call.input = toolNames.hostArgs(call.tool, fields(output.args))
}

/** No classic host calls this hook, so serving it wakes code that can approve commands. It waits to be asked for. */
async function servePermissionAsk({ context, plugin, fire }: AdapterContext): Promise<void> {
  if (fields(context.options?.ocp).permissionAsk !== true) {
    const message = 'its permission.ask hook is off; the option { "ocp": { "permissionAsk": true } } turns it on'
    return plugin.report.note("hook-off:permission.ask", message)
  }
  await context.permission.hook("evaluate", async (request) => {
    if (request.effect !== "ask" || request.action.startsWith("ocp.")) return
    const { sessionID, resources, source } = request
    const type = toClassicAction(request.action)
    const output: { status: Effect } = { status: "ask" }
    const input = {
      id: `per_${source?.id ?? Date.now()}`,
      type,
      permission: type,
      pattern: [...resources],
      patterns: [...resources],
      title: resources.join(", "),
      sessionID,
      messageID: source?.messageID ?? "",
      callID: source?.id,
      metadata: request.metadata ?? {},
      time: { created: Date.now() },
    }
    await fire("permission.ask", input, output)
    if (output.status === "allow" || output.status === "deny") request.effect = output.status
  })
}

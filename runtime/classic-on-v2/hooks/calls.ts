import { fields, textFields } from "../../plain.ts"
import type { Effect, ToolHooks } from "../../v2/context.ts"
import { classicName, PERMISSION_ACTIONS } from "../../v2/names.ts"
import { isRecord } from "../../vocabulary.ts"
import type { Bridge } from "../bridge.ts"
import { serveResults } from "./results.ts"

/** The hooks around a tool call. The host fires them for the calls that a script makes inside `execute` as well. */
export async function serveCallHooks(bridge: Bridge): Promise<void> {
  const { context, hooks } = bridge
  if (hooks["tool.execute.before"]) await context.tool.hook("execute.before", (call) => before(bridge, call))
  if (hooks["tool.execute.after"]) await serveResults(bridge)
  if (hooks["permission.ask"]) await servePermissionAsk(bridge)
  if (!hooks["shell.env"]) return
  await context.shell.hook("create.before", async (shell) => {
    const output = { env: {} }
    await bridge.fire("shell.env", { cwd: shell.cwd }, output)
    shell.env = { ...shell.env, ...textFields(output.env) }
  })
}

async function before({ words, fire }: Bridge, call: ToolHooks["execute.before"]): Promise<void> {
  const output = { args: words.classicArgs(call.tool, call.input) }
  const input = { tool: words.classicName(call.tool), sessionID: call.sessionID, callID: call.id }
  await fire("tool.execute.before", input, output)
  if (isRecord(call.input)) call.input = words.hostArgs(call.tool, fields(output.args))
}

/** No classic host calls this hook, so serving it wakes code that can approve commands. It waits to be asked for. */
async function servePermissionAsk({ context, guest, fire }: Bridge): Promise<void> {
  if (fields(context.options?.ocp).permissionAsk !== true) {
    const message = 'its permission.ask hook is off; the option { "ocp": { "permissionAsk": true } } turns it on'
    return guest.report.note("hook-off:permission.ask", message)
  }
  await context.permission.hook("evaluate", async (request) => {
    if (request.effect !== "ask" || request.action.startsWith("ocp.")) return
    const { sessionID, resources, source } = request
    const type = classicName(PERMISSION_ACTIONS, request.action)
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

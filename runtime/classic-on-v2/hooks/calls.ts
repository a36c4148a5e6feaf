import { sameMembers } from "../../in-place.ts"
import { asText, fields, json, textFields } from "../../plain.ts"
import { subagentResult } from "../../result-texts.ts"
import type { Effect, ToolHooks } from "../../v2/context.ts"
import { classicName, PERMISSION_ACTIONS } from "../../v2/names.ts"
import { isRecord, UPSTREAM_TOOLS } from "../../vocabulary.ts"
import type { Bridge } from "../bridge.ts"
import { classicMetadata, textOf, titleOf, withText } from "../shapes/results.ts"

/** The hooks around a tool call. The host fires them for the calls that a script makes inside `execute` as well. */
export async function serveCallHooks(bridge: Bridge): Promise<void> {
  const { context, hooks } = bridge
  if (hooks["tool.execute.before"]) await context.tool.hook("execute.before", (call) => before(bridge, call))
  if (hooks["tool.execute.after"]) await context.tool.hook("execute.after", (call) => after(bridge, call))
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

async function after({ words, fire }: Bridge, call: ToolHooks["execute.after"]): Promise<void> {
  if (call.status !== "completed") return
  const { result } = call
  const tool = words.classicName(call.tool)
  const args = words.classicArgs(call.tool, call.input)
  // A result without content shows the model its structured `output`.
  const own = result.content === undefined ? asText(result.output) : textOf(result.content)
  const { shown: text, back } = tool === UPSTREAM_TOOLS.subagent ? subagentResult(own) : { shown: own, back: String }
  const metadata = classicMetadata(result.metadata)
  const title = titleOf(args, metadata)
  const output = { title, output: text, metadata: { ...metadata } }
  await fire("tool.execute.after", { tool, sessionID: call.sessionID, callID: call.id, args }, output)

  if (!sameMembers(fields(output.metadata), metadata) || output.title !== title) {
    call.result = { ...result, metadata: json({ ...output.metadata, title: output.title }) }
  }
  // A script inside `execute` reads the structured `output`, which would carry what the plugin has just removed.
  if (output.output !== text) {
    call.result = {
      content: withText(result.content, back(String(output.output ?? ""))),
      metadata: call.result.metadata ?? {},
    }
  }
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

import { isDeepStrictEqual } from "node:util"
import type { Hooks } from "@opencode-ai/plugin"
import type { Event, Message, ToolPart } from "@opencode-ai/sdk/v2"
import {
  type ClassicResult,
  fromMcpItem,
  toClassicResult,
  toContent,
  toMcpItem,
  toV2Result,
} from "../../../convert/results.ts"
import type { ToolContext } from "../../../opencode2/context.ts"
import { overwrite } from "../../../util/in-place.ts"
import { type Fields, list } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { createFailedCalls } from "../workarounds/failed-calls.ts"

type Step = Pick<ToolContext, "agent" | "messageID">

/** The tool hooks `execute.before` and `execute.after`. */
export function createToolHooks(adapter: AdapterContext): Hooks {
  const { registry, names, report, host, inputs } = adapter
  const [hasBefore, hasAfter] = [registry.has("tool.execute.before"), registry.has("tool.execute.after")]
  if (!hasBefore && !hasAfter) return {}

  // Classic tool hooks name neither agent nor message, so events supply them. A call's own event can come late.
  const steps = new Recent<string, Step>(512)
  const stepOfCall = (sessionID: string, callID: string): Step | undefined =>
    steps.get(`${sessionID} ${callID}`) ?? steps.get(sessionID)

  async function storedStep(id: string): Promise<Step> {
    const messages = await host.readMessages(id, 8)
    const info = messages.findLast(({ info }) => info.role === "assistant")?.info
    return { agent: info?.agent ?? "", messageID: info?.id ?? "" }
  }

  const before: Hooks["tool.execute.before"] = async ({ tool: name, sessionID, callID: id }, { args }) => {
    const { agent, messageID } = stepOfCall(sessionID, id) ?? (await storedStep(sessionID))
    const tool = names.id(name)
    const event = { tool, sessionID, agent, messageID, id, input: names.input(name, args) as unknown }
    inputs.asked.set(`${sessionID} ${id}`, { ...(event.input as Fields) })
    await registry.run("tool.execute.before", event)
    if (event.tool !== tool) {
      report.problem("tool-renamed", "it sends a call to another tool, which this host cannot do; the call is refused")
      throw new Error(`Call the ${names.classicName(event.tool)} tool in place of ${name}.`)
    }
    if (event.input !== args) overwrite(args, names.classicArgs(name, event.input))
  }

  const after: Hooks["tool.execute.after"] = async ({ tool: name, sessionID, callID: id, args }, output) => {
    if (!output) return
    const { agent, messageID } = stepOfCall(sessionID, id) ?? (await storedStep(sessionID))
    // For an MCP tool, a classic host passes the server's own result.
    const mcp = typeof output.output === "string" ? undefined : (output as Fields)
    const result = mcp ? { content: list(mcp.content).flatMap(fromMcpItem) } : toV2Result(name, output)
    const shown = toClassicResult(result)
    const [tool, input] = [names.id(name), inputs.run.get(`${sessionID} ${id}`) ?? names.input(name, args)]
    const event = { tool, sessionID, agent, messageID, id, input, status: "completed" as const, result }
    await registry.run("tool.execute.after", event)
    const edited = toClassicResult(event.result)
    if (!mcp) write(output, shown, edited)
    else if (!isDeepStrictEqual(toContent(edited), toContent(shown))) mcp.content = toContent(edited).map(toMcpItem)
  }

  const failed = createFailedCalls(adapter)

  function stepChanged(info: Message): void {
    if (info.role !== "assistant" || info.time.completed) return
    const step = { agent: info.agent, messageID: info.id }
    steps.set(info.sessionID, step).set(info.id, step)
  }

  function callChanged(part: ToolPart): Promise<unknown> | undefined {
    const key = `${part.sessionID} ${part.callID}`
    const step = steps.get(part.messageID)
    if (!step) return undefined
    if (part.state.status === "pending" || part.state.status === "running") return void steps.set(key, step)
    return steps.delete(key) && hasAfter ? failed.report(part, step) : undefined
  }

  return {
    ...(hasBefore && { "tool.execute.before": before }),
    ...(hasAfter && { "tool.execute.after": after, ...failed.hooks }),
    async event(input) {
      const { type, properties } = input.event as unknown as Event
      if (type === "message.updated") stepChanged(properties.info)
      else if (type === "message.part.updated" && properties.part.type === "tool") await callChanged(properties.part)
    },
  }
}

/** Only what the plugin changed is written, so an untouched result reaches the model in the host's own form. */
function write(output: ClassicResult, shown: ClassicResult, edited: ClassicResult): void {
  if (edited.output !== shown.output) output.output = edited.output
  if (edited.metadata !== shown.metadata) output.metadata = edited.metadata ?? {}
  if (edited.attachments === shown.attachments || isDeepStrictEqual(edited.attachments, shown.attachments)) return
  // A stored attachment carries ids that the host gave it, so a new one has to borrow them.
  const stored = output.attachments ?? []
  output.attachments = edited.attachments?.flatMap((file, index) =>
    stored[index] ? { ...stored[index], ...file } : [],
  )
}

import type { ToolContext as ClassicContext, ToolResult as ClassicResult, ToolDefinition } from "@opencode-ai/plugin"
import { EDIT_TOOLS, toV2Action } from "../../../convert/permissions.ts"
import { toContent } from "../../../convert/results.ts"
import type { Tool, ToolContext, ToolResult } from "../../../opencode2/context.ts"
import { avoidReserved, explainName } from "../../../plugin/reserved-names.ts"
import { asHost } from "../../../process/project-cwd.ts"
import { swallow } from "../../../report/trace.ts"
import { CLASSIC_TOOLS, createToolNames } from "../../../tools/names.ts"
import { type Fields, fields, json, merged } from "../../../util/plain.ts"
import type { AdapterContext, Peer } from "../context.ts"
import { createModelFinder } from "../shapes/models.ts"
import { toToolID } from "../shapes/names.ts"
import { readSelection } from "../shapes/sessions.ts"
import { findTopics } from "../shapes/source.ts"
import { keepTools } from "../workarounds/taken-names.ts"
import { toSchema, withoutValidation } from "./tool-schema.ts"

/** Adds the plugin's tools under their own names, for the model to call directly. */
export async function serveTools(adapter: AdapterContext & Peer): Promise<void> {
  const tools = Object.entries(adapter.hooks.tool ?? {}).flatMap(([name, definition]) => {
    try {
      return [toTool(adapter, name, definition)]
    } catch (error) {
      adapter.fault(`tool ${name}`, error)
      return []
    }
  })
  const ids = Object.keys(adapter.hooks.tool ?? {}).map((name) => [toToolID(adapter.plugin.host, name), name] as const)
  adapter.respelled = new Map(ids.filter(([id, name]) => id !== name))
  const builtins = createToolNames(adapter.plugin.host)
  await adapter.transform("tools", adapter.context.tool, (editor) => {
    for (const tool of tools) {
      // On a classic host, a plugin's `bash` or `task` takes the place of the built-in one.
      editor.remove(builtins.hostName(tool.name))
      editor.add(tool)
    }
  })
  await keepTools(adapter, tools)
  if (tools.some(({ name }) => name === CLASSIC_TOOLS.subagent))
    await (await import("./definitions.ts")).listSubagents(adapter)
}

function toTool(adapter: AdapterContext, name: string, definition: ToolDefinition): Tool {
  const hostName = avoidReserved(adapter.plugin, "tools", name)
  const description = String(definition.description ?? "")
  return {
    name: hostName,
    description: hostName === name ? description : explainName(description, name),
    input: withoutValidation(toSchema(fields(definition.args))),
    options: { codemode: false, permission: EDIT_TOOLS.includes(name) ? "edit" : toV2Action(name) },
    async execute(input, call) {
      const context = Object.defineProperties(
        createContext(adapter, call),
        Object.getOwnPropertyDescriptors(await readUnlisted(adapter, call)),
      )
      return adapter.runFor(context.sessionID, async () =>
        toResult(await definition.execute(merged(fields(input)) as never, context)),
      )
    },
  }
}

/**
 * OpenCode 1.x also gives a tool the conversation before this step, and the model. Reading those takes milliseconds, so
 * only a plugin whose code names them gets them.
 */
async function readUnlisted(adapter: AdapterContext, { sessionID, messageID }: ToolContext): Promise<Fields> {
  const topics = await adapter.once(findTopics)
  if (!topics.has("messages") && !topics.has("extra")) return {}
  const selection = await readSelection(adapter, sessionID)
  const { model } = await adapter.once(createModelFinder)(selection.model)
  const extra = { model, bypassAgentCheck: false }
  if (!topics.has("messages")) return { extra }
  const stored = await adapter.context.session.context({ sessionID })
  const earlier = stored.filter(({ id }) => id !== messageID)
  const { toClassicMessages } = await import("../../../convert/messages.ts")
  let messages: unknown
  const convert = (): unknown => (messages ??= toClassicMessages(adapter, sessionID, earlier, selection))
  return Object.defineProperty({ extra }, "messages", { get: convert, enumerable: true })
}

function createContext(
  { context, directory, worktree }: AdapterContext,
  call: ToolContext,
): ClassicContext & { callID: string } {
  const { sessionID, messageID, agent, id } = call
  return {
    sessionID,
    messageID,
    agent,
    callID: id,
    directory,
    worktree,
    // Reading `signal` tells the host that the tool stops by itself, so it is read only for a tool that does.
    get abort() {
      return call.signal
    },
    metadata: ({ title, metadata }) =>
      void asHost(() => call.progress(json({ ...metadata, title }))).catch(swallow("showing a tool's progress")),
    ask: ({ permission, patterns, always, metadata }) =>
      context.permission.assert({
        sessionID,
        agent,
        action: toV2Action(permission),
        resources: patterns,
        save: always ?? [],
        metadata: json(metadata),
        source: { type: "tool", messageID, id },
      }),
  }
}

function toResult(result: ClassicResult | undefined): ToolResult {
  if (typeof result !== "object" || result === null) return { content: String(result ?? "") }
  const { title, output, metadata, attachments } = result
  const text = typeof output === "string" ? output : JSON.stringify(output ?? result)
  // The host cuts a long result short only if it has no `truncated`, and OpenCode 1.x always does.
  const { truncated: _truncated, title: own, ...rest } = fields(metadata)
  const ocp = own === undefined ? undefined : { set: { title: own } }
  return { content: toContent({ output: text, attachments }), metadata: json({ ...rest, title, ocp }) }
}

import type { ToolContext, ToolDefinition } from "@opencode-ai/plugin"
import { explainName } from "../../../plugin/reserved-names.ts"
import type { AdapterContext } from "../context.ts"
import { carry } from "../reserved/names.ts"
import { withTodoTool } from "../workarounds/displaced-tracker.ts"
import { withExtras } from "../workarounds/result-extras.ts"

type Tools = Record<string, ToolDefinition>

/** Hosts give a tool the conversation too, and MiMo the actor that calls it. The published type has neither. */
type HostContext = ToolContext & { messages?: unknown; actorID?: string }

/** A plugin's tools, advertised and run as on OpenCode. */
export async function adaptTools(tools: Tools, adapter: AdapterContext): Promise<Tools> {
  const { host, report } = adapter.plugin
  const schemas = host.quirks.dropsArgumentDescriptions ? await import("../workarounds/tool-schema.ts") : undefined
  const adapted = Object.entries(withTodoTool(tools, adapter)).map(([own, tool]): [string, ToolDefinition] => {
    const name = carry(adapter.carried, adapter.plugin, "tools", own)
    const displaced = adapter.names.tools.show(name)
    if (displaced !== own) {
      report.note(`tool-displaced:${name}`, `its tool ${name} replaces the built-in that serves as ${displaced} here`)
    }
    adapter.names.pluginTools.add(name)
    const execute: ToolDefinition["execute"] = async (args, context) => {
      const result = await tool.execute(args, showContext(context, adapter))
      return host.quirks.dropsToolResultExtras ? withExtras(result, context) : result
    }
    const args = schemas?.portableArguments(tool.args) ?? tool.args
    // A tool may be an instance of a class, whose getter for `description` a spread leaves out.
    const description = name === own ? tool.description : explainName(tool.description, own)
    return [name, { ...tool, description, args, execute }]
  })
  return Object.fromEntries(adapted)
}

function showContext(context: HostContext, { plugin, names, shapes, sessions }: AdapterContext): HostContext {
  let messages: unknown
  return {
    ...context,
    sessionID: sessions?.findOwner(context.sessionID, context.actorID) ?? context.sessionID,
    agent: names.agents.show(context.agent),
    get messages() {
      messages ??= shapes.messages()(context.messages).shown
      return messages
    },
    async ask(request) {
      const asked: unknown = context.ask(shapes.info(undefined).back(request) as typeof request)
      if (!plugin.host.quirks.askReturnsEffect || asked instanceof Promise) return asked as Promise<void>
      await (await import("../workarounds/effects.ts")).runEffect(asked)
    },
  }
}

import type { ToolContext as ClassicContext, Hooks, ToolDefinition } from "@opencode-ai/plugin"
import type { Config, ToolListItem } from "@opencode-ai/sdk/v2"
import { getMessage } from "../../../../profiles/error.ts"
import { parseModel } from "../../../convert/models.ts"
import { toClassicResult } from "../../../convert/results.ts"
import { mergeHooks } from "../../../plugin/merge-hooks.ts"
import { swallow } from "../../../report/trace.ts"
import type { Fields } from "../../../util/plain.ts"
import { isWhollyDenied } from "../client/catalogs.ts"
import type { AdapterContext } from "../context.ts"
import { createHostTool, editTools, type Listed } from "./tool-editor.ts"
import type { ToolInput } from "./tool-schema.ts"
import { createWithholdingHooks } from "./withholding.ts"

export type RunningCall = ClassicContext & { callID?: string }

/** The tools that the plugin adds, and its changes to those of the host. */
export interface Tools {
  list(): Promise<Listed[]>
  /** The calls of the plugin's tools that are in progress, oldest first. */
  running: Set<RunningCall>
  /** The inputs of the plugin's tools as JSON Schema, by classic name. */
  schemas: Map<string, Fields>
  hooks(): Promise<Hooks>
}

export function createTools(adapter: AdapterContext): Tools {
  const { registry, names, report, host, services } = adapter
  const schemas = new Map<string, Fields>()
  const running = new Set<RunningCall>()
  let own = new Map<string, Listed>()

  async function hooks(): Promise<Hooks> {
    if (!registry.has("tool")) return {}
    const { tools, reachesHostTools } = editTools(registry, [])
    own = tools
    const definitions: Record<string, ToolDefinition> = {}
    for (const { id, description, input } of tools.values()) {
      try {
        const parser = await (await import("./tool-schema.ts")).toToolInput(id, input, adapter.plugin)
        schemas.set(names.own(id), parser.schema)
        definitions[names.own(id)] = { description, args: parser.args, execute: (...call) => run(id, parser, ...call) }
      } catch (error) {
        report.problem(`tool-unsupported:${id}`, `its ${id} tool is off: ${getMessage(error)}`)
      }
    }
    const edits = createHostToolEdits(adapter, (id) => tools.has(id))
    registry.onReload("tool", () => {
      own = editTools(registry, []).tools
      edits.forget()
      const added = [...own.keys()].filter((id) => !tools.has(id))
      if (added.length) report.problem("late:tool", `it added ${added.join(", ")} after setup, too late for this host`)
    })
    return mergeHooks([tools.size ? { tool: definitions } : {}, reachesHostTools ? edits.hooks : {}])
  }

  async function run(
    id: string,
    input: ToolInput,
    args: unknown,
    call: RunningCall,
  ): ReturnType<ToolDefinition["execute"]> {
    const tool = own.get(id)
    const { sessionID, agent, messageID, callID = "", abort: signal } = call
    const action = tool?.options?.permission
    if (!tool || (action && (await isWhollyDenied(adapter, agent, action)))) {
      throw new Error(`The ${id} tool is not available to this agent.`)
    }
    async function progress(metadata: Fields): Promise<void> {
      // A classic host returns an Effect here, and leaves it to the tool to run it.
      const effect: unknown = call.metadata({ metadata })
      if (effect && services.has("Session")) await services.run(effect).catch(swallow("showing a tool's progress"))
    }
    running.add(call)
    try {
      const context = { sessionID, agent, messageID, id: callID, signal, progress }
      return toClassicResult(await tool.execute(await input.parse(args), context))
    } finally {
      running.delete(call)
    }
  }

  async function list(): Promise<Listed[]> {
    const known = (await host.ready()) ? await host.call<string[]>((client) => client.tool.ids()) : []
    const given = known
      .filter((name) => name !== "invalid")
      .map((name) => createHostTool(names.id(name), "", undefined))
    const described = new Map((known.length ? await describe() : []).map((tool) => [names.id(tool.id), tool]))
    // The host's descriptions have been through the transforms already.
    return [...editTools(registry, given).tools.values()].map((tool) => {
      const { description = tool.description, parameters: input = tool.input } =
        (!own.has(tool.id) && described.get(tool.id)) || {}
      return { ...tool, description, input }
    })
  }

  /** A classic host words its tools for one model. */
  async function describe(): Promise<ToolListItem[]> {
    const { providerID: provider = "any", id: model = "any" } =
      parseModel((await host.call<Config>((client) => client.config.get())).model) ?? {}
    return host.call((client) => client.tool.list({ query: { provider, model } }))
  }

  return { list, running, schemas, hooks }
}

/** A classic host shows its tools one at a time, so the transforms are replayed for each, once for each description. */
function createHostToolEdits(
  adapter: AdapterContext,
  isOwn: (id: string) => boolean,
): { hooks: Hooks; forget(): void } {
  const { registry, names, report } = adapter
  const descriptions = new Map<string, { from: string; to: string }>()
  const removed = new Set<string>()

  function edit(name: string, description: string, schema: unknown): string {
    const id = names.id(name)
    const given = createHostTool(id, description, schema)
    const { execute, input } = given
    const before = JSON.stringify(input)
    const tool = editTools(registry, [given]).tools.get(id)
    if (tool) removed.delete(name)
    else removed.add(name)
    if (tool && (tool.execute !== execute || JSON.stringify(tool.input) !== before)) {
      report.problem(`tool-update:${id}`, `it replaces the code or input of the ${id} tool, which runs here unchanged`)
    }
    descriptions.set(name, { from: description, to: tool?.description ?? description })
    return tool?.description ?? description
  }

  const definition: Hooks["tool.definition"] = async ({ toolID }, output) => {
    if (isOwn(names.id(toolID))) return
    const known = descriptions.get(toolID)
    const { description, jsonSchema } = output as typeof output & { jsonSchema?: unknown }
    output.description = known?.from === description ? known.to : edit(toolID, description, jsonSchema)
  }

  /** MCP tools never pass `tool.definition`, so a call is the first that is seen of one. */
  function isRemoved(name: string): boolean {
    if (!descriptions.has(name) && !isOwn(names.id(name))) edit(name, "", undefined)
    return removed.has(name)
  }

  const withholding = createWithholdingHooks(adapter, {
    listed: () => removed,
    refuses: (_session, name) => isRemoved(name),
  })
  return { hooks: { "tool.definition": definition, ...withholding }, forget: () => descriptions.clear() }
}

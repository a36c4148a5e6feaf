// What the model is told of each tool.

import type { AgentRequest } from "../../../opencode2/context.ts"
import { CLASSIC_TOOLS } from "../../../tools/names.ts"
import { renameSchemaKeys } from "../../../tools/schema-keys.ts"
import { type Fields, fields, isZod, merged, text } from "../../../util/plain.ts"
import { findDecidingRule } from "../config/rules.ts"
import type { AdapterContext, Peer } from "../context.ts"
import { loadSchemas } from "./effect-schema.ts"
import { createMcpToolFinder } from "./mcp-results.ts"

const DIALECT = "https://json-schema.org/draft/2020-12/schema"
const REQUESTS = ["context", "compaction", "generate"] as const
const AGENT_LIST = "\n\nAvailable agent types and the tools they have access to:"
const HOST_AGENT_LIST = "\n\nAvailable subagents:\n"

type Definition = AgentRequest["tools"][string]

/** Serves `tool.definition`. As on OpenCode 1.x, it is not called for an MCP server's tools. */
export async function serveDefinitions(adapter: AdapterContext): Promise<void> {
  const { toolNames, context } = adapter
  async function define(id: string, tool: Definition): Promise<void> {
    if (await adapter.once(createMcpToolFinder)(id)) return
    const toolID = toolNames.classicName(id)
    // OpenCode 1.x lists the subagents after the hook has run, so that a new description keeps them.
    const lists = toolID === CLASSIC_TOOLS.subagent ? [AGENT_LIST, HOST_AGENT_LIST] : []
    const description = tool.description.slice(
      0,
      lists.map((head) => tool.description.lastIndexOf(head)).find((at) => at >= 0),
    )
    const input = renameSchemaKeys(tool.input, (keys) => toolNames.classicArgs(id, keys))
    const edited = await runDefinitionHooks(adapter, [adapter], toolID, { description, input })
    tool.description = edited.description + tool.description.slice(description.length)
    tool.input = renameSchemaKeys(edited.input, (keys) => toolNames.hostArgs(id, keys))
  }
  for (const name of REQUESTS) {
    await context.session.hook(name, async ({ tools }) => {
      for (const [id, tool] of Object.entries(tools)) await define(id, tool)
    })
  }
}

/** Gives a definition, in OpenCode 1.x's names, as these plugins' hooks leave it. */
export async function runDefinitionHooks(
  adapter: AdapterContext,
  plugins: Iterable<Pick<Peer, "fire">>,
  toolID: string,
  { description, input }: Definition,
): Promise<Definition> {
  const schemas = await adapter.once(loadSchemas)
  const isOwn = !adapter.toolNames.isBuiltin(toolID)
  const schema = merged(isOwn ? { $schema: DIALECT } : {}, input)
  // 1.x's other tools have only `parameters`.
  const jsonSchema = toolID === CLASSIC_TOOLS.subagent || isOwn ? schema : undefined
  const parameters = schemas.toParameters(schema)
  const output: { description: unknown; parameters: unknown; jsonSchema: unknown } = {
    description,
    parameters,
    jsonSchema,
  }
  for (const { fire } of plugins) await fire("tool.definition", { toolID }, output)

  async function readSchema(): Promise<Fields> {
    if (output.jsonSchema && output.jsonSchema !== jsonSchema) return fields(output.jsonSchema)
    if (output.parameters === parameters) return schema
    if (isZod(output.parameters)) return (await import("./tool-schema.ts")).fromZod(output.parameters)
    return schemas.fromParameters(output.parameters, schema)
  }
  const { $schema: _dialect, ...edited } = await readSchema()
  return { description: text(output.description) ?? description, input: edited.type === "object" ? edited : input }
}

/** OpenCode 1.x ends the description of any tool named `task`, also a plugin's, with the subagents. */
export async function listSubagents(adapter: AdapterContext): Promise<void> {
  for (const name of REQUESTS) {
    await adapter.context.session.hook(name, async ({ tools, agent }) => {
      const tool = tools[CLASSIC_TOOLS.subagent]
      if (tool && !tool.description.includes(AGENT_LIST)) tool.description += await describeSubagents(adapter, agent)
    })
  }
}

/** Those that an agent may start. Without one, it is the default agent. */
export async function describeSubagents({ context, plugin }: AdapterContext, caller?: string): Promise<string> {
  const action = plugin.host.tools?.subagent ?? CLASSIC_TOOLS.subagent
  const agents = (await context.agent.list()).data
  const { permissions = [] } =
    agents.find(({ id, mode, hidden }) => (caller ? id === caller : mode !== "subagent" && !hidden)) ?? {}
  const lines = agents
    .filter(({ id, mode }) => mode !== "primary" && findDecidingRule(permissions, action, id)?.effect !== "deny")
    .sort((one, other) => one.id.localeCompare(other.id))
    .map(
      ({ id, description = "This subagent should only be called manually by the user." }) => `- ${id}: ${description}`,
    )
  return [AGENT_LIST, ...lines].join("\n")
}

import type * as SchemaModule from "effect/Schema"
import type { Context } from "../../../../opencode2/context.ts"
import { covers } from "../../../../opencode2/names.ts"
import { renameSchemaKeys } from "../../../../tools/schema-keys.ts"
import { followReference } from "../../../../tools/schema-references.ts"
import { type Fields, fields, isZod } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import type { Routes } from "../routes.ts"
import { readQuery } from "./checks.ts"

type HostTool = Awaited<ReturnType<Context["tool"]["list"]>>[number]

/** The order of OpenCode 1.x. Plugins' tools follow. */
const BUILTINS = "question bash read glob grep edit write task webfetch todowrite websearch skill apply_patch".split(
  " ",
)

export const TOOLS: Routes = {
  "GET /experimental/tool/ids": async (adapter) => (await listTools(adapter)).map(([id]) => id),

  async "GET /experimental/tool"(adapter, input) {
    const { provider, model } = readQuery(input, { provider: "string", model: "string" })
    const tools = (await listTools(adapter)).filter(([id]) => isOffered(id, provider, model))
    return Promise.all(tools.map(([id, tool]) => describeTool(adapter, id, tool)))
  },
}

/** OpenCode 1.x leaves MCP tools out. They have a namespace on 2.x, as have the tools that only its scripts call. */
async function listTools({ context, toolNames }: AdapterContext): Promise<[string, HostTool][]> {
  const rank = (id: string): number => (toolNames.isBuiltin(id) && BUILTINS.includes(id) ? BUILTINS.indexOf(id) : 99)
  return (await context.tool.list())
    .filter(({ options }) => !options?.namespace)
    .map((tool): [string, HostTool] => [toolNames.classicName(tool.id), tool])
    .sort(([one], [other]) => rank(one) - rank(other))
}

/** Both hosts give newer GPT models a patch tool in place of `edit` and `write`. */
function isOffered(id: string, provider: string, model: string): boolean {
  if (id === "websearch") return provider.startsWith("opencode")
  const patches = model.includes("gpt-") && !/oss|gpt-4/.test(model)
  return id === "apply_patch" ? patches : !(patches && ["edit", "write"].includes(id))
}

async function describeTool(adapter: AdapterContext, id: string, tool: HostTool): Promise<Fields> {
  const schema = renameSchemaKeys(await toJsonSchema(tool.input), (keys) =>
    adapter.toolNames.classicArgs(tool.id, keys),
  )
  const output = { description: tool.description, parameters: schema, jsonSchema: undefined }
  for (const peer of adapter.peers) await peer.fire("tool.definition", { toolID: id }, output)
  const description = [output.description, ...(id === "task" ? await listSubagents(adapter) : [])].join("\n")
  const parameters = await toJsonSchema(output.jsonSchema ?? output.parameters)
  return { id, description, parameters: { $schema: "https://json-schema.org/draft/2020-12/schema", ...parameters } }
}

/** The host's own tools have Effect schemas. The name is a variable so that the host's copy of Effect is used. */
async function toJsonSchema(schema: unknown, effect = "effect/Schema"): Promise<Fields> {
  if (isZod(schema)) return (await import("../../hooks/tool-schema.ts")).fromZod(schema)
  if (!(Object(schema) as Fields).ast) return fields(schema)
  const { toJsonSchemaDocument }: typeof SchemaModule = await import(effect)
  const { schema: converted, definitions: $defs } = toJsonSchemaDocument(schema as SchemaModule.Top)
  const { additionalProperties: _open, ...rest } = converted
  // OpenCode 1.x writes each definition out in place. That has no end for one that refers to itself.
  const inline = (_key: string, value: unknown): unknown => followReference({ $defs }, fields(value).$ref) ?? value
  try {
    return JSON.parse(JSON.stringify(rest, inline))
  } catch {
    return { ...rest, $defs }
  }
}

/** The end of the description of `task`, from which plugins read the agents that the default agent may call. */
async function listSubagents({ context }: AdapterContext): Promise<string[]> {
  const { data: agents } = await context.agent.list()
  const rules = agents.find(({ mode, hidden }) => mode !== "subagent" && !hidden)?.permissions ?? []
  const isDenied = (id: string): boolean =>
    rules.findLast(({ action, resource }) => covers(action, "subagent") && covers(resource, id))?.effect === "deny"
  const lines = agents
    .filter(({ id, mode }) => mode !== "primary" && !isDenied(id))
    .sort((one, other) => one.id.localeCompare(other.id))
    .map(({ id, description = "" }) => `- ${id}: ${description}`)
  return ["Available agent types and the tools they have access to:", ...lines]
}

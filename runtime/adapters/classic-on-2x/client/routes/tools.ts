import type { Context } from "../../../../opencode2/context.ts"
import { readQuery } from "../../../../plugin/routes/checks.ts"
import { renameSchemaKeys } from "../../../../tools/schema-keys.ts"
import { type Fields, fields, isZod } from "../../../../util/plain.ts"
import type { AdapterContext } from "../../context.ts"
import type { Routes } from "../routes.ts"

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
  const { describeSubagents, runDefinitionHooks } = await import("../../hooks/definitions.ts")
  const own = renameSchemaKeys(await toJsonSchema(adapter, tool.input), (keys) =>
    adapter.toolNames.classicArgs(tool.id, keys),
  )
  const { description, input } = await runDefinitionHooks(adapter, adapter.peers, id, {
    description: tool.description,
    input: own,
  })
  return {
    id,
    description: description + (id === "task" ? await describeSubagents(adapter) : ""),
    parameters: { $schema: "https://json-schema.org/draft/2020-12/schema", ...input },
  }
}

/** The host's own tools have Effect schemas. */
async function toJsonSchema(adapter: AdapterContext, schema: unknown): Promise<Fields> {
  if (isZod(schema)) return (await import("../../hooks/tool-schema.ts")).fromZod(schema)
  if (!(Object(schema) as Fields).ast) return fields(schema)
  const schemas = await adapter.once((await import("../../hooks/effect-schema.ts")).loadSchemas)
  const { additionalProperties: _open, ...rest } = schemas.fromParameters(schema, {})
  return rest
}

import { type $ZodType, $ZodUnknown, registry, toJSONSchema } from "zod/v4/core"
import type { Fields } from "../util/plain.ts"

/** What a schema of any copy of zod 4 accepts. Before 4.2, a schema cannot convert itself. */
export function jsonSchemaOfZod(schema: unknown): Fields {
  // Descriptions are in the registry of the plugin's copy of zod, which only the schemas themselves can reach.
  const get = (each: { meta?(): Fields | undefined; description?: string }): Fields | undefined =>
    each.meta?.() ?? (each.description ? { description: each.description } : undefined)
  const metadata = Object.assign(registry<Fields>(), { get })
  const options = { io: "input", unrepresentable: "any", metadata: metadata as never } as const
  const { $schema: _dialect, ...json } = toJSONSchema(schema as $ZodType, options)
  return json
}

/** A zod schema that accepts anything, as OpenCode does with the arguments of a plugin's tool, and advertises `json`. */
export function createStandIn(json: Fields, optional = false): $ZodType {
  const schema = new $ZodUnknown({ type: "unknown" })
  const text = JSON.stringify(json)
  // MiMo advertises what a schema puts out, and OpenCode what it takes in.
  if (optional) Object.assign(schema._zod, { optin: "optional", optout: "optional" })
  schema._zod.toJSONSchema = () => JSON.parse(text)
  return Object.assign(schema, { safeParse: (data: unknown) => ({ success: true, data }) })
}

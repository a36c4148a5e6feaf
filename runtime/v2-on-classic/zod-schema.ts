import { type $ZodType, registry, toJSONSchema } from "zod/v4/core"
import type { Fields } from "../v2/context.ts"

/** For zod before 4.2, whose schemas cannot convert themselves. */
export function jsonSchemaOfZod(schema: unknown): Fields {
  // Descriptions are in the registry of the plugin's copy of zod, which only the schemas themselves can reach.
  const metadata = Object.assign(registry<Fields>(), { get: (each: { meta?(): Fields }) => each.meta?.() })
  return toJSONSchema(schema as $ZodType, {
    io: "input",
    unrepresentable: "any",
    metadata: metadata as never,
  }) as Fields
}

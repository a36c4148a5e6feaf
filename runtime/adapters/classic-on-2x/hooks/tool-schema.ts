import { $ZodObject } from "zod/v4/core"
import { jsonSchemaOfZod } from "../../../tools/zod-schema.ts"
import { type Fields, fields, isRecord, isZod, json } from "../../../util/plain.ts"

/** A tool's `args` as JSON Schema. Like a classic host, it takes a shape of zod 4 schemas or of JSON Schemas. */
export function toSchema(shape: Fields): Fields {
  if (Object.values(shape).every(isZod)) return fromZod(new $ZodObject({ type: "object", shape: shape as never }))
  const entries = Object.entries(shape).map(([key, value]) => [key, toFieldSchema(value)])
  const optional = (value: unknown): boolean => (value as { isOptional?(): boolean }).isOptional?.() === true
  const required = Object.keys(shape).filter((key) => !optional(shape[key]))
  return { type: "object", properties: Object.fromEntries(entries), required }
}

export function fromZod(schema: unknown): Fields {
  return json(jsonSchemaOfZod(schema))
}

function toFieldSchema(value: unknown): Fields {
  if (isZod(value)) return fromZod(value)
  // Any other library's schema has no portable form.
  return json(isStandardSchema(value) ? { description: fields(value).description } : value)
}

/**
 * A JSON Schema that the host advertises, but does not hold a call to. OpenCode 1.x hands a plugin's tool whatever the
 * model has sent, so plugins mend loose arguments themselves and apply their own defaults.
 */
export function withoutValidation(schema: Fields): Fields {
  const convert = (): Fields => json(schema)
  const validate = (value: unknown): { value: unknown } => ({ value })
  const standard = { version: 1, vendor: "ocp", validate, jsonSchema: { input: convert, output: convert } }
  return Object.defineProperty(convert(), "~standard", { value: standard })
}

function isStandardSchema(value: unknown): boolean {
  return isRecord(value) && "~standard" in value
}

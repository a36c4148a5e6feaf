import { $ZodObject } from "zod/v4/core"
import type { Standard } from "../../../tools/standard-schema.ts"
import { jsonSchemaOfZod } from "../../../tools/zod-schema.ts"
import { type Fields, fields, isRecord, isZod, json } from "../../../util/plain.ts"

type Checked = { "~standard": Standard }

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
  // Any other library's schema has no portable form, but still checks the argument when the tool is called.
  return json(isChecked(value) ? { description: fields(value).description } : value)
}

/** The host checks a call against the JSON Schema. Defaults, refinements and transforms are left to the plugin's zod. */
export function createParser(tool: string, shape: Fields): (input: Fields) => Promise<never> {
  const checked = Object.entries(shape).filter((entry): entry is [string, Checked] => isChecked(entry[1]))
  return async (input) => {
    const args = { ...input }
    for (const [key, schema] of checked) {
      const verdict = schema["~standard"].validate(args[key])
      const { value, issues } = verdict instanceof Promise ? await verdict : verdict
      if (issues) throw new Error(`The ${tool} tool was called with an invalid ${key}: ${issues[0]?.message}`)
      if (value !== undefined) args[key] = value
    }
    return args as never
  }
}

function isChecked(value: unknown): value is Checked {
  return isRecord(value) && "~standard" in value
}

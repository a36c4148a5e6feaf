import { type Fields, fields, texts } from "../util/plain.ts"

/** A tool's JSON Schema with its arguments under other keys. `rename` is the function that translates its calls. */
export function renameSchemaKeys<Schema extends { properties?: unknown; required?: unknown }>(
  schema: Schema,
  rename: (args: Fields) => Fields,
): Schema {
  const required = texts(schema.required)?.flatMap((key) => Object.keys(rename({ [key]: true })))
  return { ...schema, properties: rename(fields(schema.properties)), ...(required && { required }) }
}

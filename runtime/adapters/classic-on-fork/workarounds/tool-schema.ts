// Host: MiMo Code 0.1.15, and OpenCode before 1.15.3 (quirk `dropsArgumentDescriptions`)
// Behaviour: The host turns a tool's arguments into JSON Schema with its own copy of Zod, which cannot see the
// descriptions in a plugin's copy.
// To see it without OCP: give an argument of a plugin's tool a `.describe()`. The request to the model lacks that text.

import type { ToolDefinition } from "@opencode-ai/plugin"
import type { $ZodType } from "zod/v4/core"
import { renameKeys } from "../../../tools/names.ts"
import { renameSchemaKeys } from "../../../tools/schema-keys.ts"
import { createStandIn, jsonSchemaOfZod } from "../../../tools/zod-schema.ts"
import { type Fields, isRecord, isZod } from "../../../util/plain.ts"

/** A tool's arguments, made so that a host with another copy of Zod advertises them as OpenCode does. */
export function portableArguments(args: Fields = {}): ToolDefinition["args"] {
  return Object.fromEntries(
    Object.entries(args).flatMap(([key, schema]) => {
      const json = toJson(schema)
      if (!json) return []
      // Some plugins give an argument as plain JSON Schema, which OpenCode takes.
      if (!isZod(schema)) return [[key, createStandIn(json)]]
      // A reference is relative to the root of the schema, so only the host can write one.
      if (JSON.stringify(json).includes('"$ref":')) return [[key, schema as $ZodType]]
      return [[key, createStandIn(json, (schema as $ZodType)._zod.optin !== undefined)]]
    }),
  )
}

/** A Zod schema that advertises these parameters under the host's keys; undefined if they are not JSON Schema or Zod. */
export function toPortableSchema(parameters: unknown, keys: Record<string, string> = {}): $ZodType | undefined {
  const json = toJson(parameters)
  if (json?.type !== "object") return undefined
  const renamed = renameSchemaKeys(json, (args) => renameKeys(args, new Map(Object.entries(keys))))
  return createStandIn(renamed)
}

function toJson(schema: unknown): Fields | undefined {
  return isZod(schema) ? jsonSchemaOfZod(schema) : isRecord(schema) ? schema : undefined
}

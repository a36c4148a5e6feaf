import type { ToolDefinition } from "@opencode-ai/plugin"
import type { PluginContext } from "../../../plugin/context.ts"
import { followReference } from "../../../tools/schema-references.ts"
import type { Standard } from "../../../tools/standard-schema.ts"
import { createStandIn, jsonSchemaOfZod } from "../../../tools/zod-schema.ts"
import { type Fields, fields, isRecord, isZod } from "../../../util/plain.ts"
import { type EffectPackage, importEffect } from "../effect/import.ts"

const EFFECT_SCHEMA = "~effect/Schema/Schema"
/** Definitions that refer to one another can multiply when they are written out. */
const MAX_REFERENCES = 500

/** A tool's `input`, in whichever form the plugin wrote it. */
export interface ToolInput {
  /** What a classic host advertises. Its members accept any value, since `parse` does the checking. */
  args: ToolDefinition["args"]
  /** As JSON Schema. */
  schema: Fields
  /** The value for `execute`. Rejects with a message from which the model can correct its call. */
  parse(args: unknown): Promise<Fields>
}

export async function toToolInput(id: string, input: unknown, plugin: PluginContext): Promise<ToolInput> {
  const standard = await toStandardSchema(input, plugin)
  const schema = standard ? toJsonSchema(standard, input) : fields(input)
  let validate = standard?.validate.bind(standard)
  return {
    args: toShape(schema),
    schema,
    async parse(args) {
      validate ??= await createValidator(schema)
      const { value, issues } = await validate(args)
      if (!issues) return value as Fields
      const lines = issues.map(({ path = [], message }) => `- ${path.map(toKey).join(".") || "input"}: ${message}`)
      throw new Error(`Invalid arguments for tool "${id}":\n${lines.join("\n")}\n\nCorrect them and call it again.`)
    },
  }
}

/** A value that has passed a schema of any form. Only an Effect schema has two directions. */
export async function checkValue(
  schema: unknown,
  value: unknown,
  plugin: PluginContext,
  direction?: "encode",
): Promise<unknown> {
  if (direction && EFFECT_SCHEMA in Object(schema)) {
    return (await importEffect(plugin)).Schema.encodeUnknownPromise(schema as EffectPackage.Schema.Codec<unknown>)(
      value,
    )
  }
  if (EFFECT_SCHEMA in Object(schema)) return decodeValue(schema, value, plugin)
  const standard = await toStandardSchema(schema, plugin)
  // JSON has no `undefined`, which a method without input or output passes.
  const outcome = await (standard ? standard.validate(value) : (await createValidator(fields(schema)))(value ?? null))
  if (outcome.issues) throw new Error(outcome.issues.map(({ message }) => message).join("\n"))
  return standard ? outcome.value : value
}

/** Reads a value that `checkValue` has encoded. */
export async function decodeValue(schema: unknown, value: unknown, plugin: PluginContext): Promise<unknown> {
  if (!(EFFECT_SCHEMA in Object(schema))) return value
  return (await importEffect(plugin)).Schema.decodeUnknownPromise(schema as EffectPackage.Schema.Codec<unknown>)(value)
}

async function toStandardSchema(input: unknown, plugin: PluginContext): Promise<Standard | undefined> {
  const holder = Object(input) as Record<string, unknown>
  if (!(EFFECT_SCHEMA in holder)) return holder["~standard"] as Standard | undefined
  const { Schema } = await importEffect(plugin)
  const codec = Schema.toCodecJson(input as EffectPackage.Schema.Codec<unknown>)
  const { validate } = Schema.toStandardSchemaV1(codec)["~standard"]
  const { schema, definitions } = Schema.toJsonSchemaDocument(codec)
  return { validate, jsonSchema: { input: () => ({ ...schema, $defs: definitions }) } }
}

function toJsonSchema(standard: Standard, input: unknown): Fields {
  if (standard.jsonSchema) return standard.jsonSchema.input({ target: "draft-2020-12" })
  if (isZod(input)) return jsonSchemaOfZod(input)
  throw new Error("its input schema cannot be written as JSON Schema")
}

async function createValidator(schema: Fields): Promise<Standard["validate"]> {
  const { Validator } = await import("@cfworker/json-schema")
  const validator = new Validator(structuredClone(schema), "2020-12", false)
  return (value) => {
    const { valid, errors } = validator.validate(value)
    if (valid) return { value }
    // Each fault is also listed for every object around it, and under that object's other keywords.
    const leaves = errors.filter(({ keyword }) => !/^(properties|items|prefixItems|allOf|\$ref|false)$/.test(keyword))
    const issues = (leaves.length ? leaves : errors).map(({ error, instanceLocation }) => ({
      message: error,
      path: instanceLocation.split("/").slice(1),
    }))
    return { issues }
  }
}

function toKey(segment: unknown): string {
  return String(isRecord(segment) ? segment.key : segment)
}

/** Classic hosts take zod shapes only. Each member here is a stand-in that hands the host its JSON Schema as written. */
function toShape(root: Fields): ToolDefinition["args"] {
  const schema = withoutReferences(root)
  const parts = [schema, ...branches(schema.allOf)]
  const required = new Set(parts.flatMap((part) => (Array.isArray(part.required) ? part.required : [])))
  const choices = new Map<string, unknown[]>()
  for (const { properties } of [...parts, ...branches(schema.anyOf), ...branches(schema.oneOf)]) {
    for (const [key, property] of Object.entries(properties ?? {})) {
      choices.set(key, [...(choices.get(key) ?? []), property])
    }
  }
  const members = [...choices].map(([key, anyOf]) => {
    const json = anyOf.length > 1 ? { anyOf } : fields(anyOf[0])
    return [key, createStandIn(json, !required.has(key))]
  })
  return Object.fromEntries(members)
}

function branches(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isRecord) : []
}

/** A property is advertised without its root, so references are written out. One that recurs accepts anything. */
function withoutReferences(root: Fields): Fields {
  const { $defs: _defs, definitions: _definitions, ...body } = root
  let budget = MAX_REFERENCES

  function inlined(node: unknown, open: string[]): unknown {
    if (Array.isArray(node)) return node.map((item) => inlined(item, open))
    if (!isRecord(node)) return node
    const { $ref, ...rest } = node
    if (typeof $ref !== "string") {
      return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inlined(value, open)]))
    }
    const isFollowed = $ref.startsWith("#/") && !open.includes($ref) && budget-- > 0
    const target = isFollowed ? followReference(root, $ref) : {}
    return inlined({ ...(target as Fields), ...rest }, [...open, $ref])
  }
  return inlined(body, []) as Fields
}

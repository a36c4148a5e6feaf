// `parameters` in `tool.definition`. OpenCode 1.x gives an Effect schema, and 2.x's requests have JSON Schema.

import type * as SchemaModule from "effect/Schema"
import { followReference } from "../../../tools/schema-references.ts"
import { type Fields, fields, records, text, texts } from "../../../util/plain.ts"

type Schema = SchemaModule.Top

interface Schemas {
  /** The result also has the members of `json`, and an edit of those is an edit of `json`. */
  toParameters(json: Fields): unknown
  /** `original` has what a plugin's copy of `parameters` lacks. */
  fromParameters(parameters: unknown, original: Fields): Fields
}

const JSON_MEMBERS = ["type", "properties", "required", "additionalProperties"]

/** The host supplies its own copy of Effect, to plugins too. The name is a variable so that no bundler brings another. */
function importSchema(name = "effect/Schema"): Promise<typeof SchemaModule> {
  return import(name)
}

/** For `adapter.once`. */
export async function loadSchemas(): Promise<Schemas> {
  const Schema = await importSchema()

  function toStruct({ properties, required }: Fields): Schema {
    const members = records(properties).map(([key, member]) => {
      const schema = toSchema(member)
      return [key, texts(required)?.includes(key) ? schema : Schema.optionalKey(schema)]
    })
    return Schema.Struct(Object.fromEntries(members))
  }

  function toBareSchema(json: Fields): Schema {
    const choices = texts(json.enum)
    if (choices?.length) return Schema.Literals(choices)
    if (json.type === "array") return Schema.Array(toSchema(fields(json.items)))
    if (json.type === "object" && json.properties) return toStruct(json)
    const plain: Record<string, Schema> = {
      string: Schema.String,
      number: Schema.Finite,
      integer: Schema.Int,
      boolean: Schema.Boolean,
    }
    return plain[String(json.type)] ?? Schema.Unknown
  }

  function toSchema(json: Fields): Schema {
    const description = text(json.description)
    return description ? toBareSchema(json).annotate({ description }) : toBareSchema(json)
  }

  return {
    toParameters(json) {
      const members = JSON_MEMBERS.map((key) => {
        const set = (value: unknown): void => void Object.assign(json, { [key]: value })
        return [key, { get: () => json[key], set, configurable: true }]
      })
      // A schema is a function in this host's release of Effect, and an object in 1.x's.
      const struct = toStruct(json)
      const own = { ...Object.getOwnPropertyDescriptors({ ...struct }), toJSON: { value: () => json } }
      return Object.create(struct, { ...own, ...Object.fromEntries(members) })
    },
    fromParameters(parameters, original) {
      const given: Fields = Object(parameters)
      if (!given.ast) return given.type ? given : original
      if (given.properties) {
        return {
          ...original,
          ...Object.fromEntries(JSON_MEMBERS.flatMap((key) => (key in given ? [[key, given[key]]] : []))),
        }
      }
      const { schema, definitions: $defs } = Schema.toJsonSchemaDocument(parameters as Schema)
      // OpenCode 1.x writes each definition out in place. That has no end for one that refers to itself.
      const inline = (_key: string, value: unknown): unknown => followReference({ $defs }, fields(value).$ref) ?? value
      try {
        return JSON.parse(JSON.stringify(schema, inline))
      } catch {
        return { ...schema, $defs }
      }
    },
  }
}

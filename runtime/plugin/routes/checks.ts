// OpenCode 1.x checks each request against its schema. Plugins see its complaints, so these are worded as it words them.

import { type Fields, isRecord } from "../../util/plain.ts"
import { createRefusal, type Input } from "./table.ts"

interface Types {
  string: string
  number: number
  boolean: boolean
  object: Fields
}

/** For each key its type, with `?` if it may be absent, or the words that it may be. */
type Shape = Record<string, keyof Types | `${keyof Types}?` | readonly string[]>

// biome-ignore format: a table
type Checked<Given extends Shape> = {
  [Key in keyof Given]:
    Given[Key] extends keyof Types ? Types[Given[Key]] :
    Given[Key] extends `${infer Type extends keyof Types}?` ? Types[Type] | undefined :
    Given[Key][number]
}

/** The keys of a body that the shape names. */
export function readBody<const Given extends Shape>({ body }: Pick<Input, "body">, shape: Given): Checked<Given> {
  return check(body, shape, "Payload")
}

export function readQuery<const Given extends Shape>({ query }: Input, shape: Given): Checked<Given> {
  return check(query, shape, "Query")
}

export function createBadRequest(message: string, kind = "Payload"): Error {
  return createRefusal(400, { name: "BadRequest", data: { message, kind } })
}

function check<Given extends Shape>(given: Fields, shape: Given, kind: string): Checked<Given> {
  const entries = Object.entries(shape).flatMap(([key, wanted]) => {
    const value = given[key]
    const complaint = findComplaint(value, wanted)
    if (complaint) throw createBadRequest(`${complaint}\n  at ["${key}"]`, kind)
    return value === undefined || value === null ? [] : [[key, value]]
  })
  return Object.fromEntries(entries)
}

function findComplaint(value: unknown, wanted: Shape[string]): string | undefined {
  const isType = typeof wanted === "string"
  if (isType && wanted.endsWith("?") && (value ?? undefined) === undefined) return undefined
  if (value === undefined) return "Missing key"
  const expected = isType ? wanted.replace("?", "") : wanted.map((word) => `"${word}"`).join(" | ")
  const hasType = expected === "object" ? isRecord(value) : typeof value === expected
  const fits = isType ? hasType : wanted.some((word) => word === value)
  return fits ? undefined : `Expected ${expected}, got ${JSON.stringify(value)}`
}

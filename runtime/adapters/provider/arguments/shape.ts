import { unescape as unescapeUrl } from "node:querystring"
import { type Fields, isRecord } from "../../../util/plain.ts"

/** Keys below this many levels of objects and arrays are left as they are. */
export const MAX_DEPTH = 256
/** A longer key is data, and is not matched against names or patterns. */
const MAX_KEY = 256
const MAX_REMEMBERED = 256

/** What a schema says of one key, as it was sent. */
export interface Slot {
  key: string
  /** The schema's spelling; `key` itself where there is no single match. */
  name: string
  value: Shape | undefined
}

/** All that a JSON Schema says of one position in the input, with its references followed and its branches pooled. */
export class Shape {
  readonly #nodes: Fields[]
  readonly #document: SchemaDocument
  readonly #slots = new Map<string, Slot>()
  readonly #items: (Shape | undefined)[] = []
  readonly #tupleLength: number
  readonly #declared: Set<string>
  /** Null where two names fold alike. */
  readonly #folded = new Map<string, string | null>()
  readonly #aliases: Map<string, string>

  constructor(nodes: Fields[], document: SchemaDocument, aliases = new Map<string, string>()) {
    this.#nodes = nodes
    this.#document = document
    this.#aliases = aliases
    this.#tupleLength = nodes.reduce((longest, node) => Math.max(longest, getTuple(node).length), 0)
    this.#declared = new Set(nodes.flatMap((node) => Object.keys(asRecord(node.properties))))
    for (const name of [...this.#declared, ...aliases.keys()]) {
      const folded = fold(name)
      const target = aliases.get(name) ?? name
      const known = this.#folded.get(folded)
      this.#folded.set(folded, folded && (known === undefined || known === target) ? target : null)
    }
  }

  slot(key: string): Slot {
    const known = this.#slots.get(key)
    if (known) return known
    const name = this.#spell(key)
    const value = this.#document.shapeOf(this.#nodes.flatMap((node) => listValues(node, name)))
    const slot = { key, name, value }
    if (this.#slots.size < MAX_REMEMBERED || this.#declared.has(key)) this.#slots.set(key, slot)
    return slot
  }

  item(index: number): Shape | undefined {
    const position = Math.min(index, this.#tupleLength)
    while (this.#items.length <= position) {
      const next = this.#items.length
      this.#items.push(this.#document.shapeOf(this.#nodes.map((node) => getTuple(node)[next] ?? getRest(node))))
    }
    return this.#items[position]
  }

  #spell(key: string): string {
    if (this.#declared.has(key) || key.length > MAX_KEY) return key
    const name = this.#aliases.get(key) ?? this.#folded.get(fold(key))
    return name && !this.#nodes.some((node) => listMapValues(node, key).length) ? name : key
  }
}

const prepared = new WeakMap<object, Shape | undefined>()

/** `aliases` gives top-level keys another name outright. It comes from a host's profile, never from a guess. */
export function toShape(schema: unknown, aliases?: Map<string, string>): Shape | undefined {
  if (!isRecord(schema)) return undefined
  if (aliases?.size) {
    const document = new SchemaDocument(schema)
    return new Shape(document.branches([schema]), document, aliases)
  }
  if (!prepared.has(schema)) prepared.set(schema, new SchemaDocument(schema).shapeOf([schema]))
  return prepared.get(schema)
}

/** Two keys are spellings of one name when they differ only in separators and case. */
export function fold(key: string): string {
  return key.replace(/[\s._-]/g, "").toLowerCase()
}

/** The names that more than one of an object's keys would take. None of those keys is renamed. */
export function contested(slots: Slot[]): Set<string> {
  const seen = new Set<string>()
  return new Set(slots.map((slot) => slot.name).filter((name) => seen.size === seen.add(name).size))
}

export function asRecord(value: unknown): Fields {
  return isRecord(value) ? value : {}
}

/** One tool's schema. Shapes are made as the input reaches them, and once for each set of schema nodes. */
export class SchemaDocument {
  readonly #root: Fields
  readonly #ids = new Map<Fields, number>()
  readonly #shapes = new Map<string, Shape>()

  constructor(root: Fields) {
    this.#root = root
  }

  /** Undefined where the schemas name no key at any depth, so that the value can be skipped. */
  shapeOf(schemas: unknown[]): Shape | undefined {
    const nodes = this.branches(schemas).filter((node) => STRUCTURE.some((word) => typeof node[word] === "object"))
    if (!nodes.length) return undefined
    for (const node of nodes) if (!this.#ids.has(node)) this.#ids.set(node, this.#ids.size)
    const id = nodes.map((node) => this.#ids.get(node)).join()
    if (!this.#shapes.has(id)) this.#shapes.set(id, new Shape(nodes, this))
    return this.#shapes.get(id)
  }

  /** These schemas and all that they refer to or are composed of. Each is visited once, which ends loops. */
  branches(schemas: unknown[]): Fields[] {
    const nodes = new Set(schemas.filter(isRecord))
    for (const node of nodes) {
      const parts = [this.#follow(node.$ref), node.allOf, node.anyOf, node.oneOf, node.then, node.else].flat()
      for (const part of parts) if (isRecord(part)) nodes.add(part)
    }
    return [...nodes]
  }

  #follow(reference: unknown): unknown {
    if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined
    const steps = unescapeUrl(reference).split("/").slice(1)
    return steps
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
      .reduce<unknown>((at, step) => Object.getOwnPropertyDescriptor(at ?? {}, step)?.value, this.#root)
  }
}

const STRUCTURE = ["properties", "patternProperties", "additionalProperties", "items", "prefixItems"]

function listValues(node: Fields, name: string): unknown[] {
  const properties = asRecord(node.properties)
  return Object.hasOwn(properties, name) ? [properties[name]] : listMapValues(node, name)
}

/** The schemas that take this key as a map's entry. An `additionalProperties` that allows anything makes no map. */
function listMapValues(node: Fields, key: string): unknown[] {
  const patterns = Object.entries(asRecord(node.patternProperties)).filter(([pattern]) => matches(pattern, key))
  if (patterns.length) return patterns.map(([, schema]) => schema)
  return Object.keys(asRecord(node.additionalProperties)).length ? [node.additionalProperties] : []
}

function matches(pattern: string, key: string): boolean {
  try {
    return key.length <= MAX_KEY && new RegExp(pattern, /\\[pP]\{/.test(pattern) ? "u" : "").test(key)
  } catch {
    // A pattern in another dialect may well mean this key, so the key counts as data.
    return true
  }
}

function getTuple(node: Fields): unknown[] {
  return [node.prefixItems, node.items].find(Array.isArray) ?? []
}

function getRest(node: Fields): unknown {
  return Array.isArray(node.items) ? node.additionalItems : node.items
}

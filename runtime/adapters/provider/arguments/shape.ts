import { followReference } from "../../../tools/schema-references.ts"
import { type Fields, fields, getEntry, isRecord } from "../../../util/plain.ts"

/** Keys below this many levels of objects and arrays are left as they are. */
export const MAX_DEPTH = 256
/** A longer key is data, and is not matched against names or patterns. */
const MAX_KEY = 256
const STRUCTURE = ["properties", "patternProperties", "additionalProperties", "items", "prefixItems"]

/** What a schema says of one key, as it was sent. */
export interface Slot {
  key: string
  /** The schema's spelling; `key` itself where there is no single match. */
  name: string
  value: Shape | undefined
}

/**
 * All that a JSON Schema says of one position in the input, with its references followed and its branches pooled. The
 * shapes below it are made as the input reaches them, so a schema that refers to itself costs no more than the input.
 */
export class Shape {
  readonly #root: Fields
  readonly #nodes: Fields[]
  readonly #aliases: Map<string, string>
  readonly #declared: Set<string>
  /** Null where two names fold alike. */
  readonly #folded = new Map<string, string | null>()
  readonly #slots = new Map<string, Slot>()
  readonly #items = new Map<number, Shape | undefined>()
  readonly #tupleLength: number

  constructor(root: Fields, nodes: Fields[], aliases = new Map<string, string>()) {
    this.#root = root
    this.#nodes = nodes
    this.#aliases = aliases
    this.#tupleLength = nodes.reduce((longest, node) => Math.max(longest, getTuple(node).length), 0)
    this.#declared = new Set(nodes.flatMap((node) => Object.keys(fields(node.properties))))
    for (const name of [...this.#declared, ...aliases.keys()]) {
      const folded = fold(name)
      const target = aliases.get(name) ?? name
      const known = this.#folded.get(folded)
      this.#folded.set(folded, folded && (known === undefined || known === target) ? target : null)
    }
  }

  slot(key: string): Slot {
    return getEntry(this.#slots, key, () => {
      const name = this.#spell(key)
      return { key, name, value: this.#descend((node) => listValues(node, name)) }
    })
  }

  item(index: number): Shape | undefined {
    const position = Math.min(index, this.#tupleLength)
    const pick = (node: Fields): unknown => getTuple(node)[position] ?? getRest(node)
    return getEntry(this.#items, position, () => this.#descend(pick))
  }

  #spell(key: string): string {
    if (this.#declared.has(key) || key.length > MAX_KEY) return key
    const name = this.#aliases.get(key) ?? this.#folded.get(fold(key))
    return name && !this.#nodes.some((node) => listMapValues(node, key).length) ? name : key
  }

  /** Undefined where the schemas name no key at any depth, so that the value can be skipped. */
  #descend(pick: (node: Fields) => unknown): Shape | undefined {
    const nodes = listBranches(this.#root, this.#nodes.flatMap(pick))
    const hasKeys = nodes.some((node) => STRUCTURE.some((word) => typeof node[word] === "object"))
    return hasKeys ? new Shape(this.#root, nodes) : undefined
  }
}

/** `aliases` gives top-level keys another name outright. It comes from a host's profile, never from a guess. */
export function toShape(schema: unknown, aliases?: Map<string, string>): Shape | undefined {
  return isRecord(schema) ? new Shape(schema, listBranches(schema, [schema]), aliases) : undefined
}

/** Two keys are spellings of one name when they differ only in separators and case. */
export function fold(key: string): string {
  return key.replace(/[\s._-]/g, "").toLowerCase()
}

/** The names that more than one of an object's keys would take. None of those keys is renamed. */
export function findContested(slots: Slot[]): Set<string> {
  const seen = new Set<string>()
  return new Set(slots.map((slot) => slot.name).filter((name) => seen.size === seen.add(name).size))
}

/** These schemas of `root`, and all that they refer to or are composed of. Each is visited once, which ends loops. */
export function listBranches(root: Fields, schemas: unknown[]): Fields[] {
  const nodes = new Set(schemas.filter(isRecord))
  for (const node of nodes) {
    const parts = [followReference(root, node.$ref), node.allOf, node.anyOf, node.oneOf, node.then, node.else].flat()
    for (const part of parts) if (isRecord(part)) nodes.add(part)
  }
  return [...nodes]
}

function listValues(node: Fields, name: string): unknown[] {
  const properties = fields(node.properties)
  return Object.hasOwn(properties, name) ? [properties[name]] : listMapValues(node, name)
}

/** The schemas that take this key as a map's entry. An `additionalProperties` that allows anything makes no map. */
function listMapValues(node: Fields, key: string): unknown[] {
  const patterns = Object.entries(fields(node.patternProperties)).filter(([pattern]) => matches(pattern, key))
  if (patterns.length) return patterns.map(([, schema]) => schema)
  return Object.keys(fields(node.additionalProperties)).length ? [node.additionalProperties] : []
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

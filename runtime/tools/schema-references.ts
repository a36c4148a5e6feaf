import { unescape as unescapeUrl } from "node:querystring"
import type { Fields } from "../util/plain.ts"

/** The part of a JSON Schema that a `$ref` within it points at. */
export function followReference(root: Fields, reference: unknown): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined
  const steps = unescapeUrl(reference).split("/").slice(1)
  return steps
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((at, step) => Object.getOwnPropertyDescriptor(at ?? {}, step)?.value, root)
}

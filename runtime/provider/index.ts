import type { Guest } from "../guest.ts"
import type { Namespace } from "../module.ts"

/** The provider factory that a host would take from this module, with its models adopted. */
export function adaptProvider(original: Namespace, _guest: Guest): unknown {
  return original[Object.keys(original).find((name) => name.startsWith("create")) ?? ""]
}

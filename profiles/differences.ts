import entries from "./differences.json" with { type: "json" }
import type { HostId } from "./types.ts"

/** A way in which a plugin can still tell its host from the one that it was written for. docs/parity.md has the method. */
export interface KnownDifference {
  /** Goes into the problem's code, as in `differs:lsp`. */
  id: string
  /** With the reference host here, the items are ones that it declares and never shows. */
  hosts: HostId[]
  /** Patterns of items, in which `*` stands for any text. */
  items: string[]
  /** Patterns for `<occasion>:<path>`, where only a part of an item differs. */
  at?: string[]
  /** It shows in some runs only, by a race inside a host. Its items always count as differing. */
  varies?: boolean
  /** A plugin is told of it if its code holds every word of one of these. */
  signs?: string[]
  /** One sentence for the user. */
  what: string
  /** Why the host cannot do it. Without this, it is work that is still to do. */
  evidence?: string
}

/** By the API that a plugin was written for. */
export const KNOWN_DIFFERENCES: Record<"classic" | "2.x", KnownDifference[]> = entries

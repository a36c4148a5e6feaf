// Some classic plugins rewrite their own entry in the config as they start, to move their users to a new package. A
// classic host reads that list once. OpenCode 2.x watches it, and would unload the plugin before its first turn. Such
// a plugin lodges with the resident, which stays, until its successor starts.

import { shared } from "../process/shared-state.ts"
import type { Context } from "./context.ts"
import type { Slots } from "./slots.ts"

interface Lodging {
  slots: Slots
  lodgers: Set<Lodger>
}

interface Lodger {
  /** The packages whose start ends the stay. */
  successors: string[]
  leave(): Promise<void>
}

const lodgings = (): Map<string, Lodging> => shared("v2.lodgings.2", () => new Map())

/** Called by the resident's `setup`. It returns its own cleanup. */
export function offerLodging(directory: string, slots: Slots): () => Promise<void> {
  const lodging: Lodging = { slots, lodgers: new Set() }
  lodgings().set(directory, lodging)
  return async () => {
    lodgings().delete(directory)
    for (const { leave } of lodging.lodgers) await leave()
  }
}

/** The resident's context, with all that is registered on it undone when the stay ends. */
export function lodge(own: Context, successors: string[], close: () => Promise<void>): Context | undefined {
  const lodging = lodgings().get(own.location.directory)
  if (!lodging) return undefined
  const slot = lodging.slots.open(() => Number.MAX_SAFE_INTEGER)
  const lodger: Lodger = {
    successors,
    async leave() {
      lodging.lodgers.delete(lodger)
      await close()
      await slot.close()
    },
  }
  lodging.lodgers.add(lodger)
  return { ...slot.context, options: own.options }
}

/** Ends the stay of the plugins that this package succeeds. */
export async function succeed(context: Context, name: string): Promise<void> {
  for (const { successors, leave } of lodgings().get(context.location.directory)?.lodgers ?? []) {
    if (successors.includes(name)) await leave()
  }
}

// Host: OpenCode 2.2.5
// Behaviour: The host watches its plugin list, which a classic host reads once. Some plugins have the habit of rewriting
// their own entry as they start, to move their users to a new package, and would be unloaded before their first turn.
// Such a plugin is kept alive on the context of the host plugin, which stays, until its successor starts.
// To see it without OCP: change a plugin's name in the config from its `setup`. Its cleanup runs at once.

import { shared } from "../../process/shared-state.ts"
import type { Context } from "../context.ts"
import type { Slots } from "./slots.ts"

interface Keeper {
  slots: Slots
  plugins: Set<KeptPlugin>
}

interface KeptPlugin {
  /** The packages whose start unloads it. */
  successors: string[]
  leave(): Promise<void>
}

const getKeepers = (): Map<string, Keeper> => shared("v2.keep-alive.1", () => new Map())

/** Called by the host plugin's `setup`. It returns its own cleanup. */
export function offerKeepAlive(directory: string, slots: Slots): () => Promise<void> {
  const keeper: Keeper = { slots, plugins: new Set() }
  getKeepers().set(directory, keeper)
  return async () => {
    getKeepers().delete(directory)
    for (const { leave } of keeper.plugins) await leave()
  }
}

/** The host plugin's context, with all that is registered on it undone when the plugin is unloaded. */
export function keepAliveAfterUnlist(
  own: Context,
  successors: string[],
  close: () => Promise<void>,
): Context | undefined {
  const keeper = getKeepers().get(own.location.directory)
  if (!keeper) return undefined
  const slot = keeper.slots.open(() => Number.MAX_SAFE_INTEGER)
  const kept: KeptPlugin = {
    successors,
    async leave() {
      keeper.plugins.delete(kept)
      await close()
      await slot.close()
    },
  }
  keeper.plugins.add(kept)
  return { ...slot.context, options: own.options }
}

/** Unloads the old package of a plugin that renamed itself, once the new one has started. */
export async function unloadPredecessors(context: Context, name: string): Promise<void> {
  for (const { successors, leave } of getKeepers().get(context.location.directory)?.plugins ?? []) {
    if (successors.includes(name)) await leave()
  }
}

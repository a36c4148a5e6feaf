import type { Plugin } from "@opencode/plugin"
import type { PruneOptions } from "./options.ts"
import { type Message, type Outcome, prune } from "./prune.ts"

export type Site = "compaction" | "context"

/** Counts and estimates only: no tool's arguments or output. */
export interface PruneLog {
  format: 1
  entries: ({ at: number; site: Site } & Outcome)[]
}

const MAX_ENTRIES = 50

/** Prunes what is about to be summarised. Pruning each request as well is opt-in, since it spoils the prompt cache. */
export async function addPruning(ctx: Plugin.Context, options: PruneOptions): Promise<void> {
  async function log(sessionID: string, site: Site, outcome: Outcome): Promise<void> {
    const { entries } = await pruneLogOf(ctx, sessionID)
    const reasonOf = (each: Outcome): string | undefined => ("skipped" in each ? each.skipped : undefined)
    const reason = reasonOf(outcome)
    if (reason && entries.some((entry) => entry.site === site && reasonOf(entry) === reason)) return
    const oldest = entries.length >= MAX_ENTRIES ? entries.find((entry) => !reasonOf(entry)) : undefined
    const kept = entries.filter((entry) => entry !== oldest)
    await ctx.storage.set(keyOf(sessionID), { format: 1, entries: [...kept, { at: Date.now(), site, ...outcome }] })
  }

  const sites: Site[] = options.enabled ? ["compaction", "context"] : ["compaction"]
  for (const site of sites) {
    await ctx.session.hook(site, async ({ sessionID, messages }) => {
      try {
        await log(sessionID, site, prune(messages as Message[], options))
      } catch {
        // Messages of an unexpected shape are sent as they are. A saving is never worth a failed turn.
      }
    })
  }
}

export async function pruneLogOf(ctx: Plugin.Context, sessionID: string): Promise<PruneLog> {
  return ((await ctx.storage.get(keyOf(sessionID))) as PruneLog | undefined) ?? { format: 1, entries: [] }
}

function keyOf(sessionID: string): string {
  return `prune/${sessionID}`
}

import type { FileDiffInfo } from "@opencode/client"
import type { SnapshotFileDiff } from "@opencode-ai/sdk/v2"
import { toClassicFileDiff } from "../../../convert/file-diffs.ts"
import type { ClassicMessage } from "../../../convert/messages.ts"
import { callService } from "../../../opencode2/workarounds/services.ts"
import { swallow } from "../../../report/trace.ts"
import { getEntry, list } from "../../../util/plain.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"
import { findServices } from "./services.ts"

/** A classic host's patch holds the whole file. This is the most lines of context that git takes. */
const WHOLE_FILE = 2 ** 31 - 1

/** For `adapter.once`: gives the changes between two of the host's snapshots. */
export function createDiffReader(adapter: AdapterContext): (from: string, to: string) => Promise<SnapshotFileDiff[]> {
  const known = new Recent<string, Promise<SnapshotFileDiff[]>>(256)
  const searching = adapter.once(findServices)
  async function read(from: string, to: string): Promise<SnapshotFileDiff[]> {
    await searching
    const diffs = await callService(adapter.context, "Snapshot", "diff", { from, to, context: WHOLE_FILE }).catch(
      swallow("comparing two snapshots"),
    )
    return list(diffs).map((diff) => toClassicFileDiff(diff as FileDiffInfo))
  }
  return async (from, to) => (from === to ? [] : getEntry(known, `${from} ${to}`, () => read(from, to)))
}

/** Gives each prompt that has been answered the `summary` of what its steps changed, as a classic host does. */
export async function addSummaries(adapter: AdapterContext, messages: ClassicMessage[]): Promise<ClassicMessage[]> {
  const turns = new Map<string, { from?: string; to?: string }>()
  for (const { info, parts } of messages) {
    if (info.role !== "assistant") continue
    const turn = getEntry(turns, info.parentID, () => ({}) as { from?: string; to?: string })
    for (const part of parts) {
      if (part.type === "step-start") turn.from ??= part.snapshot
      else if (part.type === "step-finish") turn.to = part.snapshot ?? turn.to
    }
  }
  for (const { info } of messages) {
    const turn = turns.get(info.id)
    if (!turn || info.role !== "user") continue
    const { from, to } = turn
    const diffs = from && to && from !== to ? await adapter.once(createDiffReader)(from, to) : []
    info.summary = { diffs: diffs.map((diff) => ({ ...diff })) }
  }
  return messages
}

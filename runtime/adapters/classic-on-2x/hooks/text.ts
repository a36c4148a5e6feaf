import { partID } from "../../../convert/parts.ts"
import type { EventData } from "../../../opencode2/context.ts"
import { type HostEffect, importEffect } from "../../../opencode2/workarounds/services.ts"
import { findHostService } from "../../../process/host-services.ts"
import { fields, text } from "../../../util/plain.ts"
import type { AdapterContext } from "../context.ts"
import { interceptService } from "../shapes/services.ts"

type Ended = EventData["session.text.ended" | "session.compaction.ended"]

/**
 * Serves `experimental.text.complete`. The host stores a text, and shows it for good, by publishing the event that ends
 * it, so the hook edits that event. As on 1.x, a summary is such a text too.
 */
export async function serveTextComplete(adapter: AdapterContext): Promise<void> {
  const Effect = await importEffect()
  await interceptService(
    adapter,
    "Bus.publish",
    (args, next) => {
      const [kind, data, ...rest] = args
      const { type } = kind as { type: string }
      if (type !== "session.text.ended" && type !== "session.compaction.ended") return next(args)
      // One bus serves every project.
      if (fields(findHostService("@opencode/Location")).directory !== adapter.directory) return next(args)
      const edited = Effect.promise(() => complete(adapter, data as Ended))
      return Effect.flatMap(edited, (ended) => next([kind, ended, ...rest]) as HostEffect)
    },
    "its experimental.text.complete hook never runs",
  )
}

async function complete(adapter: AdapterContext, ended: Ended): Promise<Ended> {
  const { sessionID } = ended
  const isStep = "assistantMessageID" in ended
  // A provider's own compaction has no text.
  if (!isStep && !ended.text) return ended
  const id = isStep ? ended.assistantMessageID : await findCompaction(adapter, sessionID)
  const input = { sessionID, messageID: id, partID: partID({ id, sessionID }, "text", isStep ? ended.ordinal : 0) }
  const output = { text: ended.text }
  await adapter.fire("experimental.text.complete", input, output)
  return { ...ended, text: text(output.text) ?? ended.text }
}

async function findCompaction({ context }: AdapterContext, sessionID: string): Promise<string> {
  return (await context.session.context({ sessionID })).findLast(({ type }) => type === "compaction")?.id ?? ""
}

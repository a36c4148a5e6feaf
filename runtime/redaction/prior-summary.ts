// OpenCode 1.x and Kilo leave summaries out of the turns that they transform for a compaction, and quote the previous one
// as it is stored.

import type { PluginInput } from "@opencode-ai/plugin"
import { refill } from "../util/in-place.ts"
import type { Fields } from "../util/plain.ts"
import type { SdkRequest } from "./model-requests.ts"
import { listQuotes, redactMessages, type Transformer } from "./quotes.ts"

/** Kilo 7.7.2 and OpenCode 1.14 call it `previous`. */
const PRIOR_SUMMARY = /<(prior|previous)-summary>.*<\/\1-summary>/s

/** Gives the previous summary in a compaction's request the edits of the transform. */
export async function redactPriorSummary(
  { log, transform }: Omit<Transformer, "read">,
  client: PluginInput["client"],
  id: string,
  { messages }: SdkRequest,
  original: Fields[],
): Promise<void> {
  const [quote] = PRIOR_SUMMARY.exec(listQuotes(original).join("\n")) ?? []
  if (!quote) return
  const { data = [] } = await client.session.messages({ path: { id } })
  const isQuoted = (part: Fields): boolean => part.type === "text" && quote.includes(String(part.text).trim())
  const quoted = data.flatMap(({ info, parts }) => (info.summary === true ? parts.filter(isQuoted) : []))
  // No step has sent it if one compaction follows another, or the host has restarted.
  const unseen = quoted.find((part) => !log.hasTransformed(id, part.id))
  // The message before a summary is the one that asked for it.
  if (unseen) await transform(data.slice(data.findIndex(({ info }) => info.id === unseen.messageID) - 1))
  const partIDs = quoted.map((part) => part.id)
  refill(messages, redactMessages(messages, log.cutter(id, partIDs)))
}

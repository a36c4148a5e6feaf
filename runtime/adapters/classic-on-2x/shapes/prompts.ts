import type { UserMessage } from "@opencode-ai/sdk/v2"
import { createUserInfo, isPrompt, type Selection, toClassicMessages } from "../../../convert/messages.ts"
import type { SessionHooks, StoredMessage } from "../../../opencode2/context.ts"
import type { AdapterContext } from "../context.ts"
import { addSummaries } from "./diffs.ts"

export type RequestKind = SessionHooks["model.request"]["kind"]

/** The message that a model request answers. */
export async function findPrompt(
  adapter: AdapterContext,
  sessionID: string,
  selection: Selection,
  kind: RequestKind,
): Promise<UserMessage> {
  const stored = await adapter.context.session.context({ sessionID })
  const compaction = stored.findLastIndex(({ type }) => type === "compaction")
  const prompt = kind === "title" ? stored.findIndex(({ type }) => type === "user") : stored.findLastIndex(isPrompt)
  const start = Math.max(0, kind === "compaction" || prompt < 0 ? compaction : prompt)
  const turn = stored.slice(start, kind === "primary" ? undefined : start + 1).map(withoutContent)
  const [first] = await addSummaries(adapter, toClassicMessages(adapter, sessionID, turn, selection))
  return first?.info.role === "user" ? first.info : createUserInfo(sessionID, "", Date.now(), selection)
}

/** Only a step's snapshots matter here, and its calls and files are costly to convert. */
function withoutContent(item: StoredMessage): StoredMessage {
  return item.type === "assistant" ? { ...item, content: [] } : item.type === "user" ? { ...item, files: [] } : item
}

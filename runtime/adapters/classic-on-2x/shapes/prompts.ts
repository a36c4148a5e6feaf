import type { UserMessage } from "@opencode-ai/sdk/v2"
import { createUserInfo, type Selection, toRequestID } from "../../../convert/messages.ts"
import type { SessionHooks, StoredMessage } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import type { AdapterContext } from "../context.ts"

export type RequestKind = SessionHooks["model.request"]["kind"]

/** Gives the message that a model request answers. With `latestID`, a turn's later steps need not read the session. */
type FindPrompt = (
  sessionID: string,
  selection: Selection,
  kind: RequestKind,
  latestID?: string,
) => Promise<UserMessage>

/** For `adapter.once`. */
export function createPromptFinder({ context }: AdapterContext): FindPrompt {
  const known = new Recent<string, Pick<StoredMessage, "id" | "time" | "metadata">>(256)
  const isPrompt = ({ type }: StoredMessage): boolean => type === "user" || type === "synthetic"

  async function find(sessionID: string, kind: RequestKind): Promise<ReturnType<typeof known.get>> {
    const stored = await context.session.context({ sessionID })
    const compaction = stored.findLast(({ type }) => type === "compaction")
    const latest = kind === "title" ? stored.find(({ type }) => type === "user") : stored.findLast(isPrompt)
    const found = kind === "compaction" ? compaction : (latest ?? compaction)
    if (!found) return undefined
    const { id, time, metadata } = found
    known.set(id, found === compaction ? { id: toRequestID(id), time } : { id, time, metadata })
    return known.get(id)
  }

  return async (sessionID, selection, kind, latestID) => {
    const prompt = (kind === "primary" && latestID && known.get(latestID)) || (await find(sessionID, kind))
    return createUserInfo(sessionID, prompt?.id ?? "", prompt?.time.created ?? Date.now(), selection, prompt?.metadata)
  }
}

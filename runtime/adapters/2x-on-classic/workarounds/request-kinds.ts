// Host: MiMo Code 0.1.15
// Behaviour: A summary is asked for under the session's own agent, so `chat.params` and `chat.headers` cannot tell it
// from a step. It is the request that follows `experimental.session.compacting`.
// To see it without OCP: log `agent` in `chat.headers`, and compact a session. It is never "compaction".

import type { Hooks } from "@opencode-ai/plugin"
import type { SessionHooks } from "../../../opencode2/context.ts"
import { Recent } from "../../../util/recent.ts"
import { isAside } from "../shapes/asides.ts"

type Kind = SessionHooks["model.request"]["kind"]

export interface RequestKinds {
  /** For the input of `chat.params` or `chat.headers`. */
  find(chat: { sessionID: string; agent: string; message?: { id: string } }): Kind
  hooks: Hooks
}

export function createRequestKinds(): RequestKinds {
  const compactions = new Recent<string, "announced" | "asked">(256)
  return {
    find({ sessionID, agent, message }) {
      if (agent === "title") return agent
      if (isAside(message)) return "generate"
      if (compactions.has(sessionID)) compactions.set(sessionID, "asked")
      return agent === "compaction" || compactions.has(sessionID) ? "compaction" : "primary"
    },
    hooks: {
      "experimental.session.compacting": async ({ sessionID }) => void compactions.set(sessionID, "announced"),
      "chat.message": async ({ sessionID }) => void compactions.delete(sessionID),
      async "experimental.chat.messages.transform"(_input, { messages }) {
        const sessionID = messages[0]?.info.sessionID ?? ""
        if (compactions.get(sessionID) === "asked") compactions.delete(sessionID)
      },
    },
  }
}
